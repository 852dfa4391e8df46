"""What every provider's client offers, and safe readers of its answers, which may have any shape or echo a key."""

import json
import math
import re
from collections.abc import Awaitable, Iterable, Mapping
from typing import Any, Protocol

from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.parameters import Parameters
from pd_arena.llm.providers.errors import ErrorBody, read_error_body
from pd_arena.schema import storable

CONNECT_SECONDS = 10.0
MAX_TOKENS = 10_000_000  # beyond any model's context

Json = dict[str, Any]

_MAX_DEPTH = 32


class HttpStatus(Exception):
    """An answer other than a 2xx."""

    def __init__(self, status: int, headers: Mapping[str, str], text: str) -> None:
        super().__init__(status)
        self.status = status
        self.headers = headers
        self.text = text


class ProviderClient(Protocol):
    """One provider's client. Making one imports its SDK.

    Requests go through the SDK's `post` and come back as text. Its typed methods would rebuild every
    body, and they trust a 200 to be well formed.
    """

    def body(self, model: str, parameters: Parameters, conversation: Conversation) -> Json: ...

    def reply(self, answer: Json) -> Reply | None:
        """None if the answer is no reply at all."""

    async def post(self, body: Json) -> str: ...

    async def get_models(self) -> str: ...

    async def aclose(self) -> None: ...


async def text_of(call: Awaitable[str], status_error: type[Any]) -> str:
    """The body of an SDK's answer, or `HttpStatus`. Each SDK has a `status_error` class of its own."""
    try:
        return await call
    except status_error as error:
        response = error.response
        raise HttpStatus(response.status_code, response.headers, response.text) from None


def transport_options() -> Json:
    """Settings for an SDK's HTTP client. It follows no redirect, and only connecting has a timeout."""
    import httpx2

    return {
        "follow_redirects": False,  # a key goes only to the address that it was set for
        "limits": httpx2.Limits(max_connections=0),  # no cap in aiohttp: `calls.limits` has that job
        "timeout": httpx2.Timeout(None, connect=CONNECT_SECONDS),  # `Clients.send` sets the deadline
    }


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def as_tokens(value: object) -> int | None:
    """A count of tokens from a response, or None if the value cannot be one."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if 0 <= value <= MAX_TOKENS else None


def joined(blocks: list[Json], kind: str) -> str:
    """The text of every block of one type. Such a block holds it under the type's own name."""
    return "".join(as_text(block.get(kind)) or "" for block in blocks if block.get("type") == kind)


class Scrubber:
    """Takes our keys and our servers' addresses out of whatever is stored or logged."""

    def __init__(self, keys: Iterable[str], addresses: Iterable[str] = ()) -> None:
        # Local servers get dummy keys such as "x" or "none". Blanking those would garble replies.
        real = {key for key in keys if len(key) >= (8 if key.isalnum() else 5)}
        self._keys = sorted(real, key=len, reverse=True)
        self._addresses = sorted(set(addresses), key=len, reverse=True)

    def text(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        for address in self._addresses:
            text = text.replace(address, "[address]")
        return storable(text)

    def parse(self, text: str) -> Any:
        """The JSON in a body, or None if it holds none."""
        try:
            return self._clean(json.loads(text.removeprefix("\ufeff"), strict=False), 0)
        except (ValueError, RecursionError):
            return None

    def _clean(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if depth > _MAX_DEPTH:
            return None
        if isinstance(value, dict):
            return {self.text(name): self._clean(item, depth + 1) for name, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item, depth + 1) for item in value]
        return value


def error_within(answer: dict[str, Any]) -> tuple[int, ErrorBody] | None:
    """The status and the complaint of an error that came inside a 200, as OpenRouter's can."""
    choices = answer.get("choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    error = first.get("error") if isinstance(first, dict) else answer.get("error")
    if not error:
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch("[45][0-9]{2}", code) else 502, read_error_body(error)
