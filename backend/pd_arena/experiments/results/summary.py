"""A cell's matches reduced to sums and bounded samples, which can be stored and extended.

`merge(summarise(cell, some), summarise(cell, others))` is exactly `summarise(cell, all of them)`.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from pd_arena.analysis import trajectories
from pd_arena.analysis.catalogue import METRICS
from pd_arena.analysis.metrics import Columns
from pd_arena.analysis.runs import Starts, runs_of, side_by_side, slices_of
from pd_arena.analysis.tally import Tally, tallies_by_run
from pd_arena.analysis.timeline import RoundSums, round_sums_by_run
from pd_arena.analysis.tracing import departures
from pd_arena.experiments.results.cells import Cell, Matches, Side, persona_rule, span_of
from pd_arena.experiments.results.scoring import side_metrics
from pd_arena.game.grid import Grid
from pd_arena.game.moves import PLAYED_A, PLAYED_B, Seat

SUMMARY_VERSION = 1  # raise it when a stored summary would no longer equal a new one

NO_TALLY = Tally()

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
    """One side's sums over a cell's matches. Summaries of different matches can be added."""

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
        return self.tallies.get(metric) or NO_TALLY


class CellSummary(BaseModel):
    """A cell's matches as sums. Store it with `model_dump_json`, as text: its integers outgrow 64 bits."""

    statuses: dict[str, int] = {}
    with_subject: int = 0
    trajectories: str = ""
    sides: list[SideSummary] = []


def summarise(cell: Cell, matches: Matches) -> CellSummary:
    return summarise_all([(cell, matches)])[0]


def summarise_all(played: Sequence[tuple[Cell, Matches]]) -> list[CellSummary]:
    """Summarise each cell's matches. Small cells that are scored alike are worked through together."""
    summaries, done = [], [matches.completed() for _, matches in played]
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place, (cell, matches) in enumerate(played):
        statuses = dict(Counter(matches.statuses)) if matches.statuses else {}
        if completed := len(done[place].grid):
            statuses.setdefault("completed", completed)
            alike[_scoring(cell, done[place]) if done[place].few and not matches.turns else place].append(
                place
            )
        with_subject = sum(subject is not None for subject in done[place].subjects or ())
        sides = [] if completed else [SideSummary(_facts(matches, side)) for side in cell.sides]
        summaries.append(CellSummary(statuses=statuses, with_subject=with_subject, sides=sides))
    for places in alike.values():
        cell, runs = played[places[0]][0], [done[place] for place in places]
        grid, starts = side_by_side([each.grid for each in runs])
        ids, replicates = (
            np.concatenate([each.ids for each in runs]),
            np.concatenate([each.replicates for each in runs]),
        )
        joined = Matches(grid, ids, replicates, turns=runs[0].turns)
        # By the order of the slugs, so that a game is the same game in the cell with the seats exchanged.
        sketches = trajectories.sketches_by_run(grid, starts, swap_seats=cell.a.slug > cell.b.slug)
        by_side = [
            _sides(cell, side, joined, starts, columns, [_facts(played[place][1], side) for place in places])
            for side, columns in zip(cell.sides, side_metrics(cell, joined), strict=True)
        ]
        for place, sketch, *sides in zip(places, sketches, *by_side, strict=True):
            summaries[place].trajectories, summaries[place].sides = sketch, sides
    return summaries


def _scoring(cell: Cell, done: Matches) -> Hashable:
    """All that a summary takes from a cell without turns, and the rough length of its matches."""
    points = cell.game.payoffs.by_outcome, cell.game.payoffs_of("b").by_outcome
    seats = len(cell.sides), cell.a.slug > cell.b.slug, persona_rule(cell.a), persona_rule(cell.b)
    return points, seats, (done.grid.codes.shape[1] // 64).bit_length()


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


def _sides(
    cell: Cell, side: Side, done: Matches, starts: Starts, columns: Columns, facts: Sequence[MoveFacts]
) -> list[SideSummary]:
    """One side's summary for each run of the matches."""
    spans = {metric.name: span_of(metric.name, [cell]) for metric in METRICS}
    ids, replicates = np.asarray(done.ids), np.asarray(done.replicates, np.int64)
    dots = (replicates, columns["cooperation"].round(10), columns["payoff"].round(10), ids)
    order = np.lexsort((*dots[::-1], runs_of(starts, len(ids))))
    lapsed = np.logical_or.reduceat(columns["adherence"] < 1, starts).tolist()
    tallies = tallies_by_run(columns, replicates, spans, starts)
    rounds = round_sums_by_run(done.grid, side.seats, starts)
    summaries = []
    for place, run in enumerate(slices_of(starts, len(ids))):
        earliest = order[run][:MAX_DOTS]
        listed = list(zip(*(column[earliest].tolist() for column in dots), strict=True))
        deviations, lapses = _lapses(done, run, side) if lapsed[place] else (0, [])
        summaries.append(SideSummary(facts[place], tallies[place], rounds[place], listed, deviations, lapses))
    return summaries


def _lapses(all_runs: Matches, run: slice, side: Side) -> tuple[int, list[Lapse]]:
    grid = Grid(all_runs.grid.codes[run], all_runs.grid.lengths[run])
    done = Matches(grid, all_runs.ids[run], all_runs.replicates[run])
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
