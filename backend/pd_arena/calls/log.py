"""The call log: recording how each call ended, and finding the replies that are already paid for."""

from collections.abc import Collection, Sequence

from sqlmodel import Session, col, select

from pd_arena.calls.accounts import Accounts
from pd_arena.calls.budgets import Ending, charge
from pd_arena.calls.failures import Failure, lost_state
from pd_arena.calls.records import EndedCall, QueuedCall
from pd_arena.db.rows import get, remove, update_later
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger, ProviderRow
from pd_arena.db.tables.work import Job
from pd_arena.game.moves import Seat
from pd_arena.jobs.status import stop_owner
from pd_arena.llm.conversation import Answer, CallKey
from pd_arena.llm.truncation import PromptSize, prompt_size
from pd_arena.schema import Reason


def log_endings(accounts: Accounts, endings: Sequence[EndedCall]) -> None:
    """Record how calls ended, charge them, and do what their failures call for.

    A call that is no longer `sent` was written off by the worker that took over, or went with its match.
    """
    rows = []
    for ended in endings:
        call = ended.call
        if (sent_at := accounts.sent_at.get(call.id)) is None:
            continue
        accounts.count(call, -1)
        if not (ended.reply or ended.failure):
            remove(accounts.session, Call, Call.ticket == call.id)
            continue
        ledger, provider = accounts.ledgers[call.ledger_id], accounts.providers[call.request.provider]
        rows.append(ended.row)
        charge(ledger, ended.ending, call.request.worst_case_usd)
        if ended.reply:
            if call.model not in ledger.proven:
                ledger.proven = [*ledger.proven, call.model]
            if provider.refusal and sent_at > provider.refused_at:
                provider.refusal = None
            _speed_up(provider, ended.concurrency)
        if ended.failure and ended.failure.quiet_seconds is not None:
            _ease_off(provider, ended.concurrency, accounts.now, ended.failure.quiet_seconds)
        # If play was resumed since this call went out, the cause may be gone.
        if ended.failure and sent_at >= ledger.opened_at:
            _stop(accounts, call, ledger, provider, ended.failure)
    update_later(accounts.session, Call, rows)


def _stop(
    accounts: Accounts, call: QueuedCall, ledger: Ledger, provider: ProviderRow, failure: Failure
) -> None:
    """Play stops in this transaction, before the limits let another call out."""
    if failure.refuses_account:
        provider.refusal, provider.refused_at, provider.refused_home = (
            failure.reason,
            accounts.now,
            ledger.home,
        )
    if stop := (call.model not in ledger.proven and failure.stop_if_first) or failure.stop:
        stop_owner(accounts.session, call.job, stop)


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


def with_calls(session: Session, kind: str, owner_ids: Collection[int]) -> set[int]:
    """Those of these owners that have any call in the log."""
    query = select(Call.owner_id).where(Call.owner_kind == kind, col(Call.owner_id).in_(owner_ids))
    return set(session.exec(query.distinct())) if owner_ids else set()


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
