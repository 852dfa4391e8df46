"""Estimated strategies for each agent of an experiment, under each set of factors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from pd_arena.analysis.sfem import Evidence, MixtureEstimate, estimate, evidence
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


class Fit(MixtureEstimate, Subject):
    pass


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
    return [
        _units(cell, done, side, candidates)
        for cell, matches in played
        if len((done := matches.completed()).grid)
        for side in cell.sides
        if agent in (None, side.agent.slug)
    ]


def join(gathered: Iterable[Iterable[Units]]) -> list[Units]:
    """Combine gathered evidence into one `Units` for each agent under each set of factors."""
    found: dict[tuple[FactorKey, str], Units] = {}
    for part in chain.from_iterable(gathered):
        units = found.setdefault((factor_key(part.subject.factors), part.subject.agent), Units(part.subject))
        units.matches += part.matches
        for person, counts in part.people.items():
            units.people[person] = counts + units.people.get(person, 0)
    return [found[key] for key in sorted(found)]


def fit(units: Units, candidates: Mapping[str, Machine]) -> Fit:
    """Estimate the mixture of candidates that best explains one agent's evidence."""
    fitted = estimate(np.vstack([*units.matches, *units.people.values()]), candidates)
    return Fit(**dict(units.subject), **dict(fitted))


def _units(cell: Cell, done: Matches, side: Side, candidates: Mapping[str, Machine]) -> Units:
    """A seat with a subject is evidence of that person. In self-play, an unnamed seat beside it is left out."""
    factors = cell.factors_in(side.seats[0])
    units = Units(Subject(agent=side.agent.slug, factors=factors, simulated=side.agent.simulated))
    by_seat = [evidence(done.seen_from(seat), candidates) for seat in side.seats]
    alone = np.ones(len(done.grid), np.bool_)
    for seat, counts in zip(side.seats, by_seat, strict=True):
        for row, person in enumerate((done.subjects if seat == "a" else done.subjects_b) or ()):
            if person is not None:
                alone[row] = False
                units.people[person] = counts[row] + units.people.get(person, 0)
    # Two seats make 20,000 moves at most.
    units.matches.append(np.add.reduce(by_seat).astype(np.uint16)[alone])
    return units
