"""Estimated strategies for each agent of an experiment, under each set of factors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pd_arena.analysis.sfem import Estimate, Evidence, estimate, evidence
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
from pd_arena.game.machine import Machine
from pd_arena.schema import Public


class Fit(Estimate, Subject):
    pass


class Strategies(Public):
    fits: list[Fit]


@dataclass(slots=True)
class _Units:
    subject: dict[str, Any] = field(default_factory=dict)
    matches: list[Evidence] = field(default_factory=list)
    people: dict[str, Evidence] = field(default_factory=dict)

    def add(self, matches: Matches, side: Side, candidates: Mapping[str, Machine]) -> None:
        """A subject is whoever sat in seat A, so in self-play the other seat is no evidence of them."""
        by_seat = [evidence(matches.seen_from(seat), candidates) for seat in side.seats]
        alone = np.ones(len(matches.grid), np.bool_)
        for row, person in enumerate(matches.subjects or () if "a" in side.seats else ()):
            if person is not None:
                alone[row] = False
                self.people[person] = by_seat[0][row] + self.people.get(person, 0)
        self.matches.append(np.sum(by_seat, axis=0)[alone])


def cells_of(agent: str | None, cells: Sequence[Cell]) -> list[Cell]:
    """Those that `fit_strategies` needs for this agent."""
    if agent is not None:
        require_agent(agent, cells)
    return [cell for cell in cells if agent in (None, cell.a.slug, cell.b.slug)]


def fit_strategies(played: Played, candidates: Mapping[str, Machine], agent: str | None = None) -> Strategies:
    """From completed matches; of every agent unless one is named."""
    found: defaultdict[tuple[FactorKey, str], _Units] = defaultdict(_Units)
    for cell, matches in played:
        done = matches.completed()
        for side in cell.sides:
            if len(done.grid) and agent in (None, side.agent.slug):
                units = found[factor_key(cell.factors), side.agent.slug]
                units.subject = {
                    "agent": side.agent.slug,
                    "factors": cell.factors,
                    "simulated": side.agent.simulated,
                }
                units.add(done, side, candidates)
    fits = []
    for key in sorted(found):
        units = found.pop(key)
        fitted = estimate(np.vstack([*units.matches, *units.people.values()]), candidates)
        fits.append(Fit(**units.subject, **fitted.model_dump()))
    return Strategies(fits=fits)
