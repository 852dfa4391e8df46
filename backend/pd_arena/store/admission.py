"""Whether a call may be sent now. Fences, budgets, gates and provider limits are checked in one transaction."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.llm.asking import CallKey
from pd_arena.llm.clients import Request
from pd_arena.settings import Settings
from pd_arena.store.engine import now
from pd_arena.store.halting import Halt, halt
from pd_arena.store.jobs import standing
from pd_arena.store.rows import add, among, by_id, table
from pd_arena.store.status import Reason
from pd_arena.store.tables.calls import IN_FLIGHT, Call, Ledger, Provider
from pd_arena.store.tables.work import Job

Verdict = Literal["go", "wait", "stop"]

# Waiting calls are looked at in passes, so a pass may use the turns that fell due since the one before.
RATE_SLACK_SECONDS = 0.1
URGENT_HOLD_SECONDS = 0.3


@dataclass(frozen=True, slots=True, eq=False)
class Ticket:
    """A call that asks to be sent."""

    job: Job
    ledger_id: int
    key: CallKey
    request: Request
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def model(self) -> str:
        return f"{self.request.provider}/{self.request.model}"


class _Flights(NamedTuple):
    """Some calls in flight to one model."""

    provider: str
    model: str
    calls: int
    reserved_usd: float | None


_BY_MODEL = (col(Call.ledger_id), col(Call.provider), col(Call.model))
_IN_FLIGHT = (
    sa.select(*_BY_MODEL, sa.func.count(), sa.func.sum(Call.reserved_usd))
    .where(IN_FLIGHT)
    .group_by(*_BY_MODEL)
)
_SENT = sa.select(col(Call.ticket)).where(among(Call.ticket))
_INSERT = sa.insert(table(Call))


def admit(session: Session, tickets: list[Ticket], settings: Settings) -> list[Verdict]:
    """Judge tickets in order, and log each call that may go as `sent`."""
    desk = _Desk(session, tickets, settings)
    verdicts = [desk.judge(ticket) for ticket in tickets]
    if desk.admitted:
        session.connection().execute(_INSERT, desk.admitted)
    return verdicts


class _Desk:
    def __init__(self, session: Session, tickets: list[Ticket], settings: Settings) -> None:
        self.session, self.settings, self.now = session, settings, now(session)
        self.going_on = standing(session, [ticket.job for ticket in tickets])
        self.ledgers = by_id(session, Ledger, [ticket.ledger_id for ticket in tickets])
        names = {ticket.request.provider for ticket in tickets}
        self.providers = by_id(session, Provider, names)
        self.providers |= {name: add(session, Provider(name=name)) for name in names - self.providers.keys()}
        self.sent = set(session.connection().scalars(_SENT, {"ids": [ticket.id for ticket in tickets]}))
        self.by_provider = dict.fromkeys(names, 0)
        self.by_ledger: dict[int, list[_Flights]] = {ledger_id: [] for ledger_id in self.ledgers}
        self.halted: set[int] = set()
        self.admitted: list[dict[str, Any]] = []
        for ledger_id, *flights in session.connection().execute(_IN_FLIGHT):
            self._note(ledger_id, _Flights._make(flights))

    def _note(self, ledger_id: int, flights: _Flights) -> None:
        self.by_provider[flights.provider] = self.by_provider.get(flights.provider, 0) + flights.calls
        self.by_ledger.setdefault(ledger_id, []).append(flights)

    def judge(self, ticket: Ticket) -> Verdict:
        if ticket.id in self.sent:
            return "go"  # an earlier try was committed, and only its answer was lost
        if not self.going_on.get(ticket.job.id) or ticket.ledger_id in self.halted:
            return "stop"
        ledger, provider = self.ledgers[ticket.ledger_id], self.providers[ticket.request.provider]
        flights = self.by_ledger[ledger.id]
        if (
            provider.refusal
            and provider.refused_at > ledger.opened_at
            and provider.refused_home == ledger.home
        ):
            return self._pause(ticket, provider.refusal)
        if shortfall := _over_budget(ledger, flights, ticket.request):
            return "wait" if flights else self._pause(ticket, shortfall)
        if _behind_gate(ticket, ledger, flights) or not self._has_room(ticket, provider):
            return "wait"
        self._send(ticket, provider)
        return "go"

    def _pause(self, ticket: Ticket, reason: Reason) -> Verdict:
        halt(self.session, ticket.job, Halt("paused", reason, spreads=True))
        self.halted.add(ticket.ledger_id)
        return "stop"

    def _has_room(self, ticket: Ticket, provider: Provider) -> bool:
        if not ticket.job.urgent and self.now < provider.urgent_until:
            return False
        limit = min(self.settings.concurrency_of(provider.name), int(provider.allowance or 10**9))
        if self.by_provider[provider.name] < limit and self.now >= max(
            provider.quiet_until, provider.next_call_at
        ):
            return True
        if ticket.job.urgent:
            provider.urgent_until = self.now + URGENT_HOLD_SECONDS
        return False

    def _send(self, ticket: Ticket, provider: Provider) -> None:
        request = ticket.request
        if per_minute := self.settings.calls_per_minute_of(provider.name):
            # Spaced evenly, and a little wider than 60 / limit, so that no minute holds more than the limit.
            spacing = (60 + 2 * RATE_SLACK_SECONDS) / per_minute
            provider.next_call_at = max(provider.next_call_at, self.now - RATE_SLACK_SECONDS) + spacing
        if ticket.job.urgent:
            provider.urgent_until = 0
        self._note(ticket.ledger_id, _Flights(request.provider, request.model, 1, request.worst_case_usd))
        self.admitted.append(
            {
                **ticket.key._asdict(),
                "ticket": ticket.id,
                "ledger_id": ticket.ledger_id,
                "owner_kind": ticket.job.kind,
                "owner_id": ticket.job.owner_id,
                "provider": request.provider,
                "model": request.model,
                "state": "sent",
                "sent_at": self.now,
                "reserved_usd": request.worst_case_usd,
                "refused_parameters": list(request.refused_parameters),
                "request": request.body,
            }
        )


def _behind_gate(ticket: Ticket, ledger: Ledger, flights: list[_Flights]) -> bool:
    """Until a model has answered once, it gets one call at a time: a bad key or name then costs one."""
    request = ticket.request
    if ticket.model in ledger.proven:
        return False
    if ticket.job.kind == "match" and ticket.job.urgent:
        return False  # a lone match has at most its two seats in flight, and they decide together
    return any((flight.provider, flight.model) == (request.provider, request.model) for flight in flights)


def _over_budget(ledger: Ledger, flights: list[_Flights], request: Request) -> Reason | None:
    calls = ledger.calls + ledger.unconfirmed_calls + sum(each.calls for each in flights)
    if ledger.budget_calls is not None and calls >= ledger.budget_calls:
        used_up = f"The budget of {ledger.budget_calls:,} calls is used up."
        message = f"{used_up} Raise the budget (budget_calls), then resume."
        return Reason(code="budget", message=message)
    if ledger.budget_usd is None:
        return None
    if request.worst_case_usd is None:
        message = f"{request.model} has no known price, so budget_usd cannot be held. Set PD_ARENA_PRICES, then resume."
        return Reason(code="budget", message=message)
    used = ledger.cost_usd + ledger.unconfirmed_usd
    worst = request.worst_case_usd + ledger.overrun_usd
    reserved = sum((flight.reserved_usd or 0) + flight.calls * ledger.overrun_usd for flight in flights)
    if used + reserved + worst <= ledger.budget_usd:
        return None
    message = (
        f"${used:.4g} of the ${ledger.budget_usd:g} budget is used, and the next call could cost ${worst:.2g}. "
        "Raise the budget (budget_usd), then resume."
    )
    return Reason(code="budget", message=message)
