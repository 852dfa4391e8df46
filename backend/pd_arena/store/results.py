"""Cells as analysis sees them, and the caches of their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.experiments.results import cells as analysed
from pd_arena.experiments.results.stored import Digest
from pd_arena.experiments.results.summary import SUMMARY_VERSION
from pd_arena.store.agents import get_agent
from pd_arena.store.experiments import cells_of
from pd_arena.store.parcels import Cursor, newest_match
from pd_arena.store.rows import by_id, get, remove, table
from pd_arena.store.tables.games import UNFINISHED, Cell, Experiment, Match
from pd_arena.store.tables.summaries import AnswerRow, SummaryRow

_EXPERIMENTS_SEARCHED = 50


@dataclass(frozen=True, slots=True)
class Backlog:
    """What is summarised of some cells, and where the rest is, up to the match `through`."""

    digests: dict[int, Digest]
    cursors: list[Cursor]
    through: int


@dataclass(frozen=True, slots=True)
class Lookup:
    stamp: str  # it changes whenever any result could
    body: str | None
    running: bool


def analysed_cells(session: Session, experiment_id: int) -> list[analysed.Cell]:
    get(session, Experiment, experiment_id)
    return [_analysed(cell) for cell in cells_of(session, experiment_id)]


def _analysed(cell: Cell) -> analysed.Cell:
    return analysed.Cell(cell.id, cell.a, cell.b, cell.game, cell.factors, planned=cell.replicates)


def curve_cells(session: Session, slug: str, most: int) -> list[tuple[Experiment, list[analysed.Cell]]]:
    """The latest experiments in which an agent of the roster met Random opponents of several α."""
    get_agent(session, slug)
    plays = sa.or_(col(Cell.agent_a) == slug, col(Cell.agent_b) == slug)
    latest = select(Experiment).where(
        col(Experiment.id).in_(select(Cell.experiment_id).where(plays, Cell.completed > 0)),
        col(Experiment.design).is_not(None),
    )
    found = []
    for experiment in session.exec(
        latest.order_by(col(Experiment.id).desc()).limit(_EXPERIMENTS_SEARCHED)
    ).all():
        rows = session.exec(select(Cell).where(Cell.experiment_id == experiment.id, plays))
        met = [(cell, (cell.b if cell.agent_a == slug else cell.a).alpha) for cell in rows]
        if len({alpha for _, alpha in met} - {None}) > 1:
            found.append((experiment, [_analysed(cell) for cell, alpha in met if alpha is not None]))
            if len(found) == most:
                break
    return found


def read_backlog(session: Session, cells: Sequence[analysed.Cell]) -> Backlog:
    ids, through = [cell.id for cell in cells], newest_match(session)
    completed = dict(session.exec(select(Cell.id, Cell.completed).where(col(Cell.id).in_(ids))).all())
    open_cells = set(
        session.exec(select(Match.cell_id).where(col(Match.cell_id).in_(ids), UNFINISHED).distinct())
    )
    rows = {
        key: row for key, row in by_id(session, SummaryRow, ids).items() if row.version == SUMMARY_VERSION
    }
    cursors = [
        Cursor(cell, through, row.through, row.pending) if row else Cursor(cell, through)
        for cell in cells
        for row in [rows.get(cell.id)]
        if cell.id in open_cells or completed.get(cell.id, 0) != (row.matches if row else 0)
    ]
    return Backlog({key: Digest(row.matches, row.summary) for key, row in rows.items()}, cursors, through)


def unsummarised(session: Session, experiment_id: int) -> int:
    """How many completed matches no summary covers."""
    behind = sa.func.sum(Cell.completed - sa.func.coalesce(SummaryRow.matches, 0))
    query = select(behind).select_from(Cell).outerjoin(SummaryRow).where(Cell.experiment_id == experiment_id)
    return int(session.exec(query).one() or 0)


def save_summaries(session: Session, digests: Mapping[int, Digest], through: int) -> None:
    present = session.exec(select(Cell.id).where(col(Cell.id).in_(list(digests)))).all()
    remove(session, SummaryRow, col(SummaryRow.cell_id).in_(present))
    rows = [
        {
            "cell_id": cell_id,
            "version": SUMMARY_VERSION,
            "matches": digests[cell_id].matches,
            "through": through,
            "pending": digests[cell_id].pending,
            "summary": digests[cell_id].completed,
        }
        for cell_id in present
    ]
    if rows:
        session.connection().execute(sa.insert(table(SummaryRow)).values(rows))


def look_up(session: Session, experiment_id: int, question: str) -> Lookup:
    running = get(session, Experiment, experiment_id).status == "running"
    own = Cell.experiment_id == experiment_id
    sizes = session.exec(select(sa.func.sum(Cell.replicates), sa.func.sum(Cell.completed)).where(own)).one()
    # Weighted by id, so that one match failing as another is resumed is still a change.
    others = select(Match.status, sa.func.sum(Match.id), sa.func.sum(Match.rounds_played)).join(Cell)
    states = session.exec(
        others.where(own, UNFINISHED).group_by(col(Match.status)).order_by(col(Match.status))
    )
    stamp = " ".join(
        map(str, [__version__, SUMMARY_VERSION, *sizes, *(part for row in states for part in row)])
    )
    body = select(AnswerRow.body).where(
        AnswerRow.experiment_id == experiment_id, AnswerRow.question == question, AnswerRow.stamp == stamp
    )
    return Lookup(stamp, session.exec(body).first(), running)


def save_answer(session: Session, experiment_id: int, question: str, stamp: str, body: str) -> None:
    if session.get(Experiment, experiment_id):
        remove(session, AnswerRow, AnswerRow.experiment_id == experiment_id, AnswerRow.question == question)
        session.add(AnswerRow(experiment_id=experiment_id, question=question, stamp=stamp, body=body))
