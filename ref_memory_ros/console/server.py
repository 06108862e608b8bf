"""The page and its JSON interface."""

import asyncio
import base64
import json
import threading
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from ref_memory_ros.console import requests
from ref_memory_ros.console.actions import Actions
from ref_memory_ros.console.guard import guard
from ref_memory_ros.console.robot import Robot
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.core.errors import RefMemoryError

BodyT = TypeVar("BodyT", bound=requests.Body)
_STATIC = Path(__file__).parent / "static"
_dumps = partial(json.dumps, default=lambda jpeg: base64.b64encode(jpeg).decode())


def make_app(robot: Robot, state: ConsoleState, host_names: Iterable[str] = ()) -> web.Application:
    """Make the web application that serves the page and passes its requests to `robot`.

    A malformed request is answered with 400, and one that the robot refuses with 409.

    Args:
        robot: What the page commands.
        state: What the page shows.
        host_names: The names under which the page may be reached, besides those of localhost.
    """

    async def news(_: web.Request) -> web.StreamResponse:
        return web.json_response(state.as_json())

    async def picture(_: web.Request) -> web.StreamResponse:
        return web.Response(body=state.picture_jpeg, content_type="image/jpeg")

    actions = Actions(robot, state)
    app = web.Application(middlewares=[guard(host_names), _explain_refusals])
    app.add_routes(
        [
            web.get("/", partial(_file, "index.html")),
            *(web.get(f"/{each.name}", partial(_file, each.name)) for each in _STATIC.iterdir()),
            web.get("/api/state", news),
            web.get("/api/picture", picture),
            _post("stop", requests.Deed, actions.stop),
            _post("say", requests.Utterance, actions.say),
            _post("correct", requests.Click, actions.correct),
            _post("add", requests.Addition, actions.add),
            _post("place", requests.Spot, actions.place),
            _post("objects", requests.Listing, actions.list_objects),
            _post("edit", requests.Change, actions.edit),
        ]
    )
    return app


async def _file(name: str, _: web.Request) -> web.StreamResponse:
    return web.FileResponse(_STATIC / name)


def _post(name: str, kind: type[BodyT], act: Callable[[BodyT], Awaitable[object]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.StreamResponse:
        body = kind.model_validate_json(await request.read())
        return web.json_response(await act(body), dumps=_dumps)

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
