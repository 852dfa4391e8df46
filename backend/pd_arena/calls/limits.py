"""Whether a call may be sent now: by the fence, its budget and its provider's limits."""

from collections.abc import Sequence
from typing import Any, Literal

from pd_arena.calls.accounts import Accounts
from pd_arena.calls.budgets import InFlight, over_budget
from pd_arena.calls.failures import pause_all
from pd_arena.calls.records import QueuedCall
from pd_arena.db.pipeline import need_lock
from pd_arena.db.rows import insert_later
from pd_arena.db.tables.calls import Call, Ledger, ProviderRow
from pd_arena.jobs.status import check_fence, stop_owner
from pd_arena.schema import Reason
from pd_arena.settings import Settings

Verdict = Literal["go", "wait", "stop"]

# Waiting calls are looked at in passes, so a pass may use the turns that fell due since the one before.
RATE_SLACK_SECONDS = 0.1
URGENT_HOLD_SECONDS = 0.3


def check_limits(accounts: Accounts, calls: Sequence[QueuedCall], settings: Settings) -> list[Verdict]:
    """Check calls in order against the fence, their budget and their provider. Log those that may go as `sent`."""
    if not calls:
        return []
    limits = _Limits(accounts, calls, settings)
    verdicts = [limits.check(call) for call in calls]
    by_provider = {row["provider"]: limits.most_in_flight(row["provider"]) for row in limits.allowed}
    accounts.require_room(by_provider, {row["ledger_id"] for row in limits.allowed})
    insert_later(accounts.session, Call, limits.allowed)
    return verdicts


class _Limits:
    def __init__(self, accounts: Accounts, calls: Sequence[QueuedCall], settings: Settings) -> None:
        self.accounts, self.settings, self.now = accounts, settings, accounts.now
        self.going_on = check_fence(accounts.session, [call.job for call in calls])
        self.stopped: set[int] = set()
        self.allowed: list[dict[str, Any]] = []

    def check(self, call: QueuedCall) -> Verdict:
        accounts = self.accounts
        if call.id in accounts.logged:
            # An earlier try was committed, and only its answer was lost. A takeover may have written it off since.
            return "go" if call.id in accounts.sent_at else "stop"
        if not self.going_on.get(call.job.id) or call.ledger_id in self.stopped:
            return "stop"
        ledger, provider = accounts.ledgers[call.ledger_id], accounts.providers[call.request.provider]
        flights = accounts.in_flight(ledger.id)
        if (
            provider.refusal
            and provider.refused_at > ledger.opened_at
            and provider.refused_home == ledger.home
        ):
            return self._pause(call, provider.refusal)
        if shortfall := over_budget(ledger, flights, call.request):
            # Replies that this transaction stores are to become rounds before anyone is told of a pause.
            return "wait" if flights or ledger.id in accounts.were_in_flight else self._pause(call, shortfall)
        if _awaits_first_answer(call, ledger, flights) or not self._has_room(call, provider):
            return "wait"
        if call.model not in ledger.proven:
            need_lock(accounts.session)  # or two workers could each send the one first call
        self._send(call, provider)
        return "go"

    def most_in_flight(self, name: str) -> int:
        return min(self.settings.concurrency_of(name), int(self.accounts.providers[name].allowance or 10**9))

    def _pause(self, call: QueuedCall, reason: Reason) -> Verdict:
        stop_owner(self.accounts.session, call.job, pause_all(reason))
        self.stopped.add(call.ledger_id)
        return "stop"

    def _has_room(self, call: QueuedCall, provider: ProviderRow) -> bool:
        if not call.job.urgent and self.now < provider.urgent_until:
            return False
        limit = self.most_in_flight(provider.name)
        if self.accounts.by_provider[provider.name] < limit and self.now >= max(
            provider.quiet_until, provider.next_call_at
        ):
            return True
        if call.job.urgent:
            provider.urgent_until = self.now + URGENT_HOLD_SECONDS
        return False

    def _send(self, call: QueuedCall, provider: ProviderRow) -> None:
        if per_minute := self.settings.calls_per_minute_of(provider.name):
            # Spaced evenly, and a little wider than 60 / limit, so that no minute holds more than the limit.
            spacing = (60 + 2 * RATE_SLACK_SECONDS) / per_minute
            provider.next_call_at = max(provider.next_call_at, self.now - RATE_SLACK_SECONDS) + spacing
        if call.job.urgent:
            provider.urgent_until = 0
        self.accounts.count(call, 1)
        self.allowed.append(call.row | {"sent_at": self.now})


def _awaits_first_answer(call: QueuedCall, ledger: Ledger, flights: list[InFlight]) -> bool:
    """Until a model has answered once, it gets one call at a time: a bad key or name then costs one."""
    request = call.request
    if call.model in ledger.proven:
        return False
    if call.job.kind == "match" and call.job.urgent:
        return False  # a lone match has at most its two seats in flight, and they decide together
    return any((flight.provider, flight.model) == (request.provider, request.model) for flight in flights)
