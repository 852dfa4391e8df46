"""Estimated strategies for each agent of an experiment, under each set of factors."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from pd_arena.analysis.runs import side_by_side
from pd_arena.analysis.sfem import Evidence, MixtureEstimate, estimate_all, evidence
from pd_arena.experiments.results.cells import (
    Cell,
    FactorKey,
    Matches,
    Played,
    Side,
    factor_key,
    require_agent,
)
from pd_arena.experiments.results.document import Subject
from pd_arena.game.policies import Machine
from pd_arena.schema import Public

_COST_A_FIT, _COST_A_BATCH = 20_000, 2_000_000


class Fit(MixtureEstimate, Subject):
    """The mixture of strategies that best accounts for one agent's play."""


class Strategies(Public):
    fits: list[Fit]


@dataclass(slots=True)
class Units:
    """The evidence about one agent under one set of factors."""

    subject: Subject
    matches: list[Evidence] = field(default_factory=list)
    people: dict[str, Evidence] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(map(len, self.matches)) + len(self.people)


def cells_of(agent: str | None, cells: Sequence[Cell]) -> list[Cell]:
    """Keep the cells in which the agent plays; without one, all."""
    if agent is not None:
        require_agent(agent, cells)
    return [cell for cell in cells if agent in (None, cell.a.slug, cell.b.slug)]


def gather(played: Played, candidates: Mapping[str, Machine], agent: str | None = None) -> list[Units]:
    """Collect evidence from completed matches, of every agent unless one is named."""
    sides = [
        (cell, done, side)
        for cell, matches in played
        if len((done := matches.completed()).grid)
        for side in cell.sides
        if agent in (None, side.agent.slug)
    ]
    seats = [(done, seat) for _, done, side in sides for seat in side.seats]
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)  # small cells of about one length go together
    for place, (done, seat) in enumerate(seats):
        alike[(seat, done.grid.codes.shape[1].bit_length()) if done.few else place].append(place)
    found: dict[int, Evidence] = {}
    for places in alike.values():
        grid, starts = side_by_side([seats[place][0].grid for place in places])
        counts = evidence(grid if seats[places[0]][1] == "a" else grid.swapped(), candidates)
        # Two seats make 20,000 moves at most.
        found.update(zip(places, np.split(counts.astype(np.uint16), starts[1:]), strict=True))
    in_order = (found[place] for place in range(len(seats)))
    return [_units(cell, done, side, [next(in_order) for _ in side.seats]) for cell, done, side in sides]


def join(gathered: Iterable[Iterable[Units]]) -> list[Units]:
    """Combine gathered evidence into one `Units` for each agent under each set of factors."""
    found: dict[tuple[FactorKey, str], Units] = {}
    for part in chain.from_iterable(gathered):
        units = found.setdefault((factor_key(part.subject.factors), part.subject.agent), Units(part.subject))
        units.matches += part.matches
        for person, counts in part.people.items():
            units.people[person] = counts + units.people.get(person, 0)
    return [found[key] for key in sorted(found)]


def batches_of(subjects: Sequence[Units]) -> Iterator[list[Units]]:
    """Runs of subjects, each enough work to hand to a process."""
    batch: list[Units] = []
    for units in subjects:
        batch.append(units)
        if cost_of(batch) >= _COST_A_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def cost_of(subjects: Sequence[Units]) -> int:
    """As the number of rounds that could be played in that time."""
    return sum(_COST_A_FIT + 100 * units.size for units in subjects)


def fit_all(subjects: Sequence[Units], candidates: Mapping[str, Machine]) -> list[Fit]:
    """Estimate the mixture of candidates that best explains each subject's evidence."""
    fitted = estimate_all(
        [np.vstack([*each.matches, *each.people.values()]) for each in subjects], candidates
    )
    return [Fit(**dict(units.subject), **dict(each)) for units, each in zip(subjects, fitted, strict=True)]


def fit(units: Units, candidates: Mapping[str, Machine]) -> Fit:
    """Estimate the mixture of candidates for one agent."""
    return fit_all([units], candidates)[0]


def write_fits(subjects: Sequence[Units], candidates: Mapping[str, Machine]) -> str:
    """The items of a JSON list."""
    return ",".join(each.model_dump_json() for each in fit_all(subjects, candidates))


def _units(cell: Cell, done: Matches, side: Side, by_seat: Sequence[Evidence]) -> Units:
    """A seat with a subject is evidence of that person. In self-play, an unnamed seat beside it is left out."""
    factors = cell.factors_in(side.seats[0])
    units = Units(Subject(agent=side.agent.slug, factors=factors, simulated=side.agent.simulated))
    alone = np.ones(len(done.grid), np.bool_)
    for seat, counts in zip(side.seats, by_seat, strict=True):
        for row, person in enumerate((done.subjects if seat == "a" else done.subjects_b) or ()):
            if person is not None:
                alone[row] = False
                units.people[person] = counts[row].astype(np.int64) + units.people.get(person, 0)
    units.matches.append(np.add.reduce(by_seat).astype(np.uint16)[alone])
    return units
