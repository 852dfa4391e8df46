"""Request bodies: files, and how large a body may be."""

from typing import Any

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pd_arena.errors import Invalid, TooLarge

MB = 2**20
MAX_JSON_BYTES = 8 * MB


def file_body(media_type: str, example: str) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads a file's bytes."""
    content = {media_type: {"schema": {"type": "string"}, "example": example}}
    return {"requestBody": {"required": True, "content": content}}


async def read_file(request: Request, what: str, limit: int) -> bytes:
    """The file that is a request's whole body, refused if it passes `limit` bytes."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Invalid(f"Send {what} itself as the body, not a form: with curl, --data-binary @FILE.")
    request.state.body_limit = (what, limit)
    return await request.body()


class BodyLimit:
    """Refuses a body as soon as it is known to be too large. `read_file` sets a route's own limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        state = scope.setdefault("state", {})
        declared, received = int(dict(scope["headers"]).get(b"content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            what, limit = state.get("body_limit", ("a JSON body", MAX_JSON_BYTES))
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise TooLarge(f"The limit for {what} is {limit // MB} MB. Make it smaller, or split it.")

        await self._app(scope, limited, send)
