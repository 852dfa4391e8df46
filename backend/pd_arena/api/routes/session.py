"""Signing a browser in and out."""

import time
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from pydantic import Field

from pd_arena.api.credentials import COOKIE, COOKIE_SECONDS, new_cookie, session_of
from pd_arena.api.dependencies import Ctx
from pd_arena.api.origins import is_https
from pd_arena.errors import ArenaError
from pd_arena.schema import Public, Strict, Text
from pd_arena.services import sessions

router = APIRouter(prefix="/session", tags=["system"])


class WrongToken(ArenaError):
    status = 401
    code = "wrong_token"


class SignIn(Strict):
    token: Text


class Session(Public):
    required: bool = Field(description="Whether this server has a token.")
    signed_in: bool = Field(description="Whether you may do everything. True on a server without a token.")
    read_only: bool = Field(description="Whether you are a spectator: not signed in, yet allowed to read.")


def _set_cookie(request: Request, response: Response, value: str, seconds: int) -> None:
    response.set_cookie(COOKIE, value, seconds, secure=is_https(request), httponly=True, samesite="strict")


@router.get("")
async def get_session(ctx: Ctx, request: Request) -> Session:
    """Open to all."""
    token, signed_in = ctx.settings.token, request.state.signed_in
    read_only = ctx.settings.spectators and not signed_in
    return Session(required=token is not None, signed_in=signed_in, read_only=read_only)


@router.post("")
async def sign_in(
    ctx: Ctx,
    request: Request,
    response: Response,
    offered: Annotated[SignIn, Body(examples=[{"token": "the value of PD_ARENA_TOKEN"}])],
) -> Session:
    """Sets a cookie for 14 days. Other clients send `Authorization: Bearer TOKEN` with each request."""
    if (token := ctx.settings.token) is not None:
        if not await request.state.guesses.is_right(request, token, offered.token.encode()):
            raise WrongToken("That is not this server's token. Its owner set it in PD_ARENA_TOKEN.")
        _set_cookie(request, response, new_cookie(token, time.time()), COOKIE_SECONDS)
    return Session(required=token is not None, signed_in=True, read_only=False)


@router.delete("", status_code=204)
async def sign_out(request: Request, response: Response, ctx: Ctx) -> None:
    """Removes this browser's cookie, and voids every copy of it."""
    if ctx.settings.token and (session_id := session_of(request, ctx.settings.token)):
        await sessions.sign_out(ctx, session_id, COOKIE_SECONDS)
    _set_cookie(request, response, "", 0)
