"""Who may do what. It is decided before routing, so a new route is closed unless it is named here."""

import re
from contextlib import suppress

from pydantic import SecretStr, TypeAdapter, ValidationError
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pd_arena.api.credentials import bearer_of, session_of
from pd_arena.api.origins import is_foreign, is_local
from pd_arena.api.problems import problem
from pd_arena.errors import ArenaError
from pd_arena.rooms.names import KEY_PREFIX
from pd_arena.services.rooms.secrecy import is_secret
from pd_arena.services.sessions import is_signed_out
from pd_arena.settings import Settings

PREFIX = "/api/v1"

_GUARDED = ("/api/", "/metrics")
_OPEN = (f"{PREFIX}/health", f"{PREFIX}/session")
# These take a POST only because they need a body. They store nothing and call no model.
_HARMLESS = re.compile(
    f"{PREFIX}/((agents|policies)/preview|agents/[^/]+/prompt|(experiments|experiments/[0-9]+|probes|checks|chats|batteries)/estimate)"
)
_FOR_STUDENTS = re.compile(f"{PREFIX}/rooms/[^/]+/(join|seat|moves|stream)")
# Any text as the id, because a route takes "07" and "7.0" for 7.
_OF_A_RUN = re.compile(f"{PREFIX}/(matches|experiments)/([^/]+).*", re.DOTALL)
_ID = TypeAdapter(int)

_NOT_LOCAL = (
    "Without a token this server answers only at localhost or 127.0.0.1. "
    "Use that address, or set PD_ARENA_TOKEN and restart."
)
_FOREIGN = (
    "A page of another origin may not use this server. Open PD Arena at its own address; "
    "a proxy in front of it must pass on the Host header."
)
_SIGN_IN = "Sign in, or send the value of PD_ARENA_TOKEN in the header 'Authorization: Bearer TOKEN'."


def route_path(scope: Scope) -> str:
    """The path as the router sees it."""
    path, root = str(scope["path"]), scope.get("root_path", "")
    return path.removeprefix(root) if path.startswith(f"{root}/") else path


class Access:
    """Refuses a request that may not reach its route."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            refusal = None if scope["type"] == "lifespan" else await self._refusal(HTTPConnection(scope))
        except ArenaError as error:
            refusal = problem(error.status, error.code, str(error))
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, connection: HTTPConnection) -> Response | None:
        token, path = self._settings.token, route_path(connection.scope)
        if token is None and not is_local(connection):
            return problem(403, "foreign_host", _NOT_LOCAL)
        if _FOR_STUDENTS.fullmatch(path):  # their routes check the seat's key
            return problem(403, "foreign_origin", _FOREIGN) if is_foreign(connection) else None
        if _has_seat_key(connection, token) and path.startswith(_GUARDED):
            return problem(
                401, "wrong_token", "That is the key of a seat in a room, and allows only its moves."
            )
        signed_in = connection.state.signed_in = token is None or await _is_owner(connection, token, path)
        # A browser adds a cookie to any page's request, but never a bearer header.
        has_bearer = token is not None and bearer_of(connection) is not None
        if is_foreign(connection) and not (has_bearer and signed_in):
            return problem(403, "foreign_origin", _FOREIGN)
        if signed_in or path in _OPEN or not path.startswith(_GUARDED):
            return None
        if has_bearer:
            return problem(401, "wrong_token", f"That is not this server's token. {_SIGN_IN}")
        if not self._settings.spectators or not path.startswith("/api/"):
            return problem(401, "unauthorized", f"This server needs its token. {_SIGN_IN}")
        if await _gives_away_a_room(connection, path):
            return problem(
                401, "unauthorized", f"A room is not shown to spectators before its reveal. {_SIGN_IN}"
            )
        method = connection.scope.get("method", "GET")  # a WebSocket only watches
        if method in ("GET", "HEAD") or (method == "POST" and _HARMLESS.fullmatch(path)):
            return None
        return problem(401, "read_only", f"Spectators may watch, but not change anything. {_SIGN_IN}")


def _has_seat_key(connection: HTTPConnection, token: SecretStr | None) -> bool:
    """It is refused without counting as a wrong token, which would slow the lecturer at the same address."""
    could_be_the_token = token is not None and token.get_secret_value().startswith(KEY_PREFIX)
    return (bearer_of(connection) or b"").strip().startswith(KEY_PREFIX.encode()) and not could_be_the_token


async def _gives_away_a_room(connection: HTTPConnection, path: str) -> bool:
    if found := _OF_A_RUN.fullmatch(path):
        with suppress(ValidationError):
            return await is_secret(connection.state.ctx, found[1], _ID.validate_python(found[2]))
    return path.startswith(f"{PREFIX}/rooms")  # these hold the code


async def _is_owner(connection: HTTPConnection, token: SecretStr, path: str) -> bool:
    if (offered := bearer_of(connection)) is not None:
        return bool(await connection.state.guesses.is_right(connection, token, offered))
    session_id = session_of(connection, token) if path.startswith(_GUARDED) else None
    return session_id is not None and not await is_signed_out(connection.state.ctx, session_id)
