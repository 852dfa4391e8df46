"""The ledgers, provider rows and calls in flight that one transaction reads once and then keeps up to date."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, cast

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, col

from pd_arena.calls.budgets import InFlight, budget_used
from pd_arena.calls.records import QueuedCall
from pd_arena.db.engine import now
from pd_arena.db.pipeline import Fetched, Query, fetch, need_lock, require
from pd_arena.db.rows import add, among, ids_by, stored, table, update_later
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger, ProviderRow

_BY_MODEL = (col(Call.ledger_id), col(Call.provider), col(Call.model))
_IN_FLIGHT = (
    sa.select(*_BY_MODEL, sa.func.count(), sa.func.sum(Call.reserved_usd))
    .where(IN_FLIGHT)
    .group_by(*_BY_MODEL)
)
# What other workers' calls may add to while a pass is on its way. The rest of a ledger must stay as it was read.
_TOTALS = (
    *("calls", "failed_calls", "unconfirmed_calls", "unpriced_calls"),
    *("input_tokens", "output_tokens", "cost_usd", "unconfirmed_usd"),
)
_TERMS = [column for column in table(Ledger).columns if column.name not in _TOTALS]
_LEDGER_TERMS = sa.select(*_TERMS).where(among(Ledger.id))
_LEDGERS = sa.select(table(Ledger)).where(among(Ledger.id))
_PROVIDERS = sa.select(table(ProviderRow)).where(among(ProviderRow.name))
_LOGGED = ids_by(Call.ticket, Call.state, Call.sent_at)

# Each says that so many more calls, or dollars, still fit beside all that other workers have committed.
_PROVIDER_HAS_ROOM = f"SELECT count(*) + ? <= ? FROM call WHERE {IN_FLIGHT} AND provider = ?"
_FITS_BUDGET = f"""
    SELECT coalesce(calls + unconfirmed_calls + sent + ? <= budget_calls, true)
        AND coalesce(cost_usd + unconfirmed_usd + reserved + sent * overrun_usd + ? <= budget_usd, true)
    FROM ledger, LATERAL (
        SELECT count(*) AS sent, coalesce(sum(reserved_usd), 0) AS reserved
        FROM call WHERE {IN_FLIGHT} AND ledger_id = ledger.id
    ) AS in_flight
    WHERE id = ?"""


def account_queries(calls: Sequence[QueuedCall]) -> list[Query]:
    """All that `Accounts` reads for these calls, so that it can be fetched in one round trip."""
    ledger_ids = tuple({call.ledger_id for call in calls})
    return [
        Query(_LEDGER_TERMS, ledger_ids),
        Query(_LEDGERS, ledger_ids, may_change=True),
        Query(_PROVIDERS, tuple({call.request.provider for call in calls})),
        Query(_LOGGED, tuple(call.id for call in calls)),
        Query(_IN_FLIGHT, may_change=True),
    ]


class Accounts:
    """What some calls count against. Change its ledgers and providers in place, then `save`."""

    def __init__(self, session: Session, calls: Sequence[QueuedCall]) -> None:
        self.session, self.now = session, now(session)
        ledgers, providers, logged, in_flight = fetch(session, account_queries(calls)[1:])
        self.ledgers = cast(dict[int, Ledger], _by_key(Ledger, ledgers))
        self.providers = cast(dict[str, ProviderRow], _by_key(ProviderRow, providers))
        for name in {call.request.provider for call in calls} - self.providers.keys():
            self.providers[name] = _plain({"name": name} | add(session, ProviderRow(name=name)).model_dump())
        self.logged = {ticket for tickets, *_ in logged for ticket in tickets.split()}
        self.sent_at: dict[str, float] = {
            ticket: time for tickets, state, time in logged if state == "sent" for ticket in tickets.split()
        }
        self.by_provider: Counter[str] = Counter()
        self._flights: defaultdict[int, dict[tuple[str, str], InFlight]] = defaultdict(dict)
        for ledger_id, *flights in in_flight:
            self._add(ledger_id, InFlight._make(flights))
        self.were_in_flight = set(self._flights)  # the ledgers that had calls out when the transaction began
        self._old_ledgers = {key: dict(vars(each)) for key, each in self.ledgers.items()}
        self._old_providers = {key: dict(vars(each)) for key, each in self.providers.items()}
        self._old_use = {key: budget_used(each, self.in_flight(key)) for key, each in self.ledgers.items()}
        self._old_by_provider = self.by_provider.copy()

    def in_flight(self, ledger_id: int) -> list[InFlight]:
        return [each for each in self._flights[ledger_id].values() if each.calls]

    def count(self, call: QueuedCall, calls: int) -> None:
        """Note that a call goes out (1) or has ended (-1)."""
        request = call.request
        reserved = calls * (request.worst_case_usd or 0)
        self._add(call.ledger_id, InFlight(request.provider, request.model, calls, reserved))

    def _add(self, ledger_id: int, more: InFlight) -> None:
        self.by_provider[more.provider] += more.calls
        flights, model = self._flights[ledger_id], (more.provider, more.model)
        if old := flights.get(model):
            reserved = (old.reserved_usd or 0) + (more.reserved_usd or 0)
            more = InFlight(*model, old.calls + more.calls, reserved if old.calls + more.calls else 0)
        flights[model] = more

    def require_room(self, limits: Mapping[str, int], ledger_ids: Iterable[int]) -> None:
        """Commit only if the calls that go out still fit, by provider within `limits`, and in these budgets."""
        for name, limit in limits.items():
            more = self.by_provider[name] - self._old_by_provider[name]
            require(self.session, _PROVIDER_HAS_ROOM, (more, limit, name))
        for key in ledger_ids:
            ledger, (old_calls, old_usd) = self.ledgers[key], self._old_use[key]
            if ledger.budget_calls is not None or ledger.budget_usd is not None:
                if ledger.overrun_usd != self._old_ledgers[key]["overrun_usd"]:
                    need_lock(self.session)  # it counts for every worker's calls in flight
                calls, usd = budget_used(ledger, self.in_flight(key))
                require(self.session, _FITS_BUDGET, (calls - old_calls, usd - old_usd, key))

    def save(self) -> None:
        added, terms = [], []
        for key, old in self._old_ledgers.items():
            new = vars(self.ledgers[key])
            if any(new[name] != old[name] for name in _TOTALS):
                added.append({"id": key} | {name: new[name] - old[name] for name in _TOTALS})
            if any(new[column.name] != old[column.name] for column in _TERMS):
                terms.append(stored(Ledger, {column.name: new[column.name] for column in _TERMS}))
        update_later(self.session, Ledger, added, add=True)
        update_later(self.session, Ledger, terms)
        changed = [
            new for key, old in self._old_providers.items() if (new := vars(self.providers[key])) != old
        ]
        update_later(self.session, ProviderRow, [stored(ProviderRow, values) for values in changed])


def _by_key(model: type[SQLModel], rows: Fetched) -> dict[Any, Any]:
    names = table(model).columns.keys()
    return {row[0]: _plain(dict(zip(names, row, strict=True))) for row in rows}


def _plain(columns: dict[str, Any]) -> Any:
    """An object with a row's columns. The row's own class is slow to set, and every call sets several."""
    return SimpleNamespace(**columns)
