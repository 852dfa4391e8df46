"""Reading many matches for analysis.

SQL joins their values into strings: SQLite's driver takes the GIL back after every row, which crawls beside
a busy event loop.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.analysis.differences import NO_SEED
from pd_arena.analysis.metrics import Metrics, as_rows
from pd_arena.analysis.runs import FEW_MATCHES
from pd_arena.analysis.talk import turn_metrics
from pd_arena.db.engine import is_sqlite
from pd_arena.db.rows import table
from pd_arena.db.tables.games import UNFINISHED, CellRow, MatchRow, TurnRow, not_hidden
from pd_arena.errors import NotFound
from pd_arena.experiments.results.cells import Cell
from pd_arena.experiments.results.match_pages import MatchPage, open_turns
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Seat
from pd_arena.game.players import Turn
from pd_arena.game.rules import Game

BATCH_ROUNDS = 2_000_000
BATCH_MATCHES = 20_000
BATCH_CELLS = 400

_SHOWN_CELL = sa.select(col(CellRow.id)).where(
    col(CellRow.id) == sa.bindparam("id"), not_hidden(CellRow.experiment_id)
)


@dataclass(frozen=True, slots=True)
class Cursor:
    """The matches of a cell with ids in (`since`, `until`] or in `also`, past a replicate."""

    cell: Cell
    until: int
    since: int = 0
    also: Sequence[int] = ()
    past: int = -1

    @property
    def plain(self) -> bool:
        """Whether it is the whole of a small cell that has no turns and no subjects."""
        cell = self.cell
        whole = (self.since, self.past) == (0, -1) and not self.also
        return (
            whole
            and 0 < cell.planned <= FEW_MATCHES
            and _by_rule(cell)
            and bool(cell.a.agent and cell.b.agent)
        )


@dataclass(frozen=True, slots=True)
class Batch:
    """As many pages of matches as are analysed at once, and where the next batch begins."""

    pages: list[MatchPage]
    rounds: int
    rest: Sequence[Cursor]


def newest_match(session: Session) -> int:
    """The highest id of any match."""
    return session.connection().execute(sa.select(sa.func.max(table(MatchRow).c.id))).scalar() or 0


def require_whole(session: Session, cells: Sequence[Cell]) -> None:
    """An analysis takes many reads. Each checks that no deletion of the cells' experiment has begun."""
    if cells and session.connection().scalar(_SHOWN_CELL, {"id": cells[0].id}) is None:
        raise NotFound("The experiment was deleted while it was being analysed.")


