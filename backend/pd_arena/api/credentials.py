"""The token, and the cookie that stands for it in a browser."""

import asyncio
import hashlib
import hmac
import secrets
import time

from itsdangerous import BadData, URLSafeSerializer
from pydantic import SecretStr
from starlette.requests import HTTPConnection

from pd_arena.errors import ArenaError

COOKIE = "pd_arena_session"
COOKIE_SECONDS = 14 * 24 * 3600
FREE_GUESSES = 5
LONGEST_WAIT_SECONDS = 10
_MOST_ADDRESSES = 10_000


def is_token(token: SecretStr, offered: bytes) -> bool:
    """Whether `offered` is the token. Digests are compared, so that the time taken tells nothing."""
    return hmac.compare_digest(_digest(token), hashlib.sha256(offered.strip()).digest())


def bearer_of(connection: HTTPConnection) -> bytes | None:
    """The token in a request's Authorization header, if it has one."""
    scheme, _, offered = connection.headers.get("authorization", "").partition(" ")
    return offered.encode("latin-1") if scheme.lower() == "bearer" else None


def new_cookie(token: SecretStr, now: float) -> str:
    """A new session's id and expiry, signed. Every process with the token can check it, and no other token can."""
    return _signer(token).dumps([secrets.token_urlsafe(12), int(now) + COOKIE_SECONDS])


def session_of(connection: HTTPConnection, token: SecretStr) -> str | None:
    """The id in the request's cookie, if we signed it and it has not expired."""
    try:
        session_id, expiry = _signer(token).loads(connection.cookies.get(COOKIE, ""))
    except BadData:
        return None
    return str(session_id) if expiry >= time.time() else None


def is_signed_in(connection: HTTPConnection, token: SecretStr) -> bool:
    """Whether a request proves the token. `Access` also asks the database whether its session was ended."""
    if (offered := bearer_of(connection)) is not None:
        return is_token(token, offered)
    return session_of(connection, token) is not None


class TooManyGuesses(ArenaError):
    status = 429
    code = "too_many_guesses"


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


class Guesses:
    """Holds each address to one wrong guess in `seconds_each`, after its first few.

    A right guess waits its turn too. If it did not, a quick answer would give it away.
    """

    def __init__(self, what: str = "tokens", free: int = FREE_GUESSES, seconds_each: float = 1) -> None:
        self._what, self._credit, self._seconds_each = what, free * seconds_each, seconds_each
        self._due: dict[str, float] = {}

    async def is_right(self, connection: HTTPConnection, token: SecretStr, offered: bytes) -> bool:
        await self.wait(connection, right := is_token(token, offered))
        return right

    async def wait(self, connection: HTTPConnection, right: bool) -> None:
        address, now = address_of(connection), time.monotonic()
        due = max(self._due.get(address, 0), now - self._credit)
        if due > now + LONGEST_WAIT_SECONDS:
            raise TooManyGuesses(
                f"Too many wrong {self._what} came from this address. Wait a moment, then try again."
            )
        if not right:
            if len(self._due) >= _MOST_ADDRESSES:
                self._due = {each: at for each, at in self._due.items() if at > now - self._credit}
            self._due[address] = due + self._seconds_each
        await asyncio.sleep(max(0, due - now))


def _signer(token: SecretStr) -> URLSafeSerializer:
    return URLSafeSerializer(_digest(token), salt="session", signer_kwargs={"digest_method": hashlib.sha256})


def _digest(token: SecretStr) -> bytes:
    return hashlib.sha256(token.get_secret_value().encode(errors="surrogateescape")).digest()
