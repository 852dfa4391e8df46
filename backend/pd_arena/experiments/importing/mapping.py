"""Which of a file's columns mean what: as the user says, by our own names, or as a guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.layouts import (
    KNOWN_HEADINGS,
    REQUIRED_IN,
    WORKING_LAYOUT,
    Shape,
    known_layout,
    point_columns,
)
from pd_arena.experiments.rounds_table import (
    CHANCE_COLUMNS,
    CORE_COLUMNS,
    FACTOR_PREFIX,
    PAYOFF_B_COLUMNS,
    round_columns,
)
from pd_arena.game.moves import Seat
from pd_arena.game.rules import Payoffs
from pd_arena.schema import MAX_NAME, Name, Strict, Text, parse, suggest

MAX_FACTORS = 50
REQUIRED = REQUIRED_IN["rounds"]
POINTS_PREFIX = "points: "  # of our name for a column that may hold points, which ends in its seat
OF_POINTS = ("payoff_", POINTS_PREFIX)
POSITION = "position_a"  # our name for oTree's number of a player within its group
_SINGLE = ("round", "move_a", "move_b", "payoff_a", "payoff_b", "reasoning_a", "reasoning_b")
_COLUMN_FIELDS = tuple(dict.fromkeys((*CORE_COLUMNS, *_SINGLE, "subject_b", "group", "factors")))

# A form sends an empty field for a choice not made.
_Blank = BeforeValidator(lambda value: None if isinstance(value, str) and not value.strip() else value)
Columns = Annotated[Text | None, _Blank]
Word = Annotated[Name | None, _Blank]


class ColumnMapping(Strict):
    """How to read a file. A column that already has our name needs no mapping."""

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
    payoffs_b: Word = Field(None, description="Seat B's four, from its own side, if they differ.")
    shape: Annotated[Shape | None, _Blank] = Field(
        None,
        description="What one row holds. In a player's row, the fields of seat A name the player's own columns.",
    )
    group: Columns = Field(
        None,
        description="In `player_rounds`, the column that pairs players in a round, if partners change. "
        "A match is then a run of rounds between two subjects.",
    )
    subject_b: Columns = Field(None, description="The column or columns that say who sat in seat B.")
    payoff_a: Columns = Field(None, description="The column of seat A's points.")
    payoff_b: Columns = Field(None, description="The column of seat B's points.")
    reasoning_a: Columns = Field(None, description="The column of seat A's reasoning.")
    reasoning_b: Columns = Field(None, description="The column of seat B's reasoning.")

    @property
    def by_player(self) -> bool:
        return self.shape in ("player_rounds", "player_matches")

    @property
    def by_match(self) -> bool:
        return self.shape in ("matches", "player_matches")

    def has_place_for(self, name: str) -> bool:
        """Whether a column of this name means anything in this shape."""
        if name in ("round", "group"):
            return self.shape == "player_rounds" or (name == "round" and not self.by_match)
        if name in CHANCE_COLUMNS and self.by_match:
            return False
        return not (self.by_player and name.endswith("_b"))

    def matrix(self, seat: Seat = "a") -> Payoffs | None:
        field, text = ("payoffs", self.payoffs) if seat == "a" else ("payoffs_b", self.payoffs_b)
        if text is None:
            return None
        numbers = [number.strip() for number in text.split(",")]
        if len(numbers) != 4:
            raise Invalid(
                "The payoffs need four numbers: temptation, reward, punishment, sucker.",
                field=field,
                advice=f"Give '{field}' as in 5,3,1,0.",
            )
        return parse(Payoffs, dict(zip(Payoffs.model_fields, numbers, strict=True)))


class ImportRequest(ColumnMapping):
    name: Word = Field(None, description="The new experiment's name.")

    def mapping(self) -> ColumnMapping:
        return ColumnMapping(**self.model_dump(exclude={"name"}))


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
_REASONS = _either("reasoning", "reason", "rationale", "explanation")
_GUESSES = {
    "match": ["match", "match_id", "game", "game_id", "supergame", "episode", "run", "trial"],
    "round": ["round", "period", "turn", "round_number", "step", "t"],
    "agent_a": [*_AGENTS[0], "agent", "player"],
    "agent_b": [*_AGENTS[1], "opponent"],
    "move_a": [*_MOVES[0], *(own + act for own in ("", "own_", "my_", "p1_", "player1_") for act in _ACTS)],
    "move_b": [*_MOVES[1], *(other + act for other in _OTHERS for act in _ACTS)],
    "subject": ["subject", "subject_id", "participant", "participant_id", "id"],
    "factors": ["treatment", "condition"],
    "reasoning_a": [*_REASONS[0], "agent_a_reasoning", "agent1_reasoning", "reasoning", "reason"],
    "reasoning_b": [*_REASONS[1], "agent_b_reasoning", "agent2_reasoning", "opponent_reasoning"],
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
    return {*map(fold, names), *KNOWN_HEADINGS} - {""}


def complete_mapping(header: Sequence[str], given: ColumnMapping) -> ColumnMapping:
    """`given`, with the shape and columns of a known tool's file where it leaves them open."""
    present = {fold(name): name for name in reversed(header)}
    if given.shape and given.move_a:
        return given
    if not given.shape and all(getattr(given, field) or field in present for field in REQUIRED):
        return given
    known = known_layout(present)
    if given.shape not in (None, known.get("shape")):
        return given
    named = {f"agent_{seat}" for seat in "ab" if getattr(given, f"name_{seat}")}
    return given.model_copy(
        update={
            field: name for field, name in known.items() if not getattr(given, field) and field not in named
        }
    )


