"""A worker: it plays the jobs that it is handed, and offers those of dead workers to the living."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from pd_arena.errors import Unavailable
from pd_arena.experiments.batches import play_spans
from pd_arena.experiments.results.stored import digest
from pd_arena.runtime.dispatch import Dispatcher
from pd_arena.runtime.gate import Gate
from pd_arena.runtime.inquiry_loop import play_inquiry
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.match_loop import play_match
from pd_arena.runtime.shards import play_shard
from pd_arena.runtime.shift import Shift, Stopped
from pd_arena.store.database import patiently
from pd_arena.store.feed import JOBS
from pd_arena.store.halting import Halt
from pd_arena.store.jobs import agenda, claim_jobs, mark_submitted
from pd_arena.store.presence import Presence
from pd_arena.store.releasing import release, take_over
from pd_arena.store.status import Reason

log = logging.getLogger(__name__)

WARM_UP_AFTER_SECONDS = 3  # once the scheduler is up and the first requests are served
PLAYS: dict[str, Callable[[Lab, Gate, Shift], Coroutine[Any, Any, None]]] = {
    "match": play_match,
    "shard": play_shard,
    "inquiry": play_inquiry,
}
_FAULT = Reason(
    code="internal_error", message="PD Arena met a fault of its own; see its log. Resume to try again."
)


@asynccontextmanager
async def working(lab: Lab) -> AsyncIterator[None]:
    """Play while the block lasts. Leaving it waits for the calls in flight, then hands the work back."""
    worker = _Worker(lab)
    await worker.start()
    try:
        yield
    finally:
        await worker.stop()


class _Worker:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._db, self._id = lab, lab.db, lab.db.process_id
        self._shared = lab.home is None
        self._presence = Presence(lab.db, shared=self._shared, takeover_seconds=lab.settings.takeover_seconds)
        # Its own thread: behind estimates and reports, a heartbeat could come too late.
        self._heart = ThreadPoolExecutor(1, "heartbeat")
        self._gate = Gate(lab)
        self._dispatcher: Dispatcher | None = None
        self._shifts: dict[asyncio.Task[None], Shift] = {}
        self._chores: list[asyncio.Task[None]] = []
        self._leaving = False
        self._trust_heartbeats_at = 0.0

    async def start(self) -> None:
        await asyncio.to_thread(self._presence.beat)
        await self._db.write(take_over, await asyncio.to_thread(self._presence.dead))
        # A command plays only its own jobs, so it has no use for a scheduler, nor for the wait to start one.
        self._dispatcher = Dispatcher(self._db, self._play) if self._shared else None
        self._chores = [
            asyncio.create_task(_forever(chore)) for chore in (self._beat, self._sweep, self._attend)
        ]
        if self._shared:
            self._chores.append(asyncio.create_task(self._warm_up()))

    async def _warm_up(self) -> None:
        await asyncio.sleep(WARM_UP_AFTER_SECONDS)
        await self._lab.pool.warm(play_spans.__module__, digest.__module__, "scipy.special")

    async def stop(self) -> None:
        self._leaving = True
        for shift in self._shifts.values():
            shift.stop.set()
        if self._shifts:
            log.info("Waiting for the calls in flight, so that no paid reply is lost")
            await asyncio.wait(self._shifts, timeout=self._lab.settings.call_timeout_seconds + 5)
        tasks = [*self._chores, *self._shifts]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._heart.shutdown(wait=False)
        if self._dispatcher:
            await self._dispatcher.close()
        with suppress(Unavailable):  # then the others find out as they would after a crash
            await self._db.write(take_over, [self._id])
        self._presence.leave()

    async def _beat(self) -> None:
        patience, loop = self._lab.settings.takeover_seconds, asyncio.get_running_loop()
        while True:
            started = time.monotonic()
            await asyncio.sleep(patience / 10)
            await patiently(partial(loop.run_in_executor, self._heart, self._presence.beat))
            if not self._db.is_sqlite and time.monotonic() - started > patience / 2:
                self._distrust_heartbeats()

    def _distrust_heartbeats(self) -> None:
        """After an outage everyone's heartbeat is old. Give them time to write a new one."""
        self._trust_heartbeats_at = time.monotonic() + self._lab.settings.takeover_seconds / 2

    async def _sweep(self) -> None:
        while True:
            started = time.monotonic()
            await asyncio.sleep(1)
            try:
                if self._trust_heartbeats_at < time.monotonic() < started + 3 and (
                    dead := await asyncio.to_thread(self._presence.dead)
                ):
                    log.warning("Taking over the work of %s", ", ".join(dead))
                    await self._db.write(take_over, dead)
            except Unavailable:
                self._distrust_heartbeats()

    async def _attend(self) -> None:
        """Stop the shifts that are no longer wanted, and get new jobs under way."""
        with self._db.feed.subscribe(JOBS) as news:
            while True:
                held = list(self._shifts.values())
                todo = await patiently(partial(self._db.read, agenda, self._id, self._shared))
                for shift in held:
                    if shift.job.id not in todo.wanted:
                        shift.stop.set()
                if (ids := [job.id for job in todo.unsubmitted]) and not self._leaving:
                    if self._dispatcher is None:
                        await self._claim(ids)
                    elif await self._dispatcher.submit(todo.unsubmitted):
                        await patiently(partial(self._db.write, mark_submitted, ids))
                await news.changed()

    async def _play(self, job_ids: list[str]) -> None:
        if tasks := await self._claim(job_ids):
            await asyncio.wait(tasks)

    async def _claim(self, job_ids: list[str]) -> list[asyncio.Task[None]]:
        if self._leaving:
            return []
        jobs = await patiently(partial(self._db.write, claim_jobs, job_ids, self._id))
        held = {shift.job.id for shift in self._shifts.values()}
        shifts = [Shift(job) for job in jobs if job.id not in held and not self._leaving]
        tasks = {asyncio.create_task(self._work(shift)): shift for shift in shifts}
        self._shifts |= tasks
        for task in tasks:
            task.add_done_callback(self._shifts.pop)
        return list(tasks)

    async def _work(self, shift: Shift) -> None:
        about = {"kind": shift.job.kind, "id": shift.job.owner_id, "worker": self._id}
        log.info("Play starts", extra=about)
        try:
            await PLAYS[shift.job.kind](self._lab, self._gate, shift)
            log.info("Play is complete", extra=about)
            return
        except Stopped as stopped:
            why = stopped.why
            log.info("Play stops", extra={**about, "code": why and why.reason.code})
        except Exception:
            log.exception("Play failed", extra=about)
            why = Halt("failed", _FAULT)
        await patiently(partial(self._db.write, release, shift.job, why))


async def _forever(chore: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """A worker whose chores had died would hold matches that it never plays."""
    while True:
        try:
            await chore()
        except Exception:
            log.exception("A worker's chore failed, and starts again")
            await asyncio.sleep(1)
