"""Recording how a call ended, and what that teaches about its provider and model."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.failures import ProviderError
from pd_arena.settings import Settings
from pd_arena.store.admission import Ticket
from pd_arena.store.engine import now
from pd_arena.store.halting import Halt, halt
from pd_arena.store.ledgers import charge
from pd_arena.store.rows import by_id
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


def settle(session: Session, settlements: list[Settlement]) -> list[None]:
    tickets = [settlement.ticket for settlement in settlements]
    query = select(Call).where(col(Call.ticket).in_([ticket.id for ticket in tickets]))
    calls = {call.ticket: call for call in session.exec(query)}
    ledgers = by_id(session, Ledger, [ticket.ledger_id for ticket in tickets])
    providers = by_id(session, Provider, [ticket.request.provider for ticket in tickets])
    for settlement in settlements:
        call, outcome = calls.get(settlement.ticket.id), settlement.outcome
        if call is None or call.state != "sent":
            continue  # written off when another worker took over, or deleted with its match
        if outcome is None:
            session.delete(call)
            continue
        ledger, provider = ledgers[call.ledger_id], providers[call.provider]
        limit = settlement.settings.concurrency_of(provider.name)
        call.latency_ms = round(settlement.latency_ms, 1)
        if isinstance(outcome, Answered):
            _answered(call, ledger, outcome)
            _speed_up(provider, limit)
        else:
            _failed(session, settlement.ticket, call, ledger, provider, outcome)
            if outcome.kind == "rate_limit":
                _ease_off(provider, limit, now(session), outcome.retry_after)
        charge(ledger, call)
    return [None] * len(settlements)


def _answered(call: Call, ledger: Ledger, answered: Answered) -> None:
    call.state, call.reply, call.reading = "answered", answered.reply, answered.reading
    call.input_tokens, call.output_tokens = answered.reply.input_tokens, answered.reply.output_tokens
    call.cost_usd = answered.cost_usd
    if (model := f"{call.provider}/{call.model}") not in ledger.proven:
        ledger.proven = [*ledger.proven, model]


def _failed(
    session: Session, ticket: Ticket, call: Call, ledger: Ledger, provider: Provider, error: ProviderError
) -> None:
    """An error that no retry can mend stops play in this transaction, before the gate lets another call out."""
    call.state = "unconfirmed" if error.maybe_billed else "failed"
    call.error = reason = Reason(code=error.code, message=error.message)
    if call.sent_at < ledger.opened_at:
        return  # resumed since, perhaps with the cause mended
    if error.kind == "account":
        provider.refusal, provider.refused_at, provider.refused_home = reason, now(session), ledger.home
        halt(session, ticket.job, Halt("paused", reason, spreads=True))
    elif error.kind in ("model", "request"):
        # Once a model has answered, a rejected request is that one match's trouble.
        spreads = error.kind == "model" or f"{call.provider}/{call.model}" not in ledger.proven
        halt(session, ticket.job, Halt("failed", reason, spreads=spreads))


def _ease_off(provider: Provider, limit: int, time: float, retry_after: float | None) -> None:
    provider.quiet_until = max(provider.quiet_until, time + (retry_after or 0))
    if time - provider.eased_at > 1:  # a burst of refusals is one signal
        provider.allowance, provider.eased_at = max(1, min(provider.allowance or limit, limit) / 2), time


def _speed_up(provider: Provider, limit: int) -> None:
    if provider.allowance is not None:
        provider.allowance = provider.allowance + 0.25 if provider.allowance < limit else None
