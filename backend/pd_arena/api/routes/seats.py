"""A student's routes. They need no token: joining is open to all, and the others take the seat's key as a bearer."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from pd_arena.api.credentials import bearer_of
from pd_arena.api.dependencies import Code, Ctx
from pd_arena.api.sockets import INVALID, close, relay_accepted
from pd_arena.rooms.names import KEY_PREFIX, key_hash
from pd_arena.schema import Public
from pd_arena.services.rooms import moves, students
from pd_arena.services.rooms.moves import StudentMove
from pd_arena.services.rooms.seats import Seats
from pd_arena.services.rooms.students import Joined, Key, Naming, StudentGuess, WrongKey
from pd_arena.views.seats import SeatPublic

router = APIRouter(prefix="/rooms/{code}", tags=["rooms"])

_SECONDS_FOR_THE_KEY = 10


class _Greeting(Public):
    key: str


async def _key(request: Request, code: Code) -> Key:
    if not (key := (bearer_of(request) or b"").strip()).startswith(KEY_PREFIX.encode()):
        raise WrongKey("Send the key that joining gave, in the header 'Authorization: Bearer KEY'.")
    return Key(code, key_hash(key))


SeatKey = Annotated[Key, Depends(_key)]


async def _seat(request: Request, key: Key) -> SeatPublic:
    seats: Seats = request.state.seats
    return await seats.read(key)


@router.post("/join", status_code=201)
async def join_room(
    ctx: Ctx, request: Request, code: Code, naming: Annotated[Naming, Body(examples=[{"nickname": "Red"}])]
) -> Joined:
    """A latecomer plays from the next stage on. Wrong codes from one address are answered ever more slowly."""
    await request.state.codes.admit(request, code, is_right=await students.is_room(ctx, code))
    return await students.join(ctx, code, naming.nickname)


@router.get("/seat")
async def get_seat(request: Request, key: SeatKey) -> SeatPublic:
    return await _seat(request, key)


@router.patch("/seat")
async def guess_partner(
    ctx: Ctx,
    request: Request,
    key: SeatKey,
    said: Annotated[StudentGuess, Body(examples=[{"stage": 1, "guess": "machine"}])],
) -> SeatPublic:
    """In a mixed stage: was the first partner a person or a machine? It can be changed until the reveal."""
    await students.guess(ctx, key, said)
    return await _seat(request, key)


@router.delete("/seat", status_code=204)
async def leave_room(ctx: Ctx, key: SeatKey) -> None:
    """The key stops working, and the partner plays on against the filler."""
    await students.leave(ctx, key)


@router.post("/moves")
async def give_student_move(
    ctx: Ctx,
    request: Request,
    key: SeatKey,
    given: Annotated[StudentMove, Body(examples=[{"stage": 1, "round": 1, "move": "C"}])],
) -> SeatPublic:
    """Safe to repeat."""
    await moves.give_move(ctx, key, given)
    return await _seat(request, key)


@router.websocket("/stream")
async def stream_seat(socket: WebSocket, code: str) -> None:
    await socket.accept()
    try:
        async with asyncio.timeout(_SECONDS_FOR_THE_KEY):
            first = await socket.receive()
        greeting = _Greeting.model_validate_json(first.get("text") or first.get("bytes") or "")
    except (TimeoutError, ValidationError):
        with suppress(WebSocketDisconnect, RuntimeError):  # it may have gone already
            await close(socket, INVALID, 'First send {"key": "the key of your seat"}.')
        return
    await relay_accepted(socket, socket.state.seats.follow(Key(code, key_hash(greeting.key.encode()))))
