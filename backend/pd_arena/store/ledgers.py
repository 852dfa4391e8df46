"""Budgets and what was spent against them."""

from dataclasses import dataclass

from pydantic import Field
from sqlmodel import Session, select

from pd_arena.llm.conversation import Reading, Reply
from pd_arena.schema import Public
from pd_arena.store.engine import now
from pd_arena.store.rows import add, get
from pd_arena.store.status import Reason
from pd_arena.store.tables.calls import IN_FLIGHT, Call, CallState, Ledger


class Usage(Public):
    calls: int = Field(0, description="Calls that were answered.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(0, description="Null if the cost of any answered call is unknown.")
    known_cost_usd: float = Field(0, description="The cost of the calls whose cost is known.")
    failed_calls: int = Field(0, description="Calls that the provider refused or never received. Not billed.")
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
    session: Session, home: str | None, budget_usd: float | None = None, budget_calls: int | None = None
) -> Ledger:
    ledger = Ledger(
        budget_usd=budget_usd, budget_calls=budget_calls, home=home, opened_at=now(session), proven=[]
    )
    return add(session, ledger)


def reopen_ledger(session: Session, ledger_id: int, home: str | None) -> None:
    """Keys may have changed since it stopped, so each model's next call is a gate again."""
    ledger = get(session, Ledger, ledger_id)
    ledger.home, ledger.opened_at, ledger.proven = home, now(session), []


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
    """Several `calls` that ended alike can be charged at once, by their sums."""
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


def write_off_calls(session: Session, kind: str, owner_id: int) -> None:
    """The worker that sent these is gone, and nobody will see their replies."""
    query = select(Call).where(IN_FLIGHT, Call.owner_kind == kind, Call.owner_id == owner_id)
    for call in session.exec(query).all():
        call.state = "unconfirmed"
        call.error = Reason(
            code="lost", message="The process that sent this call ended before its reply came."
        )
        charge(get(session, Ledger, call.ledger_id), Ending(call.state), call.reserved_usd)
