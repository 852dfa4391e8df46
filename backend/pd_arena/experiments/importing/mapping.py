"""Which of a file's columns mean what: as the user says, by our own names, or as a guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.rounds_table import CORE_COLUMNS, FACTOR_PREFIX, round_columns
from pd_arena.game.payoffs import Payoffs
from pd_arena.schema import Name, Strict, Text, parse, suggest

MAX_FACTORS = 50
REQUIRED = ("match", "round", "move_a", "move_b")

# A form sends an empty field for a choice not made.
_Blank = BeforeValidator(lambda value: None if isinstance(value, str) and not value.strip() else value)
Columns = Annotated[Text | None, _Blank]
Word = Annotated[Name | None, _Blank]


class ColumnMapping(Strict):
    """How to read a CSV. A column that already has our name needs no mapping."""

    match: Columns = Field(None, description="The column, or several with commas, that identifies a match.")
    round: Columns = Field(None, description="The column of round numbers.")
    agent_a: Columns = Field(None, description="The column or columns that name the player in seat A.")
    agent_b: Columns = Field(None, description="The column or columns that name the player in seat B.")
    move_a: Columns = Field(None, description="The column of seat A's moves.")
    move_b: Columns = Field(None, description="The column of seat B's moves.")
    subject: Columns = Field(None, description="The column or columns that say who sat in seat A.")
    factors: Columns = Field(None, description="Columns to split the results by, with commas.")
    name_a: Word = Field(None, description="One name for seat A in every match, instead of a column.")
    name_b: Word = Field(None, description="One name for seat B in every match, instead of a column.")
    cooperate: Word = Field(None, description="The symbol for cooperating, if it is not C or the word.")
    defect: Word = Field(None, description="The symbol for defecting, if it is not D or the word.")
    payoffs: Word = Field(None, description="Temptation, reward, punishment and sucker, as in `5,3,1,0`.")

    def matrix(self) -> Payoffs | None:
        if self.payoffs is None:
            return None
        numbers = [number.strip() for number in self.payoffs.split(",")]
        if len(numbers) != 4:
            raise Invalid(
                "'payoffs' needs four numbers: temptation, reward, punishment, sucker, as in 5,3,1,0."
            )
        return parse(Payoffs, dict(zip(Payoffs.model_fields, numbers, strict=True)))


def fold(name: str) -> str:
    """A column's name without regard to letter case or to what divides its words."""
    return re.sub(r"[\s_.-]+", "_", unicodedata.normalize("NFKC", name).casefold().strip())


def _either(*stems: str) -> tuple[list[str], list[str]]:
    a, b = ([stem + end for stem in stems for end in (f"_{x}", x, f"_{n}", n)] for x, n in ("a1", "b2"))
    return a, b


_AGENTS = _either("agent", "player", "strategy")
_MOVES = _either("move", "action", "choice", "answer", "decision")
_ACTS = ("move", "action", "choice", "decision", "coop")
_OTHERS = ("other_", "opponent_", "partner_", "opp_", "p2_", "player2_", "o")
POINTS = _either("payoff", "points")
_GUESSES = {
    "match": ["match", "match_id", "game", "game_id", "supergame", "episode", "run", "trial"],
    "round": ["round", "period", "turn", "round_number", "step", "t"],
    "agent_a": [*_AGENTS[0], "agent", "player"],
    "agent_b": [*_AGENTS[1], "opponent"],
    "move_a": [*_MOVES[0], *(own + act for own in ("", "own_", "my_", "p1_", "player1_") for act in _ACTS)],
    "move_b": [*_MOVES[1], *(other + act for other in _OTHERS for act in _ACTS)],
    "subject": ["subject", "subject_id", "participant", "participant_id", "id"],
    "factors": ["treatment", "condition"],
}


def likely_headings(mapping: ColumnMapping) -> set[str]:
    """Folded names that mark a line as the header."""
    given = [getattr(mapping, field) or "" for field in _GUESSES]
    names = [
        *round_columns(),
        *given,
        *",".join(given).split(","),
        *(n for g in _GUESSES.values() for n in g),
    ]
    return {fold(name) for name in names} - {""}


