"""A row for each match, with its moves as a string or a list, split into a row for each round."""

import ast
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from pd_arena.errors import Invalid
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, Rows
from pd_arena.experiments.importing.mapping import OF_POINTS, ColumnMapping, fold
from pd_arena.experiments.importing.sheet import MAX_ROWS, TextSheet
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.rounds_table import TURN_FIELDS, unguard
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.schema import storable


def with_shape(sheet: TextSheet, mapping: ColumnMapping) -> ColumnMapping:
    """Choose the shape `matches` if none is given, no column counts rounds, and a cell holds several moves."""
    columns = dict(zip(map(fold, sheet.header), sheet.texts, strict=False))
    if mapping.shape or mapping.round or "round" in columns:
        return mapping
    symbols = MoveSymbols(mapping)
    several = any(
        "[" in text or (len(moves := _moves(text, symbols)) > 1 and all(map(symbols.find, moves)))
        for text in columns.get(fold(mapping.move_a or "move_a"), [])[:100]
    )
    return mapping.model_copy(update={"shape": "matches"}) if several else mapping


def split_matches(table: Table, symbols: MoveSymbols) -> Table:
    """Make a row for each round. Columns that hold something for each round are split, and others repeated."""
    lists = {name: column for name in table.columns if (column := _as_lists(table, name, symbols))}
    lengths, lines = _lengths(lists["move_a"]), table["move_a"].lines
    if lengths.max() > MAX_ROUNDS or lengths.sum() > MAX_ROWS:
        raise Invalid(
            f"The file is past the limit of {MAX_ROUNDS:,} rounds in a match or {MAX_ROWS:,} in all; split it."
        )
    for name, column in list(lists.items()):
        found = _lengths(column)
        if len(odd := np.flatnonzero((found != lengths) & ((found > 0) | (name == "move_b")))):
            if not name.startswith(OF_POINTS):
                raise column.error(
                    odd[0],
                    f"its length is {found[odd[0]]:,}, but that of the first player's moves is {lengths[odd[0]]:,}.",
                    "It needs one entry for each round; correct it, or choose another column.",
                )
            del lists[name]
            table.totals.add(name)
    status = table.read("status", values.status)
    for row in (empty := np.flatnonzero(lengths == 0)).tolist():
        if not status or status.values[status.ids[row]] == "completed":
            raise lists["move_a"].error(row, "the moves are missing.", "Fill them in, or remove the row.")
    _name_matches(table, single_rounds=lengths.max() == 1)

    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows]
    rounds = table.take(rows)
    rounds.unplayed = table.take(empty) if len(empty) else None
    lines = lines[rows]
    rounds.columns |= {name: [_spread(column, rows, places)] for name, column in lists.items()}
    rounds.columns["round"] = [Column("round", [str(n + 1) for n in range(lengths.max())], places, lines)]
    return rounds


def _as_lists(table: Table, name: str, symbols: MoveSymbols) -> Column[Sequence[str]] | None:
    if name[:-2] in ("move", "chosen"):
        return table[name].read(lambda text: _moves(text, symbols))
    if name.startswith(OF_POINTS):
        return table[name].read(_items)
    return table[name].read(_texts) if name[:-2] in TURN_FIELDS else None


def _moves(text: str, symbols: MoveSymbols) -> Sequence[str]:
    """A lone word is a string of moves, as in CCD, unless it is one move, as in Cooperate."""
    items = _items(text)
    return items[0] if items == (text.strip().strip("'\""),) and not symbols.find(items[0]) else items


def _items(text: str) -> tuple[str, ...]:
    """The entries of a list, as JSON, Python, NumPy or a person writes it."""
    if values.is_missing(text) or not (inner := unguard(text).strip().strip("[]()").strip()):
        return ()
    divider = r"[,;|]" if re.search(r"[,;|]", inner) else r"(?<=['\"])\s+" if inner[0] in "'\"" else r"\s+"
    return tuple(
        item.strip().strip("'\"") for item in re.split(divider, inner.removesuffix(","), maxsplit=MAX_ROUNDS)
    )


def _texts(text: str) -> tuple[str, ...]:
    """The entries of a list of prose, which may itself hold commas and quotes."""
    if not text.strip():
        return ()
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(items := read(text.strip()), list):
                return tuple("" if item is None else storable(str(item)) for item in items)
    return (text,)


def _lengths(column: Column[Sequence[str]]) -> Rows:
    return np.array([len(items) for items in column.values], np.intp).take(column.ids)


def _spread(column: Column[Sequence[str]], rows: Rows, places: Rows) -> Column[str]:
    """The entry at each place in each row's list. An empty list gives blanks."""
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    entries = np.fromiter(map(numbers.__getitem__, itertools.chain(*column.values, [""])), np.int32)
    sizes = np.array([len(items) for items in column.values])
    lists = column.ids[rows]
    positions = np.where(sizes[lists] > 0, (sizes.cumsum() - sizes)[lists] + places, -1)
    flat = Column(column.name, list(numbers), entries, entries, column.field)
    return flat.take(positions, column.lines[rows])


def _name_matches(table: Table, *, single_rounds: bool) -> None:
    """Each row is a match of its own, even where the file gives two the same name, or none."""
    lines = table["move_a"].lines
    if "match" not in table:
        table.columns["match"] = [Column.of("match", np.arange(1, len(lines) + 1), lines)]
    keys = table.keys("match")
    if len(keys.values) == len(lines):
        return
    if single_rounds:
        raise Invalid(
            "Each row has one move for each player, and rows share a match, so a row looks like a round.",
            field="shape",
            advice="Use shape=rounds, with the column of round numbers as 'round'.",
        )
    seen: defaultdict[int, Iterator[int]] = defaultdict(lambda: itertools.count(1))
    copies = [next(seen[key]) for key in keys.ids.tolist()]
    table.columns["match"] = [*table.columns["match"], Column.of("match", np.array(copies), lines)]
    table.warnings.append(
        f"Column {keys.name!r} repeats in {len(lines) - len(seen):,} of the rows. Each was read as a match of its own."
    )
