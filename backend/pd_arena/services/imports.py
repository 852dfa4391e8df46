"""Importing games that were played elsewhere, as a completed experiment. A large file is read in another process."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, select

from pd_arena import __version__
from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import open_ledger
from pd_arena.db.rows import add, insert_matches, table
from pd_arena.db.tables.games import IMPORTED, Experiment, Match, TurnRow, new_cell
from pd_arena.experiments.importing.games import ImportedCell, ImportedGames, read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import ImportPreview, preview_games
from pd_arena.game.moves import Seat
from pd_arena.services.context import Context

_COLUMNS = (
    "cell_id",
    "replicate",
    "seed",
    "status",
    "rounds_played",
    "moves",
    "subject",
    "subject_b",
    "label",
)
_ROWS_AT_ONCE = 10_000  # so that the transaction never idles while rows are made

_BYTES_A_ROUND = 0.5  # Parquet and strings of moves hold many rounds in few bytes


@dataclass(frozen=True, slots=True)
class PackedCell:
    matchup: Matchup
    completed: int
    matches: list[tuple[Any, ...]]  # every column but `cell_id`
    turns: list[tuple[int, int, Seat, dict[str, Any]]]  # replicate, round, seat, the other columns


@dataclass(frozen=True, slots=True)
class PackedImport:
    cells: list[PackedCell]
    warnings: list[str]


def pack_import(games: ImportedGames) -> PackedImport:
    """Turn games into rows. It is done before the write, which holds up every other."""
    return PackedImport([_pack_cell(cell) for cell in games.cells], games.warnings)


def _pack_cell(cell: ImportedCell) -> PackedCell:
    columns: dict[int, dict[str, Any]] = {}  # by identity: equal turns of a file are one object
    turns = []
    for match in cell.matches:
        for (number, seat), turn in match.turns.items():
            if id(turn) not in columns:
                columns[id(turn)] = TurnRow.values(0, number, seat, turn)
            turns.append((match.replicate, number, seat, columns[id(turn)]))
    return PackedCell(
        Matchup(cell.a, cell.b, cell.game, cell.factors),
        sum(match.status == "completed" for match in cell.matches),
        [
            (m.replicate, m.seed, m.status, len(m.record), m.record.pack(), m.subject, m.subject_b, m.label)
            for m in cell.matches
        ],
        turns,
    )


def insert_import(session: Session, name: str, packed: PackedImport) -> int:
    ledger = open_ledger(session, None, None, None)
    experiment = Experiment(
        name=name,
        status="completed",
        ledger_id=ledger.id,
        roster={},
        warnings=packed.warnings,
        version=__version__,
    )
    add(session, experiment)
    cells = [
        new_cell(each.matchup, ledger.id, live=False, experiment_id=experiment.id) for each in packed.cells
    ]
    for cell, each in zip(cells, packed.cells, strict=True):
        cell.origin, cell.completed = IMPORTED, each.completed
        cell.replicates = cell.dealt = len(each.matches)
    session.add_all(cells)
    session.flush()
    rows = [(cell.id, *row) for cell, each in zip(cells, packed.cells, strict=True) for row in each.matches]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        insert_matches(session, _COLUMNS, rows[start : start + _ROWS_AT_ONCE])
    for cell, each in zip(cells, packed.cells, strict=True):
        if each.turns:
            _add_turns(session, cell.id, each)
    return experiment.id


def _add_turns(session: Session, cell_id: int, packed: PackedCell) -> None:
    ids = dict(session.exec(select(Match.replicate, Match.id).where(Match.cell_id == cell_id)).all())
    # With RETURNING, SQLAlchemy sends many rows in each statement.
    insert = sa.insert(table(TurnRow)).returning(table(TurnRow).c.round)
    for start in range(0, len(packed.turns), _ROWS_AT_ONCE):
        rows = [
            {**columns, "match_id": ids[replicate], "round": number, "seat": seat}
            for replicate, number, seat, columns in packed.turns[start : start + _ROWS_AT_ONCE]
        ]
        session.connection().execute(insert, rows).all()


async def import_games(ctx: Context, name: str, data: bytes, mapping: ColumnMapping) -> int:
    """Store a file's games as a completed experiment, and give its id."""
    packed = await ctx.pool.run(len(data) / _BYTES_A_ROUND, _read, data, mapping)
    return await ctx.db.write(insert_import, name, packed)


async def preview_import(ctx: Context, data: bytes, mapping: ColumnMapping) -> ImportPreview:
    return await ctx.pool.run(len(data) / _BYTES_A_ROUND, preview_games, data, mapping)


def _read(data: bytes, mapping: ColumnMapping) -> PackedImport:
    return pack_import(read_games(data, mapping))