def guess_mapping(header: Sequence[str], given: ColumnMapping) -> ColumnMapping:
    """`given` with its gaps filled by the usual names. Once it names columns, only required gaps are."""
    present = {fold(name): name for name in reversed(header)}
    guess = {
        field: next((present[n] for n in names if n in present), None) for field, names in _GUESSES.items()
    }
    if "match" not in present:
        # Laboratory data numbers its games for each person, and a tournament has one game for each pair.
        parts = ("subject", "match") if guess["match"] else ("agent_a", "agent_b")
        guess["match"] = ",".join(name for part in parts if (name := guess[part])) or None
    untouched = not any(getattr(given, field) for field in _GUESSES)
    for seat in "ab":
        if getattr(given, f"name_{seat}"):
            del guess[f"agent_{seat}"]
    return given.model_copy(
        update={
            field: name
            for field, name in guess.items()
            if getattr(given, field) is None and (untouched or field in REQUIRED)
        }
    )


@dataclass(frozen=True, slots=True)
class Layout:
    """Positions in a row, under our names for the columns and under each factor's name."""

    columns: dict[str, list[int]]
    factors: dict[str, int]


def lay_out(header: Sequence[str], mapping: ColumnMapping) -> Layout:
    folded = [fold(name) for name in header]
    mapped = {
        field: _positions(header, folded, field, names)
        for field in (*CORE_COLUMNS, "factors")
        if (names := getattr(mapping, field))
    }
    factors = {
        _factor_name(header[index]): index
        for index, name in enumerate(header)
        if name.lower().startswith(FACTOR_PREFIX) and _position(header, folded, "factors", name) == index
    }
    spellings = {fold(name): name.strip() for name in (mapping.factors or "").split(",")}
    for index in mapped.pop("factors", []):
        if index not in factors.values():
            factors[spellings.get(folded[index], header[index])] = index
    if len(factors) > MAX_FACTORS:
        raise Invalid(f"The file has more factors than the limit of {MAX_FACTORS}; remove some.")

    # A column that was given another meaning, say `status` as a factor, loses the one that its name has here.
    claimed = {*factors.values(), *(index for indexes in mapped.values() for index in indexes)}
    columns = dict(mapped)
    for name in round_columns():
        if (
            name not in mapped
            and name in folded
            and (name in CORE_COLUMNS or folded.index(name) not in claimed)
        ):
            columns[name] = [_position(header, folded, name, name)]
    for seat in "ab":
        if getattr(mapping, f"name_{seat}"):
            if f"agent_{seat}" in mapped:
                raise Invalid(f"Give either 'agent_{seat}' (a column) or 'name_{seat}' (one name), not both.")
            columns.pop(f"agent_{seat}", None)
    _check(header, mapping, columns)
    return Layout(columns, factors)


def _factor_name(heading: str) -> str:
    name = heading[len(FACTOR_PREFIX) :].strip()
    return name if heading.startswith(FACTOR_PREFIX) else name.lower()


def _positions(header: Sequence[str], folded: list[str], field: str, names: str) -> list[int]:
    parts = [names] if fold(names) in folded else [name for name in names.split(",") if name.strip()]
    if not parts or (len(parts) > 1 and field in ("round", "move_a", "move_b")):
        raise Invalid(f"'{field}' should name one column of the file; {_listing(header)}")
    return list(dict.fromkeys(_position(header, folded, field, name) for name in parts))


def _position(header: Sequence[str], folded: list[str], field: str, name: str) -> int:
    name, key = name.strip(), fold(name)
    if header.count(name) == 1:
        return header.index(name)
    if key not in folded:
        hint = suggest(name, header) or f" Choose another: {_listing(header)}"
        raise Invalid(f"The file has no column {quoted(name)}, which '{field}' names.{hint}")
    if folded.count(key) > 1:
        raise Invalid(f"The header has the column {quoted(name)} twice; rename or remove one.")
    return folded.index(key)


def _check(header: Sequence[str], mapping: ColumnMapping, columns: dict[str, list[int]]) -> None:
    if missing := [name for name in REQUIRED if name not in columns]:
        guess = guess_mapping(header, mapping)
        example = "&".join(f"{name}={getattr(guess, name) or 'COLUMN'}" for name in missing)
        raise Invalid(
            f"The file has no column for {', '.join(map(quoted, missing))}. "
            f"Say which to use, as in {example}; {_listing(header)}"
        )
    if columns["move_a"] == columns["move_b"]:
        raise Invalid("'move_a' and 'move_b' name the same column; give each seat its own.")


def _listing(header: Sequence[str]) -> str:
    return f"its columns are {', '.join(map(quoted, header[:30]))}{' and more' * (len(header) > 30)}."
