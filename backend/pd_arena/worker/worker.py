"""A worker: it plays the jobs that it is handed, and offers those of dead workers to the living."""

import asyncio
import itertools
import logging
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from sqlmodel import col

from pd_arena.calls.failures import agent_failed, bad_template, pause_all
from pd_arena.calls.queue import CallQueue
from pd_arena.db.database import JOBS
from pd_arena.db.tables.work import Job
from pd_arena.errors import Unavailable
from pd_arena.experiments.batches import play_spans
from pd_arena.experiments.results.stored import digest
from pd_arena.game.own_players import AgentFailed, AgentInterrupted
from pd_arena.jobs.heartbeat import Heartbeat
from pd_arena.jobs.queue import JobQueue, Lane
from pd_arena.jobs.status import RunningJob, Stop, Stopped, agenda, claim_jobs, mark_submitted, offer_again
from pd_arena.llm.endpoints import configured_keys
from pd_arena.llm.providers.base import Scrubber
from pd_arena.llm.rendering import BadTemplate
from pd_arena.schema import Reason
from pd_arena.services.context import Context
from pd_arena.services.pool import CORES
from pd_arena.services.removal import remove_abandoned
from pd_arena.worker.matches import play_match
from pd_arena.worker.probes import play_probe
from pd_arena.worker.shards import play_shard
from pd_arena.worker.takeover import release, take_over

log = logging.getLogger(__name__)

ROOM_SECONDS = 0.5  # how long a full worker keeps delivered jobs before it hands them back
WARM_UP_AFTER_SECONDS = 3  # once the queue is up and the first requests are served
REMOVAL_SECONDS = 10  # between looks for what an import or a deletion left hidden
PLAYS: dict[str, Callable[[Context, CallQueue, RunningJob], Coroutine[Any, Any, None]]] = {
    "match": play_match,
    "shard": play_shard,
    "inquiry": play_probe,
}
_FAULT = Reason(
    code="internal_error", message="PD Arena met a fault of its own; see its log. Resume to try again."
)


@asynccontextmanager
async def working(ctx: Context) -> AsyncIterator[None]:
    """Play while the block lasts. Leaving it waits for the calls in flight, then hands the work back."""
    worker = _Worker(ctx)
    await worker.start()
    try:
        yield
    finally:
        await worker.stop()


