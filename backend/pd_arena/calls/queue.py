"""Where a worker's calls wait for their turn, and their replies for the next commit."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakSet

from sqlmodel import Session

from pd_arena.calls.accounts import Accounts, account_queries
from pd_arena.calls.limits import Verdict, check_limits
from pd_arena.calls.log import log_endings
from pd_arena.calls.records import EndedCall, QueuedCall
from pd_arena.calls.remote import RemoteClient
from pd_arena.db.database import Database
from pd_arena.db.pipeline import Query
from pd_arena.db.tables.work import Job
from pd_arena.jobs.status import RunningJob, Stopped, fence_of
from pd_arena.llm.clients import Clients
from pd_arena.settings import Settings

# Room freed by another worker, or by the clock, is found by looking again.
POLL_SECONDS = 0.04
# While calls are being held back, a pass checks only this many of each payer's, and one more for each that ended.
CHECKED_WHEN_FULL = 24
# Calls that go out together come back together, and then queue for the CPU in every round. So they are spread
# over this share of the time that a call takes, which does not lower their rate, and at most this far apart.
SPREAD, MOST_SPACING_SECONDS = 0.95, 0.003
# Watched matches are spread among themselves, and further apart, since each round also goes to their viewers.
MOST_WATCHED_SPACING_SECONDS = 0.01
# A commit costs much the same however many calls it holds, so a busy worker gathers some before it commits.
GATHER_SECONDS_A_CALL = 0.0001  # for each call in flight
GATHER_SECONDS = (0.001, 0.05)  # the least and the most
ENDING_SECONDS_A_CALL, MOST_ENDING_SECONDS = 0.004, 1  # likewise, for matches that end


@dataclass(frozen=True, slots=True, eq=False)
class _Waiter:
    call: QueuedCall
    running: RunningJob
    allowed: asyncio.Future[float | None]


@dataclass(frozen=True, slots=True, eq=False)
class _Unlogged:
    ended: EndedCall
    running: RunningJob
    logged: asyncio.Future[None]


@dataclass(frozen=True, slots=True)
class Pass:
    """One transaction's work: log the replies that have come, and then let the next calls out."""

    endings: list[EndedCall]
    waiting: list[QueuedCall]
    settings: Settings

    @property
    def calls(self) -> list[QueuedCall]:
        return [*(ended.call for ended in self.endings), *self.waiting]


def pass_queries(passes: list[Pass]) -> list[Query]:
    """All that `commit_passes` reads, so that it can be fetched in one round trip."""
    first = passes[0]
    return [*account_queries(first.calls), fence_of(call.job for call in first.waiting)]


def commit_passes(session: Session, passes: list[Pass]) -> list[list[Verdict]]:
    """Carry out passes, and give the verdict on each call that waited."""
    verdicts = []
    for each in passes:
        accounts = Accounts(session, each.calls)
        log_endings(accounts, each.endings)
        verdicts.append(check_limits(accounts, each.waiting, each.settings))
        accounts.save()
    return verdicts


