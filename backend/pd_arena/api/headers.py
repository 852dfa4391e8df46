"""The headers that tell a browser what our pages may do, and what it may keep, and a client what was ignored."""

from urllib.parse import quote

from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pd_arena.api.access import route_path
from pd_arena.api.origins import host_of, is_https, is_local

IGNORED = "Ignored-Parameters"

# Inline styles are for the menus and the charts' tooltips; data: and blob: are for chart downloads.
_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; connect-src 'self'"
)
_ALWAYS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SafeHeaders:
    """Adds the headers to every answer, but leaves one that a route has set as it is."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        path, host = route_path(scope), host_of(connection)
        # Older Safari does not count a WebSocket as 'self'. A policy cannot name an IPv6 address.
        policy = f"{_POLICY} ws://{host} wss://{host}" if host and "[" not in host else _POLICY

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", policy)
                headers.setdefault("Cache-Control", _caching(path, message["status"], headers))
                for name, value in _ALWAYS.items():
                    headers.setdefault(name, value)
                if is_https(connection) or is_local(
                    connection
                ):  # elsewhere a browser refuses it with an error
                    headers.setdefault("Cross-Origin-Opener-Policy", "same-origin")
                if ignored := _ignored_parameters(scope):
                    headers[IGNORED] = ", ".join(quote(name[:100], safe="") for name in ignored[:20])
            await send(message)

        await self._app(scope, receive, with_headers)


def _ignored_parameters(scope: Scope) -> list[str]:
    """The query's names that its route does not take. They are accepted, but a misspelt one should show."""
    route = scope.get("route")
    if not (scope["query_string"] and isinstance(route, APIRoute) and route.include_in_schema):
        return []
    taken = {each.alias for each in get_flat_params(route.dependant)} - route.param_convertors.keys()
    return [name for name in QueryParams(scope["query_string"]) if name not in taken]


def _caching(path: str, status: int, headers: MutableHeaders) -> str:
    """An asset's name changes with its content. The page that names them must be fresh after an upgrade."""
    if path.startswith("/assets/") and status == 200 and "text/html" not in headers.get("content-type", ""):
        return "public, max-age=31536000, immutable"
    return "no-store" if path.startswith("/api/") else "no-cache"
