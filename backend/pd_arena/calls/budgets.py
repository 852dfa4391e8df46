"""Budgets, and what was spent against them. A ledger holds both for one experiment, lone match or probe."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field
from sqlmodel import Session

from pd_arena.db.engine import now
from pd_arena.db.rows import add, get
from pd_arena.db.tables.calls import CallState, Ledger
from pd_arena.experiments.design import Budget
from pd_arena.llm.clients import Request
from pd_arena.llm.conversation import Reading, Reply
from pd_arena.schema import Public, Reason, counted


class Usage(Public):
    """The calls, tokens and dollars that have been spent."""

    calls: int = Field(0, description="Calls that were answered.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(0, description="Null if the cost of any answered call is unknown.")
    known_cost_usd: float = Field(0, description="The cost of the calls whose cost is known.")
    failed_calls: int = Field(
        0, description="Calls that were refused or never received, and a free model's lost ones. Not billed."
    )
    unconfirmed_calls: int = Field(
        0, description="Calls lost to a timeout or a crash. They may have been billed."
    )
    unconfirmed_usd: float = Field(
        0, description="The most that those, and replies without usage, can have cost."
    )


def usage_of(ledger: Ledger) -> Usage:
    cost = round(ledger.cost_usd, 12)
    return Usage(
        calls=ledger.calls,
        input_tokens=ledger.input_tokens,
        output_tokens=ledger.output_tokens,
        cost_usd=None if ledger.unpriced_calls else cost,
        known_cost_usd=cost,
        failed_calls=ledger.failed_calls,
        unconfirmed_calls=ledger.unconfirmed_calls,
        unconfirmed_usd=round(ledger.unconfirmed_usd, 12),
    )


def open_ledger(
    session: Session,
    pinned_worker: str | None,
    budget_usd: float | None = None,
    budget_calls: int | None = None,
) -> Ledger:
    ledger = Ledger(
        budget_usd=budget_usd,
        budget_calls=budget_calls,
        home=pinned_worker,
        opened_at=now(session),
        proven=[],
    )
    return add(session, ledger)


def reopen_ledger(session: Session, ledger_id: int, pinned_worker: str | None) -> None:
    """Note a resume. Keys may have changed, so each model again gets one call at first."""
    ledger = get(session, Ledger, ledger_id)
    ledger.home, ledger.opened_at, ledger.proven = pinned_worker, now(session), []


@dataclass(frozen=True)
class Ending:
    """The columns of a call that are filled when it leaves the state `sent`."""

    state: CallState
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    reply: Reply | None = None
    reading: Reading | None = None
    error: Reason | None = None


def charge(ledger: Ledger, call: Ending, reserved_usd: float | None, calls: int = 1) -> None:
    """Add an ended call to a ledger's totals, or several `calls` that ended alike, by their sums."""
    if call.state == "failed":
        ledger.failed_calls += calls
    elif call.state == "unconfirmed":
        ledger.unconfirmed_calls += calls
        ledger.unconfirmed_usd += reserved_usd or 0
    elif call.state == "answered":
        ledger.calls += calls
        ledger.input_tokens += call.input_tokens or 0
        ledger.output_tokens += call.output_tokens or 0
        if call.cost_usd is None:
            ledger.unpriced_calls += calls
            ledger.unconfirmed_usd += reserved_usd or 0
        else:
            ledger.cost_usd += call.cost_usd
            if reserved_usd is not None:
                ledger.overrun_usd = max(ledger.overrun_usd, (call.cost_usd - reserved_usd) / calls)


def change_limits(session: Session, ledger_id: int, budget: Budget, why: Reason | None) -> Reason | None:
    """Set only the limits that `budget` names. Gives `why` play is stopped, as it stands after the change."""
    ledger, changes = get(session, Ledger, ledger_id), budget.model_dump(exclude_unset=True)
    raised = {
        name
        for name, limit in changes.items()
        if (old := getattr(ledger, name)) is not None and (limit is None or limit > old)
    }
    ledger.sqlmodel_update(changes)
    if why and why.code == "budget" and raised and why.field in (None, *raised):
        return Reason(code="paused", message="The budget has been raised. Resume to go on.")
    return why


class InFlight(NamedTuple):
    """Some calls in flight to one model."""

    provider: str
    model: str
    calls: int
    reserved_usd: float | None


def budget_used(ledger: Ledger, flights: list[InFlight]) -> tuple[int, float]:
    """The calls and the dollars that count against a budget, with the worst case of those in flight."""
    calls = sum(each.calls for each in flights)
    reserved = sum(each.reserved_usd or 0 for each in flights) + calls * ledger.overrun_usd
    return (
        ledger.calls + ledger.unconfirmed_calls + calls,
        ledger.cost_usd + ledger.unconfirmed_usd + reserved,
    )


def over_budget(ledger: Ledger, flights: list[InFlight], request: Request) -> Reason | None:
    """Why a request does not fit in its budget beside the calls in flight, or None if it fits."""
    calls, dollars = budget_used(ledger, flights)
    if (limit := ledger.budget_calls) is not None and calls >= limit:
        return _raise_budget("budget_calls", f"The budget of {counted(limit, 'call')} is used up.")
    if ledger.budget_usd is None:
        return None
    if request.worst_case_usd is None:
        message = f"{request.model} has no known price, so budget_usd cannot be held. Set PD_ARENA_PRICES, then resume."
        return Reason(code="budget", message=message)
    worst = request.worst_case_usd + ledger.overrun_usd
    if dollars + worst <= ledger.budget_usd:
        return None
    used = ledger.cost_usd + ledger.unconfirmed_usd
    spent = f"${used:.4g} of the ${ledger.budget_usd:g} budget is used"
    return _raise_budget("budget_usd", f"{spent}, and the next call could cost ${worst:.2g}.")


def _raise_budget(field: str, cause: str) -> Reason:
    message = f"{cause} Raise the budget ({field}), then resume."
    return Reason(code="budget", message=message, field=field, cause=cause)
