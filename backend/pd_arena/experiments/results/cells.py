"""What results are made from: cells and their matches."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.certainty import meets_chance
from pd_arena.analysis.intervals import Span
from pd_arena.analysis.runs import FEW_MATCHES
from pd_arena.analysis.tracing import select
from pd_arena.errors import Invalid
from pd_arena.game.grid import Grid
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.players import Turn
from pd_arena.game.policies import PERSONA_RULES, Machine
from pd_arena.game.rules import MAX_ROUNDS, Game
from pd_arena.schema import suggest

Factors = dict[str, Any]
Level = tuple[int, float, str]
FactorKey = tuple[tuple[str, Level], ...]
Integers = Sequence[int] | NDArray[np.integer[Any]]


class Side(NamedTuple):
    """A cell as one of its agents saw it. Self-play has one side with both seats, unless they are roles."""

    agent: Entrant
    opponent: Entrant
    seats: tuple[Seat, ...]


@dataclass(frozen=True, slots=True)
class Cell:
    """A pairing under one set of factors."""

    id: int
    a: Entrant
    b: Entrant
    game: Game
    factors: Factors = field(default_factory=dict)
    planned: int = 0  # matches in the design, so that those not yet created count as unfinished
    seats_apart: bool = False  # even in a symmetric game, so that it can be compared with one that is not

    @property
    def has_roles(self) -> bool:
        """Whether the two seats must not be pooled."""
        return self.seats_apart or not self.game.symmetric

    def factors_in(self, seat: Seat) -> Factors:
        """The condition that one seat played under. Where seats are roles, the seat is one more factor."""
        if not self.has_roles:
            return self.factors
        name = "seat"
        while name in self.factors:
            name += "_"
        return {**self.factors, name: seat}

    @property
    def independent(self) -> bool:
        """False where a model is told about the earlier replicates."""
        return self.game.identity != "persistent" or not (self.a.model or self.b.model)

    @property
    def varies(self) -> bool:
        """False where no model, person or chance has a part, so that every match is the same."""
        rules = [each.rule for each in (self.a, self.b) if each.traits.runs_in_batch and each.rule]
        return len(rules) < 2 or meets_chance(self.game, *rules)

    @property
    def sides(self) -> list[Side]:
        if self.a.slug == self.b.slug and not self.has_roles:
            return [Side(self.a, self.b, ("a", "b"))]
        return [Side(self.a, self.b, ("a",)), Side(self.b, self.a, ("b",))]


class SeatTurn(NamedTuple):
    match: int  # its id
    round: int  # from 1
    seat: Seat
    turn: Turn


@dataclass(frozen=True, slots=True)
class Matches:
    """Some matches of one cell, in any order, each sequence in the order of the grid."""

    grid: Grid
    ids: Integers
    replicates: Integers
    seeds: Sequence[int | None] | NDArray[np.integer[Any]] | None = None
    statuses: Sequence[str] | None = None  # left out, all are completed
    subjects: Sequence[str | None] | None = None  # who sat in seat A
    turns: Sequence[SeatTurn] = ()
    subjects_b: Sequence[str | None] | None = None

    def completed(self) -> "Matches":
        """Those that may enter a mean."""
        return self._where(self._done())

    def unfinished(self) -> "Matches":
        return self._where(~self._done())

    def between(self, first: int, last: int) -> "Matches":
        """Those of these replicates, and of all between them."""
        replicates = np.asarray(self.replicates)
        return self._where((replicates >= first) & (replicates <= last))

    def _done(self) -> NDArray[np.bool_]:
        played = self.grid.lengths > 0
        if self.statuses is None:
            return played
        return played & np.array([status == "completed" for status in self.statuses], np.bool_)

    def _where(self, wanted: NDArray[np.bool_]) -> "Matches":
        if wanted.all():
            return self
        rows = np.flatnonzero(wanted)

        def kept(values: Sequence[Any] | NDArray[Any] | None) -> list[Any] | None:
            return None if values is None else [values[row] for row in rows.tolist()]

        return Matches(
            select(self.grid, rows),
            np.asarray(self.ids)[rows],
            np.asarray(self.replicates)[rows],
            seeds=kept(self.seeds),
            statuses=kept(self.statuses),
            subjects=kept(self.subjects),
            subjects_b=kept(self.subjects_b),
            turns=self.turns,
        )

    @property
    def few(self) -> bool:
        """Whether they are better analysed beside other cells' matches than alone."""
        return 0 < len(self.grid) <= FEW_MATCHES

    def seen_from(self, seat: Seat) -> Grid:
        return self.grid if seat == "a" else self.grid.swapped()

    def turns_played(self, seats: Sequence[Seat]) -> list[tuple[int, SeatTurn]]:
        """The turns of these seats that became moves of these matches, each with its row of the grid."""
        if not self.turns:
            return []
        rows = {int(match): row for row, match in enumerate(self.ids)}
        lengths = self.grid.lengths.tolist()
        found = ((rows[each.match], each) for each in self.turns if each.seat in seats and each.match in rows)
        return [(row, each) for row, each in found if each.round <= lengths[row]]


Played = Iterable[tuple[Cell, Matches]]  # a cell may come several times, each with other matches


def persona_rule(entrant: Entrant) -> Machine | None:
    """The rule that adherence is measured against. An imported persona has only its type."""
    return entrant.rule or PERSONA_RULES.get(entrant.persona_type) if entrant.persona_type else None


def span_of(metric: str, cells: Iterable[Cell], seats: Sequence[Seat] = SEATS) -> Span:
    """Return a metric's range, which for the payoff depends on what these seats earn in these cells' games."""
    if known := BY_NAME[metric].range:
        return known
    points = [points for cell in cells for seat in seats for points in cell.game.payoffs_of(seat).by_outcome]
    return min(points), max(points)


def reach_of(metric: str, cells: Sequence[Cell], large_value: float, seats: Sequence[Seat] = SEATS) -> Span:
    """The range that an interval allows for: the metric's, but for a count only what these games can hold.

    Random stopping and tool calls set no useful limit, so there it is at least twice a `large_value` of the sample.
    """
    low, high = span_of(metric, cells, seats)
    if not BY_NAME[metric].is_count:
        return low, high
    most = high / MAX_ROUNDS * max(cell.game.rounds for cell in cells)
    return low, min(most, max(2 * large_value, *(cell.game.likely_longest for cell in cells)))


def level_key(level: Any) -> Level:
    """Make a level sortable and hashable. Numbers sort by size, and before all else."""
    if isinstance(level, int | float) and not isinstance(level, bool):
        return (0, level, "")
    return (1, 0, level) if isinstance(level, str) else (2, 0, json.dumps(level, sort_keys=True))


def factor_key(factors: Mapping[str, Any]) -> FactorKey:
    """Make a set of factors sortable and hashable."""
    return tuple(sorted((name, level_key(level)) for name, level in factors.items()))


def studied_in(cells: Iterable[Cell]) -> list[str]:
    """The agents that are more than opponents: those in seat A, and in a room also those that people met."""
    seated = (each for cell in cells for each in (cell.a, cell.b)[: 1 + cell.a.traits.waits_for_person])
    return list(dict.fromkeys(each.slug for each in seated))


def require_agent(slug: str, cells: Iterable[Cell]) -> None:
    """Refuse a slug that plays in none of these cells."""
    known = sorted({entrant.slug for cell in cells for entrant in (cell.a, cell.b)})
    if slug not in known:
        raise Invalid(
            f"'{slug[:100]}' does not play in this experiment; use one of {', '.join(known[:20])}."
            + suggest(slug, known)
        )
