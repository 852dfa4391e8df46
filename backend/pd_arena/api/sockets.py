"""Sending a stream of messages down a WebSocket."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from fastapi import WebSocket, WebSocketDisconnect

from pd_arena.errors import NotFound

NOT_FOUND = 4404
INVALID = 4422
_REASON_BYTES = 123  # the most that a closing frame holds


async def refuse(socket: WebSocket, reason: str) -> None:
    """Close a socket with a reason. It is accepted first: a refused handshake reads as a bad token."""
    await socket.accept()
    await _close(socket, INVALID, reason)


async def _close(socket: WebSocket, code: int, reason: str) -> None:
    await socket.close(code, reason.encode()[:_REASON_BYTES].decode(errors="ignore"))


async def relay(socket: WebSocket, messages: AsyncGenerator[str]) -> None:
    """Send messages until they end or the viewer leaves, which a quiet stream notices only by listening."""
    await socket.accept()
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
        except NotFound as error:
            await _close(socket, NOT_FOUND, str(error))
        else:
            await socket.close()


async def _listen(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
