"""Which known strategy one seat's moves in one match are most like."""

import numpy as np
from pydantic import Field

from pd_arena.analysis.sfem import candidates_named, evidence, levels_of
from pd_arena.game.grid import Grid
from pd_arena.schema import Public

_BETAS = np.linspace(0.5, 0.999, 500)[:, None]


class Likeness(Public):
    policy: str
    agreement: float = Field(description="The mean chance that it gave to the moves chosen; 1 is every move.")
    log_likelihood: float = Field(description="Allowing for slips, at the rate that suits it best.")


def likenesses(grid: Grid, past: Grid | None = None) -> list[Likeness]:
    """Compare seat A with each default candidate, the nearest first. Empty before any round.

    `past` is the start of `grid`, if another player made those moves. They then count only as history.
    """
    found = []
    rounds = grid.lengths.sum() - (past.lengths.sum() if past else 0)
    for name, machine in candidates_named().items() if rounds else ():
        counts = evidence(grid, {name: machine}).sum(axis=0)
        if past and past.lengths.any():
            counts = counts - evidence(past, {name: machine}).sum(axis=0)
        chances = np.array([chance for level in levels_of(machine) for chance in (level, 1 - level)])
        fit = (np.log(_BETAS * chances + (1 - _BETAS) * (1 - chances)) @ counts).max()
        agreement = chances @ counts / counts.sum()
        found.append(Likeness(policy=name, agreement=round(agreement, 6), log_likelihood=round(fit, 6)))
    return sorted(found, key=lambda each: (-each.log_likelihood, -each.agreement))
