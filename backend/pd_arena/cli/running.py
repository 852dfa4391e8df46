"""Running a command's coroutine, so that Ctrl-C stops it cleanly."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from types import FrameType
from typing import Any

from pd_arena.agents.own import Implementation
from pd_arena.cli.logs import start_logging
from pd_arena.cli.terminal import console, say
from pd_arena.services.context import Context, open_context
from pd_arena.services.health import missing_database_file
from pd_arena.settings import load_settings
from pd_arena.worker.worker import working

INTERRUPTED = 130


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    """The event loop of uvloop where that is installed, or None for Python's own."""
    try:
        import uvloop
    except ImportError:  # it does not run on Windows
        return None
    return uvloop.new_event_loop


def announce_stop(again: bool) -> None:
    """Say that the process is stopping. A second signal ends it at once, which loses the calls in flight."""
    if again:
        os._exit(INTERRUPTED)
    os.write(2, b"\nStopping once the calls in flight are recorded. Press Ctrl-C again to give them up.\n")


def run_command(command: Coroutine[Any, Any, int], interrupted: int = INTERRUPTED) -> None:
    """Exit with the command's status. A signal cancels it, and its clean-up is then left to finish."""
    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        loop = runner.get_loop()
        task = loop.create_task(command)

        def stop(_: int, __: FrameType | None) -> None:
            announce_stop(again=task.cancelling() > 0)
            loop.call_soon_threadsafe(task.cancel)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        try:
            status = loop.run_until_complete(task)
        except asyncio.CancelledError:
            status = interrupted
    sys.exit(status)


@asynccontextmanager
async def command_context() -> AsyncIterator[Context]:
    """The context that the settings describe, with logs as they ask."""
    settings = load_settings()
    start_logging(settings)
    created = missing_database_file(settings)
    async with open_context(settings) as ctx:
        if created and console(stderr=True).is_terminal:  # in the wrong folder, earlier work would seem lost
            say(f"Started a new database: {created}", stderr=True)
        yield ctx


@asynccontextmanager
async def own_context(functions: Mapping[str, Implementation] = {}) -> AsyncIterator[Context]:
    """A context that plays what this command starts, with this command's keys, and nothing else."""
    async with command_context() as shared:
        ctx = shared.pinned().with_agents(functions)
        async with working(ctx):
            yield ctx