def guess_mapping(header: Sequence[str], given: ColumnMapping) -> ColumnMapping:
    """`given` with its gaps filled by the usual names. Once it names columns, only required gaps are."""
    given, present = complete_mapping(header, given), {fold(name): name for name in reversed(header)}
    guess = {
        field: next((present[n] for n in names if n in present), None) for field, names in _GUESSES.items()
    }
    if "match" not in present and not (given.by_player or given.by_match):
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
            if getattr(given, field) is None
            and given.has_place_for(field)
            and (untouched or field in REQUIRED_IN[given.shape or "rounds"])
        }
    )


@dataclass(frozen=True, slots=True)
class Layout:
    """Positions in a row, under our names for the columns and under each factor's name."""

    columns: dict[str, list[int]]
    factors: dict[str, int]


def lay_out(header: Sequence[str], mapping: ColumnMapping) -> Layout:
    """Find the position of each column that the mapping, or the column's own name, gives a meaning."""
    folded = [fold(name) for name in header]
    mapped = {
        field: _positions(header, folded, field, names)
        for field in _COLUMN_FIELDS
        if (names := getattr(mapping, field)) and mapping.has_place_for(field)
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
    if any(len(name) > MAX_NAME for name in factors):
        raise Invalid(
            f"A factor's name is longer than the limit of {MAX_NAME} characters; shorten its heading."
        )

    # A column that was given another meaning, say `status` as a factor, loses the one that its name has here.
    claimed = {*factors.values(), *(index for indexes in mapped.values() for index in indexes)}
    columns = dict(mapped)
    for name in round_columns():
        if (
            name not in mapped
            and name in folded
            and mapping.has_place_for(name)
            and (name in CORE_COLUMNS or folded.index(name) not in claimed)
        ):
            columns[name] = [_position(header, folded, name, name)]
    if not all(
        name in columns for name in PAYOFF_B_COLUMNS
    ):  # a lone `reward_b` is likelier a round's points
        columns = {name: group for name, group in columns.items() if name not in PAYOFF_B_COLUMNS}
    for seat in "ab":
        if getattr(mapping, f"name_{seat}"):
            if f"agent_{seat}" in mapped:
                raise Invalid(f"Give either 'agent_{seat}' (a column) or 'name_{seat}' (one name), not both.")
            columns.pop(f"agent_{seat}", None)
    _check(header, mapping, columns)
    if "group" in columns and "player_id_in_group" in folded:
        columns[POSITION] = [folded.index("player_id_in_group")]
    if mapping.by_match and not (mapping.payoff_a or mapping.payoff_b):  # our matches table has means there
        columns = {name: group for name, group in columns.items() if name[:-2] != "payoff"}
    if "payoff_a" not in columns and "payoff_b" not in columns:
        taken = {*factors.values(), *(index for group in columns.values() for index in group)}
        moves = [header[columns[name][0]] for name in ("move_a", "move_b") if name in columns]
        free = {index: name for index, name in enumerate(header) if index not in taken}
        found = point_columns(free, moves)
        columns |= {
            POINTS_PREFIX + name: [index] for name, index in found.items() if mapping.has_place_for(name)
        }
    return Layout(columns, factors)


def _factor_name(heading: str) -> str:
    name = heading[len(FACTOR_PREFIX) :].strip()
    return name if heading.startswith(FACTOR_PREFIX) else name.lower()


def _positions(header: Sequence[str], folded: list[str], field: str, names: str) -> list[int]:
    parts = [names] if fold(names) in folded else [name for name in names.split(",") if name.strip()]
    if not parts or (len(parts) > 1 and field in _SINGLE):
        raise Invalid(f"'{field}' should name one column of the file; {_listing(header)}", field=field)
    return list(dict.fromkeys(_position(header, folded, field, name) for name in parts))


def _position(header: Sequence[str], folded: list[str], field: str, name: str) -> int:
    name, key = name.strip(), fold(name)
    if header.count(name) == 1:
        return header.index(name)
    if key not in folded:
        hint = suggest(name, header) or f" Choose another: {_listing(header)}"
        raise Invalid(
            f"The file has no column {quoted(name)}.{hint}", field=field, advice=f"Check '{field}'."
        )
    if folded.count(key) > 1:
        raise Invalid(f"The header has the column {quoted(name)} twice; rename or remove one.")
    return folded.index(key)


def _check(header: Sequence[str], mapping: ColumnMapping, columns: dict[str, list[int]]) -> None:
    required = [*REQUIRED_IN[mapping.shape or "rounds"], *(["subject"] if "group" in columns else [])]
    if missing := [name for name in required if name not in columns]:
        guess = guess_mapping(header, mapping)
        example = "&".join(f"{name}={getattr(guess, name) or 'COLUMN'}" for name in missing)
        raise Invalid(
            f"The file's layout is not recognised: it has no column for {', '.join(map(quoted, missing))}; "
            f"{_listing(header)} {WORKING_LAYOUT}",
            field=missing[0],
            advice=f"Say which columns to use, as in {example}. "
            f"If a row holds something else, give 'shape' as one of {', '.join(REQUIRED_IN)}.",
        )
    if columns["move_a"] == columns.get("move_b"):
        raise Invalid(
            "Both seats' moves come from the same column.", field="move_b", advice="Give 'move_b' its own."
        )


def _listing(header: Sequence[str]) -> str:
    return f"its columns are {', '.join(map(quoted, header[:30]))}{' and more' * (len(header) > 30)}."
