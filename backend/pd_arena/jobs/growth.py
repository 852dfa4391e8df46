"""Giving more replicates to the cells that have ended a batch and are not yet precise enough.

It runs under the write lock. So each cell keeps running sums, and only the matches that they lack are read.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.db.tables.games import UNFINISHED, CellRow, MatchRow, TurnRow, as_analysed
from pd_arena.experiments.design import Design
from pd_arena.experiments.precision import Precision, Sums, in_pairings, measure, next_sizes
from pd_arena.experiments.results.cells import Matches, SeatTurn, factor_key
from pd_arena.game.grid import Grid
from pd_arena.schema import ENDED

_HAS_OPEN_MATCH = sa.exists().where(
    col(MatchRow.cell_id) == CellRow.id, UNFINISHED, col(MatchRow.status).not_in(ENDED)
)
_BATCH_ENDED = sa.and_(
    col(CellRow.dealt) == CellRow.replicates,
    sa.or_(col(CellRow.completed) == CellRow.replicates, sa.and_(col(CellRow.live), ~_HAS_OPEN_MATCH)),
)


def grow_cells(session: Session, experiment_id: int, design: Design, precision: Precision) -> None:
    """Judge each pairing whose matches have all ended since it was last judged."""
    is_new = col(CellRow.judged).is_distinct_from(CellRow.completed)
    due = select(CellRow).where(CellRow.experiment_id == experiment_id, is_new, _BATCH_ENDED)
    rows = _fresh(session, due)
    if not rows:
        return
    studied = design.studied
    others = (
        _other_seatings(session, experiment_id, rows.values(), studied) if design.has_both_seatings else {}
    )
    if missing := others.keys() - rows.keys():
        rows |= _fresh(session, select(CellRow).where(col(CellRow.id).in_(missing)))
    for pairing in in_pairings(map(as_analysed, rows.values())):
        members, grown = [rows[cell.id] for cell in pairing], {}
        if all(others.get(row.id, True) for row in members):  # else the one that ends last brings it up again
            sums = {row.id: _caught_up(session, row, precision.metric) for row in members}
            grown = next_sizes(precision, pairing, {row.id: row.replicates for row in members}, sums, studied)
        for row in members:
            row.replicates = grown.get(row.id, row.replicates)
            row.judged = row.completed if row.id not in grown and others.get(row.id, True) else None


def add_sums(session: Session, more: Mapping[int, Sums]) -> None:
    """Add the sums of newly completed matches to their cells' own."""
    rows = []
    for cell_id, old in session.exec(
        select(col(CellRow.id), col(CellRow.sums)).where(col(CellRow.id).in_(list(more)))
    ):
        new = more[cell_id]
        rows.append({"id": cell_id, "sums": old + new if old and old.metric == new.metric else new})
    session.execute(sa.update(CellRow), rows)


def _fresh(session: Session, query: SelectOfScalar[CellRow]) -> dict[int, CellRow]:
    """Matches are counted in plain SQL, so a row that this session has already loaded may be behind."""
    return {row.id: row for row in session.exec(query.execution_options(populate_existing=True))}


def _other_seatings(
    session: Session, experiment_id: int, rows: Collection[CellRow], studied: Collection[str]
) -> dict[int, bool]:
    """The cells whose results are pooled with those of `rows`, and for each whether its batch has ended."""
    pooled = [row for row in rows if row.agent_b in studied and row.game.symmetric]
    wanted = {(row.agent_b, row.agent_a, factor_key(row.factors)) for row in pooled}
    columns: list[Any] = [CellRow.id, CellRow.agent_a, CellRow.agent_b, CellRow.factors, _BATCH_ENDED]
    query = sa.select(*columns).where(
        col(CellRow.experiment_id) == experiment_id,
        col(CellRow.agent_a).in_({row.agent_b for row in pooled}),
        col(CellRow.agent_b).in_({row.agent_a for row in pooled}),
    )
    return {
        cell_id: bool(ended)
        for cell_id, a, b, factors, ended in session.connection().execute(query)
        if (a, b, factor_key(factors)) in wanted
    }


def _caught_up(session: Session, row: CellRow, metric: str) -> Sums:
    """The sums of all a cell's completed matches."""
    sums = row.sums if row.sums and row.sums.metric == metric else Sums(metric)
    if sums.matches < row.completed:
        sums += _measured(session, row, metric, after=sums.through)
    if sums.matches < row.completed:  # an earlier match has completed on a second try
        sums = _measured(session, row, metric, after=0)
    row.sums = sums
    return sums


def _measured(session: Session, row: CellRow, metric: str, after: int) -> Sums:
    chosen = (MatchRow.cell_id == row.id, MatchRow.replicate > after, MatchRow.status == "completed")
    found = session.exec(
        select(MatchRow.id, MatchRow.replicate, MatchRow.moves, MatchRow.rounds_played).where(*chosen)
    ).all()
    if not found:
        return Sums(metric)
    ids, replicates, moves, lengths = zip(*found, strict=True)
    turns = _turns(session, select(MatchRow.id).where(*chosen)) if BY_NAME[metric].group == "talk" else ()
    return measure(
        metric, as_analysed(row), Matches(Grid.unpack(moves, lengths), ids, replicates, turns=turns)
    )


def _turns(session: Session, match_ids: SelectOfScalar[int]) -> Sequence[SeatTurn]:
    columns: list[Any] = [TurnRow.match_id, TurnRow.round, TurnRow.seat, TurnRow.facts]
    query = sa.select(*columns).where(col(TurnRow.match_id).in_(match_ids))
    return [SeatTurn._make(each) for each in session.connection().execute(query)]