def read_batch(session: Session, cursors: Sequence[Cursor]) -> Batch:
    """Read a bounded number of matches from the first cursors."""
    require_whole(session, [cursor.cell for cursor in cursors[:1]])
    if plain := _first_plain(cursors):
        return Batch(*_read_plain(session, plain), cursors[len(plain) :])
    pages: list[MatchPage] = []
    rounds = 0
    for index, cursor in enumerate(cursors):
        if rounds >= BATCH_ROUNDS or index == BATCH_CELLS:
            return Batch(pages, rounds, cursors[index:])
        limit = min(BATCH_MATCHES, BATCH_ROUNDS // cursor.cell.game.likely_longest)
        if found := _read(session, cursor, limit):
            page, matches, played, last = found
            pages.append(page)
            rounds += played
            if matches == limit:
                return Batch(pages, rounds, [replace(cursor, past=last), *cursors[index + 1 :]])
    return Batch(pages, rounds, [])


def talk_of(
    session: Session, matches: Sequence[MatchRow], games: Sequence[Game]
) -> dict[tuple[int, Seat], Metrics]:
    """The metrics of chat and tools, by match and seat."""
    treated = {
        match.id: (match, game) for match, game in zip(matches, games, strict=True) if game.chat or game.tools
    }
    turns: defaultdict[tuple[int, Seat], list[tuple[int, int, Turn]]] = defaultdict(list)
    rows = session.connection().execute(_turns(list(treated))) if treated else ()
    for each in open_turns([tuple(row) for row in rows]):
        if each.round <= treated[each.match][0].rounds_played:
            turns[each.match, each.seat].append((0, each.round, each.turn))
    found = {}
    for (match_id, seat), own in turns.items():
        match, game = treated[match_id]
        grid = Grid.unpack([match.moves], [match.rounds_played])
        if columns := turn_metrics(grid if seat == "a" else grid.swapped(), own, game.tools):
            found[match_id, seat] = as_rows(columns)[0]
    return found


def _by_rule(cell: Cell) -> bool:
    return all(each.traits.runs_in_batch or each.simulated for each in (cell.a, cell.b))


def _first_plain(cursors: Sequence[Cursor]) -> Sequence[Cursor]:
    rounds = 0
    for index, cursor in enumerate(cursors[:BATCH_CELLS]):
        if rounds >= BATCH_ROUNDS or not cursor.plain or cursor.until != cursors[0].until:
            return cursors[:index]
        rounds += cursor.cell.planned * cursor.cell.game.likely_longest
    return cursors[:BATCH_CELLS]


def _read_plain(session: Session, cursors: Sequence[Cursor]) -> tuple[list[MatchPage], int]:
    """Many cells in one query, with the count of their rounds."""
    connection, queries = session.connection(), _queries(is_sqlite(session))
    bounds = {"cells": [cursor.cell.id for cursor in cursors], "until": cursors[0].until}
    unfinished: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for cell_id, match_id, status in connection.execute(queries.unfinished_of_cells, bounds):
        unfinished[cell_id][match_id] = status
    rows = {row[0]: row for row in connection.execute(queries.pages, bounds).all()}
    pages = [
        MatchPage(cursor.cell, ids, replicates, seeds, lengths, moves, unfinished[cell_id], {}, [])
        for cursor in cursors
        if cursor.cell.id in rows
        for cell_id, _, ids, replicates, seeds, lengths, moves in [rows[cursor.cell.id]]
    ]
    return pages, sum(int(row[1]) for row in rows.values())


def _read(session: Session, cursor: Cursor, limit: int) -> tuple[MatchPage, int, int, int] | None:
    """With its counts of matches and rounds, and its last replicate."""
    cell, connection, queries = cursor.cell, session.connection(), _queries(is_sqlite(session))
    bounds = {
        "cell": cell.id,
        "past": cursor.past,
        "since": cursor.since,
        "until": cursor.until,
        "also": cursor.also,
    }
    matches, rounds, last, ids, replicates, seeds, lengths, moves = connection.execute(
        queries.page, {**bounds, "limit": limit}
    ).one()
    if not matches:
        return None
    bounds["last"] = last

    def by_match(query: sa.Executable) -> dict[int, str]:
        return {row[0]: row[1] for row in connection.execute(query, bounds)}

    page = MatchPage(
        cell,
        ids,
        replicates,
        seeds,
        lengths,
        moves,
        unfinished=by_match(queries.unfinished),
        subjects={} if cell.a.agent else by_match(queries.subjects),
        subjects_b={} if cell.b.agent else by_match(queries.subjects_b),
        turns=[] if _by_rule(cell) else [tuple(row) for row in connection.execute(queries.turns, bounds)],
    )
    return page, matches, int(rounds), last


class _Queries(NamedTuple):
    page: sa.Executable
    unfinished: sa.Executable
    subjects: sa.Executable
    subjects_b: sa.Executable
    turns: sa.Executable
    pages: sa.Executable
    unfinished_of_cells: sa.Executable


@cache
def _queries(sqlite: bool) -> _Queries:
    """Built once, because that takes longer than running them."""
    match = table(MatchRow).c
    number = match.id + 0  # keeps the planner on the cell's index
    # Written into the statement, which could not take so many parameters.
    also = sa.bindparam("also", type_=sa.BigInteger, expanding=True, literal_execute=True)
    wanted = (number > sa.bindparam("since")) & (number <= sa.bindparam("until")) | number.in_(also)
    chosen = (match.cell_id == sa.bindparam("cell")) & (match.replicate > sa.bindparam("past")) & wanted
    rows = sa.select(match.id, match.replicate, match.seed, match.rounds_played, match.moves).where(chosen)
    page = rows.order_by(match.replicate).limit(sa.bindparam("limit")).subquery().c
    of_cells = match.cell_id.in_(sa.bindparam("cells", expanding=True)) & (number <= sa.bindparam("until"))
    pages = sa.select(match.cell_id, *rows.selected_columns).where(of_cells)
    by_cell = pages.order_by(match.cell_id, match.replicate).subquery().c

    def lists(of: Any) -> list[Any]:
        moves = sa.func.hex(of.moves) if sqlite else sa.func.encode(of.moves, "hex")
        # The space keeps SQLite from dropping the comma after a leading match with no moves.
        columns = of.id, of.replicate, sa.func.coalesce(of.seed, NO_SEED), of.rounds_played, moves.concat(" ")
        return list(map(_joined, columns))

    sizes = (sa.func.count(), sa.func.sum(page.rounds_played), sa.func.max(page.replicate))
    chosen &= match.replicate <= sa.bindparam("last")
    return _Queries(
        page=sa.select(*sizes, *lists(page)),
        unfinished=sa.select(match.id, match.status).where(chosen, UNFINISHED),
        subjects=sa.select(match.id, match.subject).where(chosen, match.subject.is_not(None)),
        subjects_b=sa.select(match.id, match.subject_b).where(chosen, match.subject_b.is_not(None)),
        turns=_turns(sa.select(match.id).where(chosen)),
        pages=sa.select(by_cell.cell_id, sa.func.sum(by_cell.rounds_played), *lists(by_cell)).group_by(
            by_cell.cell_id
        ),
        unfinished_of_cells=sa.select(match.cell_id, match.id, match.status).where(of_cells, UNFINISHED),
    )


def _turns(match_ids: Any) -> sa.Executable:
    """Rows of `PackedTurns`."""
    turn = table(TurnRow).c
    query = sa.select(
        turn.seat, sa.type_coerce(turn.facts, sa.Text), _joined(turn.match_id), _joined(turn.round)
    )
    return query.where(turn.match_id.in_(match_ids)).group_by(turn.seat, turn.facts)


def _joined(column: Any) -> Any:
    return sa.func.aggregate_strings(sa.cast(column, sa.Text), ",")
