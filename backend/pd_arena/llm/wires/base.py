"""What every wire format offers, and tolerant readers for JSON that may have any shape."""

from collections.abc import Awaitable, Mapping
from typing import Any, Protocol

from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.parameters import Parameters

CONNECT_SECONDS = 10.0
MAX_TOKENS = 10_000_000  # beyond any model's context

Json = dict[str, Any]


class HttpStatus(Exception):
    """An answer other than a 2xx."""

    def __init__(self, status: int, headers: Mapping[str, str], text: str) -> None:
        super().__init__(status)
        self.status = status
        self.headers = headers
        self.text = text


class Wire(Protocol):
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
    """Each SDK has a `status_error` class of its own, with the same `response`."""
    try:
        return await call
    except status_error as error:
        response = error.response
        raise HttpStatus(response.status_code, response.headers, response.text) from None


def transport_options() -> Json:
    import httpx2

    return {
        "follow_redirects": False,  # a key goes only to the address that it was set for
        "limits": httpx2.Limits(max_connections=0),  # no cap in aiohttp: the runtime's limiter has that job
        "timeout": httpx2.Timeout(None, connect=CONNECT_SECONDS),  # `Clients.send` sets the deadline
    }


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def as_tokens(value: object) -> int | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if 0 <= value <= MAX_TOKENS else None


def joined(blocks: list[Json], kind: str) -> str:
    """The text of every block of one type. Such a block holds it under the type's own name."""
    return "".join(as_text(block.get(kind)) or "" for block in blocks if block.get("type") == kind)
