"""Running the user's own code where it can hold up neither the worker nor another match."""

import asyncio
import functools
import os
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

T = TypeVar("T")
Args = TypeVarTuple("Args")
_Calls = deque[Callable[[], None]]

_PATIENCE_SECONDS = 0.01
_unstarted: WeakKeyDictionary[asyncio.AbstractEventLoop, _Calls] = WeakKeyDictionary()


async def in_thread(function: Callable[[*Args], T], *args: *Args) -> T:
    """Call a function in another thread. Unlike a pool's, one that never returns lets the process end.

    Calls that come together share a thread until one of them is slow, since threads that compete are slower.
    """
    loop = asyncio.get_running_loop()
    done: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

    def run() -> None:
        try:
            outcome: tuple[Any, BaseException | None] = (function(*args), None)
        except BaseException as error:
            outcome = (None, error)
        with suppress(RuntimeError):  # the loop has closed meanwhile
            loop.call_soon_threadsafe(lambda: None if done.done() else done.set_result(outcome))

    if loop not in _unstarted:
        loop.call_soon(lambda: _start_threads(loop, _unstarted.pop(loop), 1))
    _unstarted.setdefault(loop, deque()).append(run)
    value, error = await done
    if error:
        raise error
    result: T = value
    return result


def _start_threads(loop: asyncio.AbstractEventLoop, calls: _Calls, threads: int) -> None:
    for _ in range(min(threads, len(calls))):
        threading.Thread(target=_make_calls, args=(calls,), name="agent", daemon=True).start()
    _watch(loop, calls, None, threads)


def _watch(loop: asyncio.AbstractEventLoop, calls: _Calls, waiting: int | None, threads: int) -> None:
    """Start twice as many threads as last time whenever no waiting call has begun for a moment."""
    if len(calls) == waiting:
        _start_threads(loop, calls, 2 * threads)
    elif left := len(calls):
        loop.call_later(_PATIENCE_SECONDS, _watch, loop, calls, left, threads)


def _make_calls(calls: _Calls) -> None:
    with suppress(IndexError):  # none is left
        while True:
            calls.popleft()()


def wait_for(answer: Awaitable[Any]) -> Any:
    """Block until an async agent has answered."""
    value, error = asyncio.run_coroutine_threadsafe(_outcome(answer), _agents_loop()).result()
    if error:
        raise error
    return value


async def _outcome(answer: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await answer, None
    except BaseException as error:  # even an exit, which would otherwise end the loop
        return None, error


_starting = threading.Lock()


def _agents_loop() -> asyncio.AbstractEventLoop:
    """One loop for all async agents and for good, so that an agent can keep a client that is bound to it."""
    with _starting:
        return _start_loop()


@functools.cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async-agents", daemon=True).start()
    return loop


if hasattr(os, "register_at_fork"):  # a forked child does not have that thread
    os.register_at_fork(after_in_child=_start_loop.cache_clear)
