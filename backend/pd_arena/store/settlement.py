"""Recording how a call ended, and what that teaches about its provider and model."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.failures import ProviderError
from pd_arena.settings import Settings
from pd_arena.store.admission import Ticket
from pd_arena.store.engine import now
from pd_arena.store.halting import Halt, halt
from pd_arena.store.ledgers import Ending, charge
from pd_arena.store.rows import among, by_id, remove, table
from pd_arena.store.status import Reason
from pd_arena.store.tables.calls import Call, Ledger, Provider


@dataclass(frozen=True, slots=True)
class Answered:
    reply: Reply
    reading: Reading
    cost_usd: float | None


@dataclass(frozen=True, slots=True)
class Settlement:
    ticket: Ticket
    outcome: Answered | ProviderError | None  # None: it was admitted, and then not sent
    latency_ms: float
    settings: Settings


_UNSETTLED = sa.select(col(Call.ticket), col(Call.sent_at)).where(
    among(Call.ticket), col(Call.state) == "sent"
)
_UPDATE = sa.update(table(Call)).where(col(Call.ticket) == sa.bindparam("key"))


def settle(session: Session, settlements: list[Settlement]) -> list[None]:
    """A call that is no longer `sent` was written off by the worker that took over, or went with its match."""
    tickets = [settlement.ticket for settlement in settlements]
    unsettled = session.connection().execute(_UNSETTLED, {"ids": [ticket.id for ticket in tickets]})
    sent_at = dict(unsettled.all())
    ledgers = by_id(session, Ledger, [ticket.ledger_id for ticket in tickets])
    providers = by_id(session, Provider, [ticket.request.provider for ticket in tickets])
    rows = []
    for settlement in settlements:
        ticket, outcome = settlement.ticket, settlement.outcome
        if ticket.id not in sent_at:
            continue
        if outcome is None:
            remove(session, Call, Call.ticket == ticket.id)
            continue
        ledger, provider = ledgers[ticket.ledger_id], providers[ticket.request.provider]
        limit, ending = settlement.settings.concurrency_of(provider.name), _ending(outcome)
        rows.append({"key": ticket.id, "latency_ms": round(settlement.latency_ms, 1), **vars(ending)})
        charge(ledger, ending, ticket.request.worst_case_usd)
        if isinstance(outcome, Answered):
            if ticket.model not in ledger.proven:
                ledger.proven = [*ledger.proven, ticket.model]
            _speed_up(provider, limit)
        elif outcome.kind == "rate_limit":
            _ease_off(provider, limit, now(session), outcome.retry_after)
        # If it was resumed since this call went out, the cause may be mended.
        elif sent_at[ticket.id] >= ledger.opened_at:
            _stop_if_hopeless(session, ticket, ledger, provider, outcome)
    if rows:
        session.connection().execute(_UPDATE, rows)
    return [None] * len(settlements)


def _ending(outcome: Answered | ProviderError) -> Ending:
    if isinstance(outcome, ProviderError):
        return Ending("unconfirmed" if outcome.maybe_billed else "failed", error=_reason(outcome))
    reply = outcome.reply
    return Ending(
        "answered", reply.input_tokens, reply.output_tokens, outcome.cost_usd, reply, outcome.reading
    )


def _reason(error: ProviderError) -> Reason:
    return Reason(code=error.code, message=error.message)


def _stop_if_hopeless(
    session: Session, ticket: Ticket, ledger: Ledger, provider: Provider, error: ProviderError
) -> None:
    """An error that no retry can mend stops play in this transaction, before the gate lets another call out."""
    reason = _reason(error)
    if error.kind == "account":
        provider.refusal, provider.refused_at, provider.refused_home = reason, now(session), ledger.home
        halt(session, ticket.job, Halt("paused", reason, spreads=True))
    elif error.kind in ("model", "request"):
        # Once a model has answered, a rejected request is that one match's trouble.
        spreads = error.kind == "model" or ticket.model not in ledger.proven
        halt(session, ticket.job, Halt("failed", reason, spreads=spreads))


def _ease_off(provider: Provider, limit: int, time: float, retry_after: float | None) -> None:
    provider.quiet_until = max(provider.quiet_until, time + (retry_after or 0))
    if time - provider.eased_at > 1:  # a burst of refusals is one signal
        provider.allowance, provider.eased_at = max(1, min(provider.allowance or limit, limit) / 2), time


def _speed_up(provider: Provider, limit: int) -> None:
    if provider.allowance is not None:
        provider.allowance = provider.allowance + 0.25 if provider.allowance < limit else None
