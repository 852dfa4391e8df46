"""Every error as an RFC 9457 problem."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError, WebSocketRequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from pd_arena.api.sockets import refuse
from pd_arena.errors import ArenaError, Invalid
from pd_arena.schema import Public, as_invalid, storable

MEDIA_TYPE = "application/problem+json"


class Problem(Public):
    """An error, in the form of RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str = Field(description="A sentence that names the cause and the fix.")
    field: str | None = Field(None, description="The field or parameter that looks wrong, where one does.")
    cause: str | None = Field(
        None, description="With `field`: the detail, less any advice in the API's terms."
    )


_DOCUMENTED = {
    "description": "A problem.",
    "model": Problem,
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": _DOCUMENTED, 503: _DOCUMENTED}


def problem(
    status: int,
    code: str,
    detail: str,
    headers: Mapping[str, str] | None = None,
    *,
    field: str | None = None,
    cause: str | None = None,
) -> JSONResponse:
    """The response for an error."""
    body = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=storable(detail))
    if field:
        body.field, body.cause = storable(field), storable(cause or detail)
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JSONResponse(body.model_dump(), status, {**challenge, **(headers or {})}, MEDIA_TYPE)


def answer_problems(app: FastAPI) -> None:
    """Have an app answer its errors as a `Problem`."""

    @app.exception_handler(ArenaError)
    async def ours(_: Request, error: ArenaError) -> JSONResponse:
        return problem(error.status, error.code, str(error), field=error.field, cause=error.cause)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        return await ours(request, _as_invalid(list(error.errors())))

    @app.exception_handler(WebSocketRequestValidationError)
    async def invalid_stream(socket: WebSocket, error: WebSocketRequestValidationError) -> None:
        await refuse(socket, str(_as_invalid(list(error.errors())[:1])))

    @app.exception_handler(HTTPException)
    async def framework(request: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, ArenaError):  # raised while the body was being read
            return await ours(request, error.__cause__)
        details = {
            400: "The body cannot be read. Send JSON in UTF-8, without very deep nesting.",
            404: "There is no such route. /docs lists them.",
            405: f"This route does not take {request.method}. /docs lists what it takes.",
        }
        code = HTTPStatus(error.status_code).name.lower()
        return problem(error.status_code, code, details.get(error.status_code, error.detail), error.headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, __: ClientDisconnect) -> JSONResponse:
        """Nobody reads this, but a cancelled upload is no fault to log."""
        return problem(400, "bad_request", "The body ended early. Send it again.")

    @app.exception_handler(Exception)
    async def fault(_: Request, __: Exception) -> JSONResponse:
        return problem(500, "internal_error", "PD Arena met a fault of its own. Its log has the details.")


def _as_invalid(errors: list[Any]) -> Invalid:
    first = errors[0]
    if first["type"] == "json_invalid":
        fault = f"{first['ctx']['error']} at character {first['loc'][-1]}"
        return Invalid(f"The body is not valid JSON: {fault}. Correct it.")
    if tuple(first["loc"]) == ("body",) and (first["type"] == "missing" or isinstance(first["input"], bytes)):
        return Invalid(
            "This route needs a JSON body. Send one, with the header Content-Type: application/json."
        )
    if first["type"] in ("union_tag_not_found", "union_tag_invalid"):
        return Invalid('An agent\'s \'kind\' must be "llm" or "policy"; give one of them.')
    return as_invalid({**error, "loc": _field(*error["loc"])} for error in errors)


def _field(source: str, *path: str | int) -> tuple[str | int, ...]:
    """A body has nested fields. A parameter has only its name, even if it may be given several times."""
    return path if source == "body" else path[:1]
