"""Importing games that were played elsewhere, as a completed experiment. A large file is read in another process."""

import pickle
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlmodel import Session

from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import open_ledger
from pd_arena.db.bulk import encode, in_pieces
from pd_arena.db.rows import add
from pd_arena.db.tables.columns import Document
from pd_arena.db.tables.games import IMPORTED, CellRow, Experiment, MatchRow, TurnRow, cell_columns
from pd_arena.experiments.importing.games import ImportedCell, ImportedGames, read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import ImportPreview, preview_games
from pd_arena.game.moves import Seat
from pd_arena.game.players import Turn
from pd_arena.services.context import Context
from pd_arena.services.pieces import Pieces, hiding, inserting, write_at_once
from pd_arena.services.removal import blank_experiment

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
_TURN_COLUMNS = ("match_id", "round", "seat", "facts", "reasoning")

_BYTES_A_ROUND = 0.5  # Parquet and strings of moves hold many rounds in few bytes


@dataclass(frozen=True, slots=True)
class PackedCell:
    matchup: Matchup
    completed: int
    matches: list[tuple[Any, ...]]  # every column but `cell_id`
    turns: list[tuple[int, int, Seat, dict[str, Any]]]  # replicate, round, seat, the other columns


@dataclass(frozen=True, slots=True)
class PackedImport:
    """A file's games as rows, ready to be inserted."""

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


@dataclass(frozen=True, slots=True)
class _ImportRows:
    """Pieces, each pickled by itself, since unpickling holds the GIL. A row names its owner by position."""

    cells: list[bytes]
    matches: list[bytes]
    turns: list[bytes]
    warnings: list[str]


def _as_rows(packed: PackedImport) -> _ImportRows:
    now = time.time()
    cells = (
        cell_columns(each.matchup, now, live=False, origin=IMPORTED, completed=each.completed)
        | dict.fromkeys(("replicates", "dealt"), len(each.matches))
        for each in packed.cells
    )
    matches = ((position, *row) for position, each in enumerate(packed.cells) for row in each.matches)
    return _ImportRows(
        list(map(pickle.dumps, encode(CellRow, cells))),
        list(map(pickle.dumps, in_pieces(MatchRow, _COLUMNS, matches))),
        list(map(pickle.dumps, in_pieces(TurnRow, _TURN_COLUMNS, _turn_rows(packed)))),
        packed.warnings,
    )


def _turn_rows(packed: PackedImport) -> Iterator[tuple[Any, ...]]:
    first, document = 0, Document(Turn)
    facts: dict[int, str | None] = {}  # by identity, as in `_pack_cell`
    for cell in packed.cells:
        positions = {row[0]: first + n for n, row in enumerate(cell.matches)} if cell.turns else {}
        for replicate, number, seat, columns in cell.turns:
            if id(columns) not in facts:
                facts[id(columns)] = document.dump(columns["facts"])
            yield positions[replicate], number, seat, facts[id(columns)], columns["reasoning"]
        first += len(cell.matches)


def _add_experiment(session: Session, name: str, warnings: list[str]) -> Experiment:
    experiment = blank_experiment(name, open_ledger(session, None).id)
    experiment.status, experiment.warnings = "completed", warnings
    return add(session, experiment)


def _storing(experiment: Experiment, rows: _ImportRows) -> Pieces[None]:
    owners = {"experiment_id": experiment.id, "ledger_id": experiment.ledger_id}
    cell_ids = yield from inserting(map(pickle.loads, rows.cells), **owners)
    match_ids = yield from inserting(pickle.loads(each).belonging_to(cell_ids) for each in rows.matches)
    yield from inserting(pickle.loads(each).belonging_to(match_ids) for each in rows.turns)


def insert_import(session: Session, name: str, packed: PackedImport) -> int:
    """Store games in one transaction, which holds up every other write for as long as it takes."""
    experiment = _add_experiment(session, name, packed.warnings)
    write_at_once(session, _storing(experiment, _as_rows(packed)))
    return experiment.id


async def import_games(ctx: Context, name: str, data: bytes, mapping: ColumnMapping) -> int:
    """Store a file's games as a completed experiment, and give its id. It appears whole, or not at all."""
    rows = await ctx.pool.run(len(data) / _BYTES_A_ROUND, _read, data, mapping)
    async with hiding(ctx.db, partial(_add_experiment, name=name, warnings=rows.warnings)) as hidden:
        await hidden.write_all(_storing(hidden.experiment, rows))
        return await hidden.write(hidden.show)


async def preview_import(ctx: Context, data: bytes, mapping: ColumnMapping) -> ImportPreview:
    return await ctx.pool.run(len(data) / _BYTES_A_ROUND, preview_games, data, mapping)


def _read(data: bytes, mapping: ColumnMapping) -> _ImportRows:
    return _as_rows(pack_import(read_games(data, mapping)))
