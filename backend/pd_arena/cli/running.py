"""Running a command's coroutine, so that Ctrl-C stops it cleanly."""

import asyncio
import dataclasses
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from pd_arena.cli.logs import start_logging
from pd_arena.cli.terminal import console, say
from pd_arena.runtime.lab import Lab, open_lab
from pd_arena.runtime.worker import working
from pd_arena.settings import load_settings
from pd_arena.store.engine import parse_url

INTERRUPTED = 130


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:  # it does not run on Windows
        return None
    return uvloop.new_event_loop


def announce_stop(again: bool) -> None:
    """The second signal ends the process as a crash would, which loses only the calls in flight."""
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
async def command_lab() -> AsyncIterator[Lab]:
    """The lab that the settings describe, with logs as they ask."""
    settings = load_settings()
    start_logging(settings)
    url = parse_url(settings.database_url)
    is_new = url.drivername == "sqlite" and not await asyncio.to_thread(Path(str(url.database)).exists)
    async with open_lab(settings) as lab:
        if is_new and console(stderr=True).is_terminal:  # in the wrong folder, earlier work would seem lost
            say(f"Started a new database: {url.database}", stderr=True)
        yield lab


@asynccontextmanager
async def own_lab() -> AsyncIterator[Lab]:
    """A lab that plays what this command starts, with this command's keys, and nothing else."""
    async with command_lab() as shared:
        lab = dataclasses.replace(shared, home=shared.db.process_id)
        async with working(lab):
            yield lab
