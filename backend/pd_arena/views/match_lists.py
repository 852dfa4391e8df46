"""Pages of matches, found without reading all that a tournament stored."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.db.rows import count
from pd_arena.db.tables.games import (
    HIDDEN_IDS,
    IMPORTED,
    NOT_SECRET,
    UNFINISHED,
    CellRow,
    MatchRow,
    not_hidden,
)
from pd_arena.schema import Page, Public, Status
from pd_arena.views.agents import took_part
from pd_arena.views.matches import MatchPublic, show_matches


class MatchFilter(Public):
    agent: str | None = None
    statuses: list[Status] = []
    experiment: int | None = None
    cells: list[int] = []
    fork_of: int | None = None
    single: bool | None = None
    imported: bool | None = None
    for_spectator: bool = False

    @property
    def takes_completed(self) -> bool:
        return not self.statuses or "completed" in self.statuses


class _Chosen(MatchFilter):
    some_hidden: bool  # seldom, and otherwise a list of all matches need not look at their cells


def list_matches(session: Session, only: MatchFilter, limit: int, offset: int) -> Page[MatchPublic]:
    """A page of matches, newest first, which within an experiment means the latest replicate."""
    only = _Chosen(**dict(only), some_hidden=session.scalars(HIDDEN_IDS).first() is not None)
    page = col(MatchRow.id).in_(
        _ids_in_order(only, offset + limit).limit(limit).offset(offset).correlate(None)
    )
    matches = session.exec(
        select(MatchRow).where(page).order_by(*_newest_first(only, col(MatchRow.id)))
    ).all()
    return Page[MatchPublic](items=show_matches(session, matches), total=_total(session, only))


def _of_cells(only: _Chosen) -> list[Any]:
    conditions: list[Any] = [NOT_SECRET] * only.for_spectator
    if only.some_hidden:
        conditions.append(not_hidden(CellRow.experiment_id))
    if only.agent is not None and only.experiment is None and not only.cells:
        conditions.append(took_part(only.agent))
    elif only.agent is not None:  # within an experiment a slug means one player, whoever has it now
        conditions.append(sa.or_(col(CellRow.agent_a) == only.agent, col(CellRow.agent_b) == only.agent))
    if only.experiment is not None:
        conditions.append(CellRow.experiment_id == only.experiment)
    if only.fork_of is not None:
        conditions.append(CellRow.fork_of == only.fork_of)
    if only.cells:
        conditions.append(col(CellRow.id).in_(only.cells))
    if only.single is not None:
        alone = col(CellRow.experiment_id).is_(None)
        conditions.append(alone if only.single else ~alone)
    if only.imported is not None:
        imported = col(CellRow.origin).is_not_distinct_from(IMPORTED)
        conditions.append(imported if only.imported else ~imported)
    return conditions


def _of_status(only: _Chosen) -> list[Any]:
    return [col(MatchRow.status).in_(only.statuses)] if only.statuses else []


def _of_matches(only: _Chosen) -> list[Any]:
    cells = _of_cells(only)
    in_cells = [col(MatchRow.cell_id).in_(select(CellRow.id).where(*cells))] if cells else []
    # Always so for a single match. Without it, Postgres expects an experiment's share and reads every row.
    first = [MatchRow.replicate == 1] if only.single else []
    return [*in_cells, *first, *_of_status(only)]


def _newest_first(only: _Chosen, match_id: Any) -> list[Any]:
    return [match_id.desc()] if only.experiment is None else [col(MatchRow.replicate).desc(), match_id.desc()]


def _ids_in_order(only: _Chosen, needed: int) -> sa.Select[Any]:
    """At least the first `needed`, by a way that does not read a million matches."""
    ids = select(MatchRow.id)
    if only.single or not only.takes_completed:
        # These are few. The sum keeps the planner on their index, and from walking every row by id.
        ids = ids.where(*_of_matches(only)).order_by(*_newest_first(only, col(MatchRow.id) + 0))
        return ids if only.takes_completed else ids.where(UNFINISHED)
    ids = ids.order_by(*_newest_first(only, col(MatchRow.id)))
    if only.experiment is None:
        return ids.where(*_of_matches(only))
    # Only each cell's last replicates can be among them, and the index finds those.
    late = col(MatchRow.replicate) > sa.cast(CellRow.completed, sa.BigInteger) - sa.literal(
        needed, sa.BigInteger
    )
    return ids.join(CellRow).where(*_of_cells(only), *_of_status(only), late)


def _total(session: Session, only: _Chosen) -> int:
    """Nearly all rows are completed, and the cells count those, so only the few others are counted here."""
    total = count(session, MatchRow, *_of_matches(only), UNFINISHED)
    if only.takes_completed:
        total += int(session.exec(select(sa.func.sum(CellRow.completed)).where(*_of_cells(only))).one() or 0)
    return total
