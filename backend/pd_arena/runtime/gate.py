"""The queue in which a worker's calls wait for a provider's limits and for budgets."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift, Stopped
from pd_arena.store.admission import Ticket, admit
from pd_arena.store.database import patiently

# Room freed by another worker, or by the clock, is found by looking again.
POLL_SECONDS = 0.04
# Calls let through together come back together, and queue for the CPU in every round. Small passes spread them out.
MOST_AT_ONCE = 24


@dataclass(frozen=True, slots=True, eq=False)
class _Waiter:
    ticket: Ticket
    shift: Shift
    admitted: asyncio.Future[float | None]


class Gate:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._waiting: list[_Waiter] = []
        self._news = asyncio.Event()
        self._passes: asyncio.Task[None] | None = None
        self.last_answer: dict[str, float] = {}  # by provider, on the monotonic clock

    async def enter(self, ticket: Ticket, shift: Shift) -> float | None:
        """When it was let through, on the monotonic clock. None: the request is out of date; prepare another."""
        waiter = _Waiter(ticket, shift, asyncio.get_running_loop().create_future())
        self._waiting.append(waiter)
        self.look_again()
        if self._passes is None or self._passes.done():
            self._passes = asyncio.create_task(self._run())
        return await waiter.admitted

    def look_again(self) -> None:
        self._news.set()

    async def _run(self) -> None:
        while self._waiting:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._news.wait()
            self._news.clear()
            if front := self._front():
                await self._judge(front)
            self._waiting = [waiter for waiter in self._waiting if not waiter.admitted.done()]

    def _front(self) -> list[_Waiter]:
        """Lone matches first, then the oldest; and of each payer's calls only a few."""
        front: list[_Waiter] = []
        queued: Counter[tuple[int, str]] = Counter()
        self._waiting.sort(key=lambda waiter: (not waiter.shift.job.urgent, waiter.shift.job.owner_id))
        for waiter in self._waiting:
            request = waiter.ticket.request
            line = (waiter.ticket.ledger_id, request.provider)
            if waiter.admitted.done():
                continue
            if waiter.shift.stop.is_set():
                waiter.admitted.set_exception(Stopped())
            elif not self._lab.clients.is_current(request):
                waiter.admitted.set_result(None)
            elif queued[line] < MOST_AT_ONCE:
                queued[line] += 1
                front.append(waiter)
        return front

    async def _judge(self, front: list[_Waiter]) -> None:
        asked_at, tickets = time.monotonic(), [waiter.ticket for waiter in front]
        try:
            verdicts = await patiently(partial(self._lab.db.write, admit, tickets, self._lab.settings))
        except Exception as error:
            for waiter in front:
                if not waiter.admitted.done():
                    waiter.admitted.set_exception(error)
            return
        for waiter, verdict in zip(front, verdicts, strict=True):
            if verdict == "wait" or waiter.admitted.done():
                continue
            if verdict == "go":
                waiter.admitted.set_result(asked_at)
                self.look_again()  # those behind it may fit too
            else:
                waiter.admitted.set_exception(Stopped())
