"""Keeps other web sites from using the browser to move the arm."""

from collections.abc import Iterable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(further_names: Iterable[str]) -> Middleware:
    """Make the middleware that refuses what another site may have sent.

    It answers 403 to an unknown host name or another origin, and 415 to a POST that is not JSON.

    Args:
        further_names: The host names to accept besides `LOOPBACK_NAMES`.
    """
    names = {*LOOPBACK_NAMES, *(name.strip().lower() for name in further_names if name.strip())}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        # Another site can point its own name at this address, and would then be "same origin".
        if _name_of(host) not in names:
            raise web.HTTPForbidden(text="Unknown host name. Add it to console_names.")
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="Requests from other origins are refused.")
        # No browser sends JSON to another origin without asking it first; a form needs no leave.
        if request.method == "POST" and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return check


def _name_of(host: str) -> str | None:
    try:
        return URL(f"http://{host}").host
    except ValueError:
        return None
