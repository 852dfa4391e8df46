"""A cell's matches reduced to sums and bounded samples, which can be stored and extended.

`merge(summarise(cell, some), summarise(cell, others))` is exactly `summarise(cell, all of them)`.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from pd_arena.analysis import trajectories
from pd_arena.analysis.catalogue import METRICS
from pd_arena.analysis.intervals import Span
from pd_arena.analysis.metrics import Columns
from pd_arena.analysis.tally import Tally, tallies
from pd_arena.analysis.timeline import RoundSums, round_sums
from pd_arena.analysis.tracing import departures
from pd_arena.experiments.results.cells import Cell, Matches, Side, persona_rule, span_of
from pd_arena.experiments.results.scoring import side_metrics
from pd_arena.game.moves import PLAYED_A, PLAYED_B, Seat

SUMMARY_VERSION = 1  # raise it when a stored summary would no longer equal a new one

MAX_DOTS = 100
MAX_LAPSES = 20  # matches listed, and rounds listed of each

# Replicate, cooperation, payoff, match. The earliest replicates are kept.
DotRow = tuple[int, float, float, int]


class Lapse(NamedTuple):
    """A match in which a persona left its rule."""

    replicate: int
    seat: Seat
    total: int
    rounds: list[int]
    match: int


@dataclass(frozen=True, slots=True)
class MoveFacts:
    """Counts of a side's moves over every round played, also in matches that did not finish."""

    moves: int = 0
    defections: int = 0
    reasked: int = 0
    cut_off: int = 0
    refused_parameters: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)

    def __add__(self, other: "MoveFacts") -> "MoveFacts":
        return MoveFacts(
            self.moves + other.moves,
            self.defections + other.defections,
            self.reasked + other.reasked,
            self.cut_off + other.cut_off,
            sorted({*self.refused_parameters, *other.refused_parameters}),
            sorted({*self.models, *other.models}),
        )


@dataclass(frozen=True, slots=True)
class SideSummary:
    facts: MoveFacts = field(default_factory=MoveFacts)
    tallies: dict[str, Tally] = field(default_factory=dict)
    rounds: RoundSums = field(default_factory=RoundSums)
    dots: list[DotRow] = field(default_factory=list)
    deviations: int = 0
    lapses: list[Lapse] = field(default_factory=list)

    def __add__(self, other: "SideSummary") -> "SideSummary":
        return SideSummary(
            self.facts + other.facts,
            {name: self.tally(name) + other.tally(name) for name in self.tallies | other.tallies},
            self.rounds + other.rounds,
            sorted(self.dots + other.dots)[:MAX_DOTS],
            self.deviations + other.deviations,
            sorted(self.lapses + other.lapses)[:MAX_LAPSES],
        )

    def tally(self, metric: str) -> Tally:
        return self.tallies.get(metric) or Tally()


class CellSummary(BaseModel):
    """A cell's matches as sums. Store it with `model_dump_json`, as text: its integers outgrow 64 bits."""

    statuses: dict[str, int] = {}
    with_subject: int = 0
    trajectories: str = ""
    sides: list[SideSummary] = []


def summarise(cell: Cell, matches: Matches) -> CellSummary:
    done = matches.completed()
    statuses = Counter(matches.statuses or ()) | Counter(completed=len(done.grid))
    facts = [_facts(matches, side) for side in cell.sides]
    if not len(done.grid):
        return CellSummary(statuses=statuses, sides=[SideSummary(each) for each in facts])
    spans = {metric.name: span_of(metric.name, [cell]) for metric in METRICS}
    sides = zip(cell.sides, side_metrics(cell, done), facts, strict=True)
    return CellSummary(
        statuses=statuses,
        with_subject=sum(subject is not None for subject in done.subjects or ()),
        # By the order of the slugs, so that a game is the same game in the cell with the seats exchanged.
        trajectories=trajectories.sketch(done.grid, swap_seats=cell.a.slug > cell.b.slug),
        sides=[_side(done, side, columns, each, spans) for side, columns, each in sides],
    )


def merge(first: CellSummary, second: CellSummary) -> CellSummary:
    """Combine two summaries of one cell that share no match."""
    return CellSummary(
        statuses=Counter(first.statuses) + Counter(second.statuses),
        with_subject=first.with_subject + second.with_subject,
        trajectories=trajectories.join([first.trajectories, second.trajectories]),
        sides=[x + y for x, y in zip_longest(first.sides, second.sides, fillvalue=SideSummary())],
    )


def _facts(matches: Matches, side: Side) -> MoveFacts:
    turns = [each.turn for _, each in matches.turns_played(side.seats)]
    bits = [PLAYED_A if seat == "a" else PLAYED_B for seat in side.seats]
    return MoveFacts(
        moves=len(bits) * int(matches.grid.lengths.sum()),
        defections=sum(int(np.count_nonzero(matches.grid.codes & bit)) for bit in bits),
        reasked=sum(turn.reasked for turn in turns),
        cut_off=sum(turn.cut_off for turn in turns),
        refused_parameters=sorted({name for turn in turns for name in turn.refused_parameters}),
        models=sorted({turn.model for turn in turns if turn.model}),
    )


def _side(
    done: Matches, side: Side, columns: Columns, facts: MoveFacts, spans: dict[str, Span]
) -> SideSummary:
    replicates = np.asarray(done.replicates, np.int64)
    dots = (replicates, columns["cooperation"].round(10), columns["payoff"].round(10), np.asarray(done.ids))
    earliest = np.lexsort(dots[::-1])[:MAX_DOTS]
    deviations, lapses = _lapses(done, side) if (columns["adherence"] < 1).any() else (0, [])
    return SideSummary(
        facts,
        tallies(columns, replicates, spans),
        round_sums(done.grid, side.seats),
        list(zip(*(column[earliest].tolist() for column in dots), strict=True)),
        deviations,
        lapses,
    )


def _lapses(done: Matches, side: Side) -> tuple[int, list[Lapse]]:
    rule = persona_rule(side.agent)
    assert rule is not None
    lapses = []
    for seat in side.seats:
        left = departures(rule, done.seen_from(seat))
        for row in np.flatnonzero(left.any(axis=1)).tolist():
            rounds = np.flatnonzero(left[row]) + 1
            listed = rounds[:MAX_LAPSES].tolist()
            lapses.append(Lapse(int(done.replicates[row]), seat, len(rounds), listed, int(done.ids[row])))
    return sum(lapse.total for lapse in lapses), sorted(lapses)[:MAX_LAPSES]
