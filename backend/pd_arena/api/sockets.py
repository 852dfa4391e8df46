"""Sending a stream of messages down a WebSocket."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from fastapi import WebSocket, WebSocketDisconnect

from pd_arena.errors import NotFound
from pd_arena.services.rooms.students import WrongKey

WRONG_KEY = 4401
NOT_FOUND = 4404
INVALID = 4422
_REASON_BYTES = 123  # the most that a closing frame holds


async def refuse(socket: WebSocket, reason: str) -> None:
    """Close a socket with a reason. It is accepted first: a refused handshake reads as a bad token."""
    await socket.accept()
    await close(socket, INVALID, reason)


async def close(socket: WebSocket, code: int, reason: str) -> None:
    await socket.close(code, reason.encode()[:_REASON_BYTES].decode(errors="ignore"))


async def relay(socket: WebSocket, messages: AsyncGenerator[str]) -> None:
    """Send messages until they end or the viewer leaves, which a quiet stream notices only by listening."""
    await socket.accept()
    await relay_accepted(socket, messages)


async def relay_accepted(socket: WebSocket, messages: AsyncGenerator[str]) -> None:
    """Send messages down an open socket, until they end or the viewer leaves."""
    tasks = [asyncio.create_task(_send(socket, messages)), asyncio.create_task(_listen(socket))]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def _send(socket: WebSocket, messages: AsyncGenerator[str]) -> None:
    with suppress(WebSocketDisconnect):
        try:
            async with aclosing(messages):
                async for message in messages:
                    await socket.send_text(message)
        except (NotFound, WrongKey) as error:
            await close(socket, NOT_FOUND if isinstance(error, NotFound) else WRONG_KEY, str(error))
        else:
            await socket.close()


async def _listen(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