class _Worker:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._db, self._id = ctx, ctx.db, ctx.process_id
        self._shared = ctx.pinned_worker is None
        self._heartbeat = Heartbeat(
            ctx.db, shared=self._shared, takeover_seconds=ctx.settings.takeover_seconds
        )
        # Its own thread: behind estimates and reports, a heartbeat could come too late.
        self._heartbeat_thread = ThreadPoolExecutor(1, "heartbeat")
        self._calls = CallQueue(ctx.settings, ctx.db, ctx.clients)
        self._queue: JobQueue | None = None  # a pinned worker plays only its own jobs, so it needs none
        self._room: dict[Lane, asyncio.Semaphore] = {
            "watched": asyncio.Semaphore(sys.maxsize),
            "experiments": asyncio.Semaphore(ctx.settings.matches_per_worker),
            "shards": asyncio.Semaphore(2 * CORES + 1),
        }
        self._running: dict[asyncio.Task[None], RunningJob] = {}
        self._background: list[asyncio.Task[None]] = []
        self._leaving = False
        self._trust_heartbeats_at = 0.0

    async def start(self) -> None:
        await asyncio.to_thread(self._heartbeat.beat)
        await self._db.write(take_over, await asyncio.to_thread(self._heartbeat.dead))
        if self._shared:
            # The queue's own tables may be lost, as when only the database file was copied.
            await self._db.write(offer_again, col(Job.submitted))
            self._queue = JobQueue(self._db, self._play_delivered, self._is_full, self._ctx.faults)
            self._background.append(asyncio.create_task(self._warm_up()))
        for loop in (self._beat, self._watch_workers, self._watch_jobs, self._remove_abandoned):
            self._background.append(asyncio.create_task(_forever(loop)))

    async def stop(self) -> None:
        self._leaving = True
        for running in self._running.values():
            running.stop.set()
        if self._running:
            log.info("Waiting for the calls in flight, so that no paid reply is lost")
            await asyncio.wait(self._running, timeout=self._ctx.settings.call_timeout_seconds + 5)
        tasks = [*self._background, *self._running]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._heartbeat_thread.shutdown(wait=False)
        await self._calls.remote.aclose()
        if self._queue:
            await self._queue.close()
        with suppress(Unavailable):  # then the others find out as they would after a crash
            await self._db.write(take_over, [self._id])
        self._heartbeat.leave()

    async def _warm_up(self) -> None:
        await asyncio.sleep(WARM_UP_AFTER_SECONDS)
        await self._ctx.pool.warm(play_spans.__module__, digest.__module__, "scipy.special")

    async def _beat(self) -> None:
        patience, loop = self._ctx.settings.takeover_seconds, asyncio.get_running_loop()
        beat = partial(loop.run_in_executor, self._heartbeat_thread, self._heartbeat.beat)
        while True:
            started = time.monotonic()
            await asyncio.sleep(patience / 10)
            await self._db.attempt(beat, wait=True)
            if not self._db.is_sqlite and time.monotonic() - started > patience / 2:
                self._distrust_heartbeats()

    def _distrust_heartbeats(self) -> None:
        """After an outage everyone's heartbeat is old. Give them time to write a new one."""
        self._trust_heartbeats_at = time.monotonic() + self._ctx.settings.takeover_seconds / 2

    async def _watch_workers(self) -> None:
        """Shut dead workers out of their jobs, and have the queue recover what it had delivered to them."""
        known: set[str] = set()
        for tick in itertools.count():
            started = time.monotonic()
            await asyncio.sleep(1)
            if not self._trust_heartbeats_at < time.monotonic() < started + 3:
                continue
            try:
                if dead := await asyncio.to_thread(self._heartbeat.dead):
                    log.warning("Taking over the work of %s", ", ".join(dead))
                    await self._db.write(take_over, dead)
                # Now and then regardless, since a worker can come and go between two looks.
                if self._queue and (
                    (living := await asyncio.to_thread(self._living)) != known or not tick % 30
                ):
                    known = living if await self._queue.recover(self._living) else set()
            except Unavailable:
                self._distrust_heartbeats()

    async def _remove_abandoned(self) -> None:
        while True:
            with suppress(Unavailable):
                await remove_abandoned(self._db)
            await asyncio.sleep(REMOVAL_SECONDS)

    def _living(self) -> set[str]:
        return {worker.id for worker in self._heartbeat.living()}

    async def _watch_jobs(self) -> None:
        """Stop the jobs that are no longer wanted, play our own new ones, and queue all others."""
        with self._db.feed.subscribe(JOBS) as news:
            while True:
                held = list(self._running.values())
                todo = await self._db.read(agenda, self._id, self._shared, wait=True)
                for running in held:
                    if running.job.id not in todo.wanted:
                        running.stop.set()
                waiting = [] if self._leaving else todo.unsubmitted
                await self._claim([job.id for job in waiting if job.home])
                if self._queue and await self._queue.submit(
                    others := [job for job in waiting if not job.home]
                ):
                    await self._db.write(mark_submitted, [job.id for job in others], wait=True)
                await news.changed()

    def _is_full(self, lane: Lane) -> bool:
        """On SQLite, where others are seldom there and the queue polls slowly, a full worker still asks."""
        return not self._db.is_sqlite and lane == "experiments" and self._room[lane].locked()

    async def _play_delivered(self, job_ids: list[str], lane: Lane) -> None:
        """Play as many of these jobs as there is room for, and hand the rest back to the queue."""
        room, taken = self._room[lane], 0
        with suppress(TimeoutError):
            async with asyncio.timeout(ROOM_SECONDS):
                while taken < len(job_ids) and await room.acquire():
                    taken += 1
        tasks = await self._claim(job_ids[:taken])
        for task in tasks:
            task.add_done_callback(lambda _: room.release())
        for _ in range(taken - len(tasks)):
            room.release()
        if taken < len(job_ids) or self._leaving:
            await self._db.write(offer_again, col(Job.id).in_(job_ids), wait=True)
        if tasks:
            await asyncio.wait(tasks)

    async def _claim(self, job_ids: list[str]) -> list[asyncio.Task[None]]:
        if self._leaving or not job_ids:
            return []
        jobs = await self._db.write(claim_jobs, job_ids, self._id, wait=True)
        held = {running.job.id for running in self._running.values()}
        claimed = [RunningJob(job) for job in jobs if job.id not in held and not self._leaving]
        tasks = {asyncio.create_task(self._play(running)): running for running in claimed}
        self._running |= tasks
        for task in tasks:
            task.add_done_callback(self._running.pop)
        return list(tasks)

    async def _play(self, running: RunningJob) -> None:
        about = {"kind": running.job.kind, "id": running.job.owner_id, "worker": self._id}
        log.info("Play starts", extra=about)
        try:
            await PLAYS[running.job.kind](self._ctx, self._calls, running)
            log.info("Play is complete", extra=about)
            return
        except Stopped as stopped:
            why = stopped.why
            log.info("Play stops", extra={**about, "code": why and why.reason.code})
        except AgentFailed as error:
            why = agent_failed(Scrubber(configured_keys(self._ctx.settings)).text(str(error)))
        except BadTemplate as error:
            why = bad_template(str(error))
        except AgentInterrupted:
            why = pause_all(Reason(code="interrupted", message="An agent was interrupted. Resume to go on."))
        except Exception:
            log.exception("Play failed", extra=about)
            why = Stop("failed", _FAULT)
        await self._db.write(release, running.job, why, wait=True)


async def _forever(loop: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """A worker whose background loops had died would hold matches that it never plays."""
    while True:
        try:
            await loop()
        except Exception:
            log.exception("A worker's background task failed, and starts again")
            await asyncio.sleep(1)
