"""The call log: recording how each call ended, and finding the replies that are already paid for."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.calls.budgets import Ending, charge
from pd_arena.calls.failures import Failure, lost_state
from pd_arena.calls.limits import QueuedCall
from pd_arena.db.engine import now
from pd_arena.db.rows import among, by_id, get, remove, table
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger, ProviderRow
from pd_arena.db.tables.work import Job
from pd_arena.game.moves import Seat
from pd_arena.jobs.status import stop_owner
from pd_arena.llm.conversation import Answer, CallKey, Reading, Reply
from pd_arena.llm.truncation import PromptSize, prompt_size
from pd_arena.schema import Reason

_STILL_SENT = sa.select(col(Call.ticket), col(Call.sent_at)).where(
    among(Call.ticket), col(Call.state) == "sent"
)
_UPDATE = sa.update(table(Call)).where(col(Call.ticket) == sa.bindparam("key"))


@dataclass(frozen=True, slots=True)
class EndedCall:
    """How a call ended. With neither a reply nor a failure, it was allowed and then not sent."""

    call: QueuedCall
    seconds: float = 0
    concurrency: int = 1  # its provider's limit, by this worker's settings
    failure: Failure | None = None
    reply: Reply | None = None
    reading: Reading | None = None
    cost_usd: float | None = None

    @property
    def columns(self) -> Ending:
        state = self.failure.state if self.failure else "answered"
        error = self.failure.reason if self.failure else None
        tokens = (self.reply.input_tokens, self.reply.output_tokens) if self.reply else (None, None)
        return Ending(state, *tokens, self.cost_usd, self.reply, self.reading, error)


def log_endings(session: Session, endings: list[EndedCall]) -> list[None]:
    """Record how calls ended, charge them, and do what their failures call for.

    A call that is no longer `sent` was written off by the worker that took over, or went with its match.
    """
    calls = [ended.call for ended in endings]
    sent_at = dict(session.connection().execute(_STILL_SENT, {"ids": [call.id for call in calls]}).all())
    ledgers = by_id(session, Ledger, [call.ledger_id for call in calls])
    providers = by_id(session, ProviderRow, [call.request.provider for call in calls])
    rows = []
    for call, ended in zip(calls, endings, strict=True):
        if call.id not in sent_at:
            continue
        if not (ended.reply or ended.failure):
            remove(session, Call, Call.ticket == call.id)
            continue
        ledger, provider, columns = ledgers[call.ledger_id], providers[call.request.provider], ended.columns
        rows.append({"key": call.id, "latency_ms": round(1000 * ended.seconds, 1), **vars(columns)})
        charge(ledger, columns, call.request.worst_case_usd)
        if ended.reply:
            if call.model not in ledger.proven:
                ledger.proven = [*ledger.proven, call.model]
            if provider.refusal and sent_at[call.id] > provider.refused_at:
                provider.refusal = None
            _speed_up(provider, ended.concurrency)
        if ended.failure and ended.failure.quiet_seconds is not None:
            _ease_off(provider, ended.concurrency, now(session), ended.failure.quiet_seconds)
        # If play was resumed since this call went out, the cause may be gone.
        if ended.failure and sent_at[call.id] >= ledger.opened_at:
            _stop(session, call, ledger, provider, ended.failure)
    if rows:
        session.connection().execute(_UPDATE, rows)
    return [None] * len(endings)


def _stop(
    session: Session, call: QueuedCall, ledger: Ledger, provider: ProviderRow, failure: Failure
) -> None:
    """Play stops in this transaction, before the limits let another call out."""
    if failure.refuses_account:
        provider.refusal, provider.refused_at, provider.refused_home = (
            failure.reason,
            now(session),
            ledger.home,
        )
    if stop := (call.model not in ledger.proven and failure.stop_if_first) or failure.stop:
        stop_owner(session, call.job, stop)


def _ease_off(provider: ProviderRow, limit: int, time: float, quiet_seconds: float) -> None:
    provider.quiet_until = max(provider.quiet_until, time + quiet_seconds)
    if time - provider.eased_at > 1:  # a burst of refusals is one signal
        provider.allowance, provider.eased_at = max(1, min(provider.allowance or limit, limit) / 2), time


def _speed_up(provider: ProviderRow, limit: int) -> None:
    if provider.allowance is not None:
        provider.allowance = provider.allowance + 0.25 if provider.allowance < limit else None


def write_off_calls(session: Session, kind: str, owner_id: int) -> None:
    """Mark an owner's calls in flight as lost. The worker that sent them is gone, and nobody will see their replies."""
    query = select(Call).where(IN_FLIGHT, Call.owner_kind == kind, Call.owner_id == owner_id)
    for call in session.exec(query).all():
        call.state = lost_state(call.reserved_usd)
        call.error = Reason(
            code="lost", message="The process that sent this call ended before its reply came."
        )
        charge(get(session, Ledger, call.ledger_id), Ending(call.state), call.reserved_usd)


def recorded_answers(session: Session, kind: str, owner_id: int, after: int = 0) -> dict[CallKey, Answer]:
    """The replies after a round that are already paid for, so that a resumed job does not ask again."""
    calls = session.exec(
        select(Call).where(Call.owner_kind == kind, Call.owner_id == owner_id, Call.round > after)
    )
    return {
        CallKey._make((call.round, call.seat, call.phase, call.step, call.attempt)): Answer(
            call.reply, call.reading, tuple(call.refused_parameters), replayed=True
        )
        for call in calls
        if call.reply and call.reading and not call.error
    }


def longest_prompt(session: Session, job: Job, seat: Seat) -> PromptSize | None:
    """The longest of a seat's prompts that its model has read whole."""
    query = select(Call).where(Call.owner_kind == job.kind, Call.owner_id == job.owner_id, Call.seat == seat)
    query = query.where(col(Call.input_tokens).is_not(None), col(Call.error).is_(None))
    call = session.exec(query.order_by(col(Call.input_tokens).desc(), col(Call.id)).limit(1)).first()
    return prompt_size(call.sent_request, call.reply) if call and call.reply else None
