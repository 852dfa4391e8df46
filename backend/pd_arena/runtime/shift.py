"""One job in a worker's hands, and the ways it can end early."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from pd_arena.store.halting import Halt
from pd_arena.store.tables.work import Job


class Stopped(Exception):
    """Play ends here. Without `why`, the reason is already in the database, or the worker is leaving."""

    def __init__(self, why: Halt | None = None) -> None:
        self.why = why


@dataclass(frozen=True, slots=True)
class Shift:
    """Stopping is a request and never a cancellation, so that a call in flight is still recorded."""

    job: Job
    stop: asyncio.Event = field(default_factory=asyncio.Event)

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.stop.wait()
        if self.stop.is_set():
            raise Stopped
