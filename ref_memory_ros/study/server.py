"""The experimenter's page and its JSON interface."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ref_memory_ros.console.guard import guard
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.text import MAX_CHARACTERS
from ref_memory_ros.study.experiment import Experiment
from ref_memory_ros.study.progress import progress
from ref_memory_ros.study.robot import LiveRobot

_STATIC = Path(__file__).parent / "static"
_FILES = {"": "index.html", "page.css": "page.css", "page.js": "page.js"}
_Text = Annotated[str, Field(max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$")]
_Id = Annotated[int, Field(ge=1, lt=2**63)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Participant(_Body):
    participant: _Text


class _Start(_Participant):
    number: int
    may_reset: bool = False


class _Mark(_Body):
    object_id: _Id | None


class _Override(_Body):
    object_id: _Id
    as_destination: bool = False


class _Words(_Body):
    text: _Text


BodyT = TypeVar("BodyT", bound=_Body)


def make_app(experiment: Experiment, robot: LiveRobot) -> web.Application:
    """Make the application that serves the page to this computer, and passes on its requests.

    A malformed request is answered with 400, and one that is refused with 409. A start that would
    erase the memory is answered with 428 unless it says `may_reset`.
    """
    # Commands keep their order, and neither they nor the page's polling can hold up a stop.
    commands, polls, stops = ThreadPoolExecutor(1), ThreadPoolExecutor(1), ThreadPoolExecutor(4)

    def start(asked: _Start) -> None:
        trials = experiment.plan.trials(asked.participant)
        trial = next((each for each in trials if each.number == asked.number), None)
        if trial and not asked.may_reset and experiment.resets_before(trial):
            raise web.HTTPPreconditionRequired(
                text="This erases all that the robot has in its memory, as the plan says. Go on?"
            )
        experiment.start(asked.participant, asked.number)

    async def state(_: web.Request) -> web.StreamResponse:
        shown = await asyncio.wrap_future(polls.submit(progress, experiment))
        objects = [asdict(each) for each in robot.in_view()]
        return web.json_response(shown | {"objects": objects, "sees": bool(robot.picture_jpeg())})

    async def picture(_: web.Request) -> web.StreamResponse:
        return web.Response(body=robot.picture_jpeg(), content_type="image/jpeg")

    async def end_threads(_: web.Application) -> None:
        for pool in (commands, polls, stops):
            pool.shutdown(wait=False, cancel_futures=True)

    def post(
        name: str,
        kind: type[BodyT],
        act: Callable[[BodyT], object],
        pool: Executor | None = commands,
    ) -> web.RouteDef:
        async def handle(request: web.Request) -> web.StreamResponse:
            body = kind.model_validate_json(await request.read())
            await asyncio.get_running_loop().run_in_executor(pool, act, body)
            return web.json_response({})

        return web.post(f"/api/{name}", handle)

    app = web.Application(middlewares=[guard(()), _explain_refusals])
    app.on_cleanup.append(end_threads)
    app.add_routes(
        [
            *(web.get(f"/{path}", partial(_file, name)) for path, name in _FILES.items()),
            web.get("/api/state", state),
            web.get("/api/picture", picture),
            post("start", _Start, start),
            post("pause", _Body, lambda _: experiment.pause()),
            post("finish", _Body, lambda _: experiment.finish()),
            post("withdraw", _Participant, lambda body: experiment.withdraw(body.participant)),
            post("mark", _Mark, lambda body: robot.mark(body.object_id)),
            post("announce", _Words, lambda body: robot.announce(body.text)),
            post("stop", _Body, lambda _: robot.stop(), stops),
            # Not behind the commands, where it could wait out a stop and then move the arm.
            post("override", _Override, lambda it: robot.override(**it.model_dump()), None),
        ]
    )
    return app


async def _file(name: str, _: web.Request) -> web.StreamResponse:
    return web.FileResponse(_STATIC / name)


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (ValidationError, RefMemoryError) as error:
        status = 409 if isinstance(error, RefMemoryError) else 400
        return web.Response(status=status, text=str(error))
