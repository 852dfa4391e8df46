"""The token, and the cookie that stands for it in a browser."""

import hashlib
import hmac
import re
import time

from pydantic import SecretStr
from starlette.requests import HTTPConnection

COOKIE = "pd_arena_session"
COOKIE_SECONDS = 14 * 24 * 3600


def is_token(token: SecretStr, offered: bytes) -> bool:
    """Digests are compared, so that the time taken tells nothing, not even the length."""
    return hmac.compare_digest(_digest(token), hashlib.sha256(offered.strip()).digest())


def bearer_of(connection: HTTPConnection) -> bytes | None:
    scheme, _, offered = connection.headers.get("authorization", "").partition(" ")
    return offered.encode("latin-1") if scheme.lower() == "bearer" else None


def new_cookie(token: SecretStr, now: float) -> str:
    """Its expiry, signed. Every process with the token can check it, and changing the token voids it."""
    return _signed(token, int(now) + COOKIE_SECONDS)


def is_signed_in(connection: HTTPConnection, token: SecretStr) -> bool:
    if (offered := bearer_of(connection)) is not None:
        return is_token(token, offered)
    cookie = re.fullmatch(r"([0-9]{1,12})\.[0-9a-f]+", connection.cookies.get(COOKIE, ""))
    if cookie is None or int(cookie[1]) < time.time():
        return False
    return hmac.compare_digest(cookie[0], _signed(token, int(cookie[1])))


def _signed(token: SecretStr, expiry: int) -> str:
    return f"{expiry}.{hmac.digest(_digest(token), f'session until {expiry}'.encode(), 'sha256').hex()}"


def _digest(token: SecretStr) -> bytes:
    return hashlib.sha256(token.get_secret_value().encode(errors="surrogateescape")).digest()
