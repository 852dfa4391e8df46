"""What came with each of a model's moves: its reasoning, its message, and doubts about the reply."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pd_arena.errors import Invalid
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, together
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.rounds_table import TURN_FIELDS
from pd_arena.game.moves import Seat
from pd_arena.game.players import ToolAttempt, Turn
from pd_arena.schema import MAX_TEXT

_LISTS: dict[str, TypeAdapter[Any]] = {
    "refused_parameters": TypeAdapter(list[str]),
    "tool_attempts": TypeAdapter(list[ToolAttempt]),
}


def read_turns(table: Table, seat: Seat, symbols: MoveSymbols) -> Column[Turn | None] | None:
    """What a file tells of one seat's turns besides the move, such as its reasoning and messages."""
    readers: dict[str, Callable[[str], Hashable]] = {
        "reasoning": partial(values.prose, most=values.MAX_MODEL_TEXT),
        "reasked": values.flag,
        "cut_off": values.flag,
        "p_cooperate": values.chance,
        "declared": lambda text: "CD"[symbols.defects(text)] if text.strip() else None,
        **{field: partial(_checked_list, field) for field in _LISTS},
    }
    columns: dict[str, Column[Any]] = {}
    for name, field in TURN_FIELDS.items():
        column = table.read(f"{name}_{seat}", readers.get(name, values.prose))
        if column and column.values != [None]:
            columns[field] = column
    if not columns:
        return None
    combined: Column[Any] = together(list(columns.values()))
    return replace(combined, values=[_turn(dict(zip(columns, row, strict=True))) for row in combined.values])


def _turn(row: dict[str, Any]) -> Turn | None:
    given = {field: value for field, value in row.items() if value is not None}
    lists = {field: _LISTS[field].validate_json(given[field]) for field in given.keys() & _LISTS.keys()}
    return Turn(**given | lists) if given else None


def _checked_list(field: str, text: str) -> str | None:
    """Checks the JSON and keeps it as text, which can be hashed."""
    values.prose(text, values.MAX_MODEL_TEXT if field == "tool_attempts" else MAX_TEXT)
    try:
        return text if text.strip() and _LISTS[field].validate_json(text) else None
    except ValidationError:
        raise Invalid(
            "this is not the JSON list that an export writes; correct it or rename the column."
        ) from None
