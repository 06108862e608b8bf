"""The page and its JSON interface."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ref_memory_ros.console.guard import guard
from ref_memory_ros.console.robot import Robot
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.text import MAX_CHARACTERS

_STATIC = Path(__file__).parent / "static"
_Text = Annotated[str, Field(max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$")]
_Id = Annotated[int, Field(ge=1, lt=2**63)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Utterance(_Body):
    text: _Text
    speaker: _Text = ""


class _Object(_Body):
    object_id: _Id


class _Row(_Body):
    expression_id: _Id


class _Expression(_Object, _Row):
    pass


BodyT = TypeVar("BodyT", bound=_Body)


def make_app(robot: Robot, host_names: Iterable[str] = ()) -> web.Application:
    """Make the web application that serves the page and passes its requests to `robot`.

    A malformed request is answered with 400, and one that the robot refuses with 409.

    Args:
        robot: What the page shows and commands.
        host_names: The names under which the page may be reached, besides those of localhost.
    """

    async def state(_: web.Request) -> web.StreamResponse:
        return web.json_response(robot.state())

    async def picture(_: web.Request) -> web.StreamResponse:
        return web.Response(body=robot.picture_jpeg(), content_type="image/jpeg")

    app = web.Application(middlewares=[guard(host_names), _explain_refusals])
    app.add_routes(
        [
            web.get("/", partial(_file, "index.html")),
            *(web.get(f"/{name}", partial(_file, name)) for name in ("page.css", "page.js")),
            web.get("/api/state", state),
            web.get("/api/picture", picture),
            _post("say", _Utterance, lambda body: robot.say(body.text, body.speaker)),
            _post("correct", _Object, lambda body: robot.correct(body.object_id)),
            _post("expressions", _Object, lambda body: robot.expressions(body.object_id)),
            _post("forget_object", _Object, lambda body: robot.forget(body.object_id, 0)),
            _post(
                "forget", _Expression, lambda row: robot.forget(row.object_id, row.expression_id)
            ),
            _post("restore", _Row, lambda row: robot.restore(row.expression_id)),
            _post("stop", _Body, lambda _: robot.stop()),
        ]
    )
    return app


async def _file(name: str, _: web.Request) -> web.StreamResponse:
    return web.FileResponse(_STATIC / name)


def _post(name: str, kind: type[BodyT], act: Callable[[BodyT], Awaitable[object]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.StreamResponse:
        return web.json_response(await act(kind.model_validate_json(await request.read())))

    return web.post(f"/api/{name}", handle)


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors())
        return web.Response(status=400, text=" ".join(faults))
    except RefMemoryError as error:
        return web.Response(status=409, text=str(error))


class Server:
    """Serves an application on a thread of its own, from construction until it is closed.

    Args:
        app: What to serve.
        host: The address to listen on.
        port: The port, or 0 for any free one.

    Attributes:
        url: Where the page is.

    Raises:
        RefMemoryError: It cannot listen there.
    """

    def __init__(self, app: web.Application, host: str, port: int) -> None:
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1.0)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

        async def start() -> None:
            await self._runner.setup()
            await web.TCPSite(self._runner, host, port).start()

        try:
            asyncio.run_coroutine_threadsafe(start(), self._loop).result()
        except OSError as error:
            self.close()
            raise RefMemoryError(
                f"The console cannot listen on {host}, port {port}: {error.strerror}. "
                "Change console_host or console_port."
            ) from error
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._runner.addresses[0][1]}"

    def close(self) -> None:
        """Stop serving and free the port. Requests in progress get a second to finish."""
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
