"""One job in a worker's hands, and the ways it can end early."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from pd_arena.store.halting import Halt
from pd_arena.store.tables.work import Job

T = TypeVar("T")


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


async def all_to_the_end(work: Iterable[Awaitable[T]]) -> list[T]:
    """All at once. If one fails the others still finish, because their replies are paid for."""
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
        # A bare stop is the least telling of several errors.
        raise min(errors, key=lambda error: isinstance(error, Stopped) and error.why is None)
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]
