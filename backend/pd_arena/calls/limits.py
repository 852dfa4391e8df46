"""Whether a call may be sent now. Calls wait in a queue, and one transaction checks a batch of them."""

import asyncio
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.calls.budgets import InFlight, over_budget
from pd_arena.calls.failures import pause_all
from pd_arena.calls.remote import RemoteClient
from pd_arena.db.database import Database
from pd_arena.db.engine import now
from pd_arena.db.rows import add, among, by_id, table
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger, ProviderRow
from pd_arena.db.tables.work import Job
from pd_arena.jobs.status import RunningJob, Stopped, check_fence, stop_owner
from pd_arena.llm.clients import Clients, Request
from pd_arena.llm.conversation import CallKey
from pd_arena.llm.stored_requests import RequestColumns
from pd_arena.schema import Reason
from pd_arena.settings import Settings

Verdict = Literal["go", "wait", "stop"]

# Waiting calls are looked at in passes, so a pass may use the turns that fell due since the one before.
RATE_SLACK_SECONDS = 0.1
URGENT_HOLD_SECONDS = 0.3


_BY_MODEL = (col(Call.ledger_id), col(Call.provider), col(Call.model))
_IN_FLIGHT = (
    sa.select(*_BY_MODEL, sa.func.count(), sa.func.sum(Call.reserved_usd))
    .where(IN_FLIGHT)
    .group_by(*_BY_MODEL)
)
_SENT = sa.select(col(Call.ticket)).where(among(Call.ticket))
_INSERT = sa.insert(table(Call))

# Room freed by another worker, or by the clock, is found by looking again.
POLL_SECONDS = 0.04
# Calls let through together come back together, and queue for the CPU in every round. Small passes spread them out.
MOST_AT_ONCE = 24


@dataclass(frozen=True, slots=True, eq=False)
class QueuedCall:
    """A call that asks to be sent."""

    job: Job
    ledger_id: int
    key: CallKey
    request: Request
    request_columns: RequestColumns
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def model(self) -> str:
        return f"{self.request.provider}/{self.request.model}"


def check_limits(session: Session, calls: list[QueuedCall], settings: Settings) -> list[Verdict]:
    """Check calls in order against the fence, their budget and their provider. Log those that may go as `sent`."""
    limits = _Limits(session, calls, settings)
    verdicts = [limits.check(call) for call in calls]
    if limits.allowed:
        session.connection().execute(_INSERT, limits.allowed)
    return verdicts


class _Limits:
    def __init__(self, session: Session, calls: list[QueuedCall], settings: Settings) -> None:
        self.session, self.settings, self.now = session, settings, now(session)
        self.going_on = check_fence(session, [call.job for call in calls])
        self.ledgers = by_id(session, Ledger, [call.ledger_id for call in calls])
        names = {call.request.provider for call in calls}
        self.providers = by_id(session, ProviderRow, names)
        self.providers |= {
            name: add(session, ProviderRow(name=name)) for name in names - self.providers.keys()
        }
        self.sent = set(session.connection().scalars(_SENT, {"ids": [call.id for call in calls]}))
        self.by_provider = dict.fromkeys(names, 0)
        self.by_ledger: dict[int, list[InFlight]] = {ledger_id: [] for ledger_id in self.ledgers}
        self.stopped: set[int] = set()
        self.allowed: list[dict[str, Any]] = []
        for ledger_id, *flights in session.connection().execute(_IN_FLIGHT):
            self._note(ledger_id, InFlight._make(flights))

    def _note(self, ledger_id: int, flights: InFlight) -> None:
        self.by_provider[flights.provider] = self.by_provider.get(flights.provider, 0) + flights.calls
        self.by_ledger.setdefault(ledger_id, []).append(flights)

    def check(self, call: QueuedCall) -> Verdict:
        if call.id in self.sent:
            return "go"  # an earlier try was committed, and only its answer was lost
        if not self.going_on.get(call.job.id) or call.ledger_id in self.stopped:
            return "stop"
        ledger, provider = self.ledgers[call.ledger_id], self.providers[call.request.provider]
        flights = self.by_ledger[ledger.id]
        if (
            provider.refusal
            and provider.refused_at > ledger.opened_at
            and provider.refused_home == ledger.home
        ):
            return self._pause(call, provider.refusal)
        if shortfall := over_budget(ledger, flights, call.request):
            return "wait" if flights else self._pause(call, shortfall)
        if _awaits_first_answer(call, ledger, flights) or not self._has_room(call, provider):
            return "wait"
        self._send(call, provider)
        return "go"

    def _pause(self, call: QueuedCall, reason: Reason) -> Verdict:
        stop_owner(self.session, call.job, pause_all(reason))
        self.stopped.add(call.ledger_id)
        return "stop"

    def _has_room(self, call: QueuedCall, provider: ProviderRow) -> bool:
        if not call.job.urgent and self.now < provider.urgent_until:
            return False
        limit = min(self.settings.concurrency_of(provider.name), int(provider.allowance or 10**9))
        if self.by_provider[provider.name] < limit and self.now >= max(
            provider.quiet_until, provider.next_call_at
        ):
            return True
        if call.job.urgent:
            provider.urgent_until = self.now + URGENT_HOLD_SECONDS
        return False

    def _send(self, call: QueuedCall, provider: ProviderRow) -> None:
        request = call.request
        if per_minute := self.settings.calls_per_minute_of(provider.name):
            # Spaced evenly, and a little wider than 60 / limit, so that no minute holds more than the limit.
            spacing = (60 + 2 * RATE_SLACK_SECONDS) / per_minute
            provider.next_call_at = max(provider.next_call_at, self.now - RATE_SLACK_SECONDS) + spacing
        if call.job.urgent:
            provider.urgent_until = 0
        self._note(call.ledger_id, InFlight(request.provider, request.model, 1, request.worst_case_usd))
        self.allowed.append(
            {
                **call.key._asdict(),
                "ticket": call.id,
                "ledger_id": call.ledger_id,
                "owner_kind": call.job.kind,
                "owner_id": call.job.owner_id,
                "provider": request.provider,
                "model": request.model,
                "state": "sent",
                "sent_at": self.now,
                "reserved_usd": request.worst_case_usd,
                "refused_parameters": list(request.refused_parameters),
                **call.request_columns,
            }
        )


