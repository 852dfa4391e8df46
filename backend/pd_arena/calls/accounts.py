"""The ledgers, provider rows and calls in flight that one transaction reads once and then keeps up to date."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, col

from pd_arena.calls.budgets import InFlight
from pd_arena.calls.records import QueuedCall
from pd_arena.db.bulk import stored, update_rows
from pd_arena.db.engine import now
from pd_arena.db.pipeline import Query, Rows, fetch
from pd_arena.db.rows import add, among, ids_by, table
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger, ProviderRow

_BY_MODEL = (col(Call.ledger_id), col(Call.provider), col(Call.model))
_IN_FLIGHT = (
    sa.select(*_BY_MODEL, sa.func.count(), sa.func.sum(Call.reserved_usd))
    .where(IN_FLIGHT)
    .group_by(*_BY_MODEL)
)
_LEDGERS = sa.select(table(Ledger)).where(among(Ledger.id))
_PROVIDERS = sa.select(table(ProviderRow)).where(among(ProviderRow.name))
_LOGGED = ids_by(Call.ticket, Call.state, Call.sent_at)


def account_queries(calls: Sequence[QueuedCall]) -> list[Query]:
    return [
        Query(_LEDGERS, tuple({call.ledger_id for call in calls})),
        Query(_PROVIDERS, tuple({call.request.provider for call in calls})),
        Query(_LOGGED, tuple(call.id for call in calls)),
        Query(_IN_FLIGHT),
    ]


class Accounts:
    """What some calls count against. Change its ledgers and providers in place, then `save`."""

    def __init__(self, session: Session, calls: Sequence[QueuedCall]) -> None:
        self.session, self.now = session, now(session)
        self._ledger_rows, providers, logged, in_flight = fetch(session, account_queries(calls))
        self._provider_rows = list(providers)
        for name in {call.request.provider for call in calls} - {row[0] for row in providers}:
            new = add(session, ProviderRow(name=name))
            self._provider_rows.append([getattr(new, column.name) for column in table(ProviderRow).columns])
        self.ledgers = cast(dict[int, Ledger], _by_key(Ledger, self._ledger_rows))
        self.providers = cast(dict[str, ProviderRow], _by_key(ProviderRow, self._provider_rows))
        self.logged = {ticket for tickets, *_ in logged for ticket in tickets.split()}
        self.sent_at: dict[str, float] = {
            ticket: time for tickets, state, time in logged if state == "sent" for ticket in tickets.split()
        }
        self.by_provider: Counter[str] = Counter()
        self._flights: defaultdict[int, dict[tuple[str, str], InFlight]] = defaultdict(dict)
        for ledger_id, *flights in in_flight:
            self._add(ledger_id, InFlight._make(flights))
        self.were_in_flight = set(self._flights)  # the ledgers that had calls out when the transaction began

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

    def save(self) -> None:
        _save_changed(self.session, Ledger, self._ledger_rows, self.ledgers)
        _save_changed(self.session, ProviderRow, self._provider_rows, self.providers)


def _by_key(model: type[SQLModel], rows: Rows) -> dict[Any, Any]:
    """Plain objects with a model's columns. The model itself is slow to set, and this runs under the lock."""
    names = table(model).columns.keys()
    return {row[0]: SimpleNamespace(**dict(zip(names, row, strict=True))) for row in rows}


def _save_changed(session: Session, model: type[SQLModel], rows: Rows, objects: dict[Any, Any]) -> None:
    changed = [vars(objects[row[0]]) for row in rows if list(vars(objects[row[0]]).values()) != list(row)]
    update_rows(session, model, [stored(model, values) for values in changed])
