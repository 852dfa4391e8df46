"""The rounds table, as an export writes it and an import reads it back."""

import json
import re
from collections.abc import Iterable
from typing import Any

from pd_arena.game.moves import SEATS
from pd_arena.game.players import Turn
from pd_arena.game.rules import Payoffs
from pd_arena.schema import storable

FACTOR_PREFIX = "factor."
EMPTY_PAIRINGS = "empty_pairings"
CORE_COLUMNS = ("match", "round", "agent_a", "agent_b", "move_a", "move_b", "subject")
MATCH_COLUMNS = (
    "replicate",
    "seed",
    "status",
    "early_failures",
    "simulated",
    *Payoffs.model_fields,
    "settings",
)
# The field of a `Turn` in each column. The model that a seat asked for already has the name `model`.
TURN_FIELDS = {"answered_by" if field == "model" else field: field for field in Turn.model_fields}
SEAT_FIELDS = (
    *("payoff", "chosen", "model", "persona_type", "alpha", "simulated"),
    *(name for name in TURN_FIELDS if name != "p_cooperate"),
)
# These come last, since a column never changes its place.
PAYOFF_B_COLUMNS = tuple(f"{name}_b" for name in Payoffs.model_fields)
CHANCE_COLUMNS = ("p_cooperate_a", "p_cooperate_b")

# Leading apostrophes count too, or text that already has one could not be told from text that was guarded.
_RISKY = re.compile("'*[-=+@\\s\uff0d\uff1d\uff0b\uff20]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_JSON = re.compile(r'[-0-9"\[{].*|true|false|null', re.DOTALL)


def round_columns(factors: Iterable[str] = ()) -> list[str]:
    """The header, given the names of the factors."""
    seats = [f"{field}_{seat}" for field in SEAT_FIELDS for seat in SEATS]
    return [
        *CORE_COLUMNS,
        *(FACTOR_PREFIX + name for name in factors),
        *MATCH_COLUMNS,
        *seats,
        "subject_b",
        EMPTY_PAIRINGS,
        *PAYOFF_B_COLUMNS,
        *CHANCE_COLUMNS,
    ]


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `unguard` undoes it."""
    return f"'{text}" if _needs_guard(text) else text


def unguard(text: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running text as a formula."""
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    return _RISKY.match(text) is not None and _NUMBER.fullmatch(text) is None


def level_to_text(level: Any) -> str:
    """A factor's level as JSON, except that text which could be nothing else needs no quotes."""
    if isinstance(level, str) and level and level == level.strip() and level_from_text(level) == level:
        return level
    return json.dumps(level, ensure_ascii=False)


def level_from_text(text: str) -> Any:
    """Read a factor's level as `level_to_text`, a spreadsheet or a person writes it."""
    if text.lower() in ("true", "false"):  # spreadsheets and pandas change their case
        return text.lower() == "true"
    if re.fullmatch(r"-?0,[0-9]+|-?[1-9][0-9]*,([0-9]{1,2}|[0-9]{4,})", text):  # 1,000 could be either
        return level_from_text(text.replace(",", ".")) if len(text) < 30 else text
    if not _JSON.fullmatch(text) or text.count("[") + text.count("{") > 100:
        return text
    try:
        level = json.loads(text)
        written = json.dumps(level, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return text
    return level if storable(written) == written and "\\u0000" not in written.replace("\\\\", "") else text