class CallQueue:
    """Holds calls until their budget and their provider's limits have room.

    A call is never let out before the endings that were handed in earlier are committed.
    """

    def __init__(self, settings: Settings, db: Database, clients: Clients) -> None:
        self.settings, self.db, self.clients = settings, db, clients
        self.remote = RemoteClient(settings)
        self._waiting: list[_Waiter] = []
        self._unlogged: list[_Unlogged] = []
        self._news = asyncio.Event()
        self._passes: asyncio.Task[None] | None = None
        self._gathering: asyncio.Event | None = None
        self._in_flight: WeakSet[QueuedCall] = WeakSet()
        self._is_full = False  # the latest pass held some call back
        self._latency = self._next_send_at = self._ending_since = 0.0
        self._last_watched = ("", 0.0)  # the job whose call went out last, and when
        self.answered_at: dict[str, float] = {}  # by provider, on the monotonic clock

    async def wait_for_turn(self, call: QueuedCall, running: RunningJob) -> float | None:
        """Wait until a call may be sent, and give that time on the monotonic clock. None: prepare it again."""
        waiter = _Waiter(call, running, asyncio.get_running_loop().create_future())
        self._waiting.append(waiter)
        self._wake()
        allowed_at = await waiter.allowed
        is_spaced = self.settings.calls_per_minute_of(call.request.provider)  # and a delay would undo that
        if allowed_at is not None and not is_spaced:
            await self._keep_apart(running.job)
        return allowed_at

    async def _keep_apart(self, job: Job) -> None:
        spacing = SPREAD * self._latency / (len(self._in_flight) + len(self._waiting))
        now = time.monotonic()
        if job.urgent:
            last, sent_at = self._last_watched  # the seats of one match go together
            send_at = max(now, sent_at + min(spacing, MOST_WATCHED_SPACING_SECONDS) * (job.id != last))
            self._last_watched = job.id, send_at
        else:
            send_at = max(now, self._next_send_at)
            self._next_send_at = send_at + min(spacing, MOST_SPACING_SECONDS)
        await asyncio.sleep(send_at - now)

    def log(self, ended: EndedCall, running: RunningJob) -> asyncio.Future[None]:
        """Hand in how a call ended. The future is done when that is committed."""
        self._unlogged.append(entry := _Unlogged(ended, running, asyncio.get_running_loop().create_future()))
        self._in_flight.discard(ended.call)
        self._latency = ended.seconds or self._latency
        self._wake()
        return entry.logged

    async def gather(self) -> None:
        """Wait for the moment of the next pass. A write that follows at once shares its commit."""
        if self._gathering is None or self._gathering.is_set():
            least, most = GATHER_SECONDS
            seconds = min(max(len(self._in_flight) * GATHER_SECONDS_A_CALL, least), most)
            self._gathering = asyncio.Event()
            asyncio.get_running_loop().call_later(seconds, self._gathering.set)
        await self._gathering.wait()

    async def gather_matches(self) -> None:
        """Like `gather`, but longer: ending matches and starting the next ones takes many statements."""
        since = self._ending_since = self._ending_since or time.monotonic()
        await self.gather()
        while time.monotonic() - since < min(
            len(self._in_flight) * ENDING_SECONDS_A_CALL, MOST_ENDING_SECONDS
        ):
            await self.gather()
        self._ending_since = 0

    def _wake(self) -> None:
        self._news.set()
        if self._passes is None or self._passes.done():
            self._passes = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._waiting or self._unlogged:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._news.wait()
            await self.gather()
            self._news.clear()
            unlogged, self._unlogged = self._unlogged, []
            if (front := self._front(len(unlogged))) or unlogged:
                await self._pass(unlogged, front)
            self._waiting = [waiter for waiter in self._waiting if not waiter.allowed.done()]

    def _front(self, ended: int) -> list[_Waiter]:
        """Lone matches first, then the oldest; and of each payer's calls only as many as are likely to go."""
        front: list[_Waiter] = []
        queued: Counter[tuple[int, str]] = Counter()
        most = CHECKED_WHEN_FULL + ended if self._is_full else len(self._waiting)
        self._waiting.sort(key=lambda waiter: (not waiter.running.job.urgent, waiter.running.job.owner_id))
        for waiter in self._waiting:
            request = waiter.call.request
            line = (waiter.call.ledger_id, request.provider)
            if waiter.allowed.done():
                continue
            if waiter.running.stop.is_set():
                waiter.allowed.set_exception(Stopped())
            elif not self.clients.is_current(request):
                waiter.allowed.set_result(None)
            elif queued[line] < most:
                queued[line] += 1
                front.append(waiter)
        return front

    async def _pass(self, unlogged: list[_Unlogged], front: list[_Waiter]) -> None:
        asked_at = time.monotonic()
        work = Pass([each.ended for each in unlogged], [waiter.call for waiter in front], self.settings)
        try:
            verdicts = await self.db.write_together(commit_passes, work, wait=True, reads=pass_queries)
        except Exception as error:
            await self._recover(unlogged, front, error)
            return
        for each in unlogged:
            if not each.logged.done():
                each.logged.set_result(None)
        self._is_full = "wait" in verdicts
        if unlogged or "go" in verdicts:
            self._news.set()  # those that wait may fit now
        for waiter, verdict in zip(front, verdicts, strict=True):
            if verdict == "wait" or waiter.allowed.done():
                continue
            if verdict == "go":
                self._in_flight.add(waiter.call)
                waiter.allowed.set_result(asked_at)
            else:
                waiter.allowed.set_exception(Stopped())

    async def _recover(self, unlogged: list[_Unlogged], front: list[_Waiter], error: Exception) -> None:
        """A fault with one call must not lose the others' replies, so each is logged alone."""
        if len(unlogged) + len(front) > 1:
            for each in unlogged:
                await self._pass([each], [])
            for waiter in front:
                if not waiter.running.stop.is_set():
                    await self._pass([], [waiter])
            return
        for each in unlogged:
            each.running.stop.set()  # its next call would build on a reply that is not stored
        failed = unlogged[0].logged if unlogged else front[0].allowed
        if not failed.done():
            failed.set_exception(error)