def _awaits_first_answer(call: QueuedCall, ledger: Ledger, flights: list[InFlight]) -> bool:
    """Until a model has answered once, it gets one call at a time: a bad key or name then costs one."""
    request = call.request
    if call.model in ledger.proven:
        return False
    if call.job.kind == "match" and call.job.urgent:
        return False  # a lone match has at most its two seats in flight, and they decide together
    return any((flight.provider, flight.model) == (request.provider, request.model) for flight in flights)


@dataclass(frozen=True, slots=True, eq=False)
class _Waiter:
    call: QueuedCall
    running: RunningJob
    allowed: asyncio.Future[float | None]


class CallQueue:
    """Where all of a worker's calls wait until their budget and their provider's limits have room."""

    def __init__(self, settings: Settings, db: Database, clients: Clients) -> None:
        self.settings, self.db, self.clients = settings, db, clients
        self.remote = RemoteClient(settings)
        self._waiting: list[_Waiter] = []
        self._news = asyncio.Event()
        self._passes: asyncio.Task[None] | None = None
        self.answered_at: dict[str, float] = {}  # by provider, on the monotonic clock

    async def wait_for_turn(self, call: QueuedCall, running: RunningJob) -> float | None:
        """Wait until a call may be sent, and give that time on the monotonic clock. None: prepare it again."""
        waiter = _Waiter(call, running, asyncio.get_running_loop().create_future())
        self._waiting.append(waiter)
        self.look_again()
        if self._passes is None or self._passes.done():
            self._passes = asyncio.create_task(self._run())
        return await waiter.allowed

    def look_again(self) -> None:
        """Check the waiting calls at once, since there may be room."""
        self._news.set()

    async def _run(self) -> None:
        while self._waiting:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._news.wait()
            self._news.clear()
            if front := self._front():
                await self._check(front)
            self._waiting = [waiter for waiter in self._waiting if not waiter.allowed.done()]

    def _front(self) -> list[_Waiter]:
        """Lone matches first, then the oldest; and of each payer's calls only a few."""
        front: list[_Waiter] = []
        queued: Counter[tuple[int, str]] = Counter()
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
            elif queued[line] < MOST_AT_ONCE:
                queued[line] += 1
                front.append(waiter)
        return front

    async def _check(self, front: list[_Waiter]) -> None:
        asked_at, calls = time.monotonic(), [waiter.call for waiter in front]
        try:
            verdicts = await self.db.write(check_limits, calls, self.settings, wait=True)
        except Exception as error:
            for waiter in front:
                if not waiter.allowed.done():
                    waiter.allowed.set_exception(error)
            return
        for waiter, verdict in zip(front, verdicts, strict=True):
            if verdict == "wait" or waiter.allowed.done():
                continue
            if verdict == "go":
                waiter.allowed.set_result(asked_at)
                self.look_again()  # those behind it may fit too
            else:
                waiter.allowed.set_exception(Stopped())
