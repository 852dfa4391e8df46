"""Which known strategy one seat's moves in one match are most like."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from pydantic import Field

from pd_arena.analysis.planes import Floats
from pd_arena.analysis.sfem import Evidence, candidates_named, evidence, levels_of
from pd_arena.game.grid import Grid
from pd_arena.schema import Public

_BETAS = np.linspace(0.5, 0.999, 500)[:, None]


class Likeness(Public):
    """How well one policy accounts for the moves that a player chose."""

    policy: str
    agreement: float = Field(description="The mean chance that it gave to the moves chosen; 1 is every move.")
    log_likelihood: float = Field(description="Allowing for slips, at the rate that suits it best.")


def likenesses(grid: Grid, past: Grid | None = None) -> list[Likeness]:
    """Compare seat A with each default candidate, the nearest first. Empty before any round.

    `past` is the start of `grid`, if another player made those moves. They then count only as history.
    """
    if grid.lengths.sum() == (past.lengths.sum() if past else 0):
        return []
    counts = {}
    for name, machine in candidates_named().items():
        counts[name] = evidence(grid, {name: machine}).sum(axis=0)
        if past and past.lengths.any():
            counts[name] -= evidence(past, {name: machine}).sum(axis=0)
    return likenesses_in(counts)


def likenesses_in(evidence_by_name: Mapping[str, Evidence]) -> list[Likeness]:
    """The same, from one player's evidence under each default candidate."""
    found = []
    for name, counts in evidence_by_name.items():
        chances, logs = _predictions(name)
        agreement, fit = chances @ counts / counts.sum(), (logs @ counts).max()
        found.append(Likeness(policy=name, agreement=round(agreement, 6), log_likelihood=round(fit, 6)))
    return sorted(found, key=lambda each: (-each.log_likelihood, -each.agreement))


@cache
def _predictions(name: str) -> tuple[Floats, Floats]:
    """A candidate's chance of each kind of move, and the logarithm of that at each rate of slips."""
    levels = levels_of(candidates_named()[name])
    chances = np.array([chance for level in levels for chance in (level, 1 - level)])
    return chances, np.log(_BETAS * chances + (1 - _BETAS) * (1 - chances))
