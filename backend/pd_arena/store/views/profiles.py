"""How each seat of a match played."""

from pydantic import Field
from sqlmodel import Session

from pd_arena.analysis.metrics import Metrics, as_rows, grid_metrics
from pd_arena.analysis.nearest import Likeness, likenesses
from pd_arena.game.grid import Grid
from pd_arena.game.payoffs import Payoffs
from pd_arena.schema import Public
from pd_arena.store.matches import get_match


class SeatProfile(Public):
    agent: str
    metrics: Metrics
    nearest: list[str] = Field(description="More than one where these rounds cannot tell them apart.")
    strategies: list[Likeness] = Field(description="The nearest first.")


class MatchProfile(Public):
    rounds: int
    a: SeatProfile
    b: SeatProfile


def show_profile(session: Session, match_id: int) -> MatchProfile:
    match, cell = get_match(session, match_id)
    grid, payoffs = Grid.of([match.record]), cell.game.payoffs
    return MatchProfile(
        rounds=match.rounds_played,
        a=_seat(cell.agent_a, grid, payoffs),
        b=_seat(cell.agent_b, grid.swapped(), payoffs),
    )


def _seat(agent: str, grid: Grid, payoffs: Payoffs) -> SeatProfile:
    strategies = likenesses(grid)
    fits = [(each.log_likelihood, each.agreement) for each in strategies]
    return SeatProfile(
        agent=agent,
        metrics=as_rows(grid_metrics(grid, payoffs))[0],
        nearest=[each.policy for each, fit in zip(strategies, fits, strict=True) if fit == fits[0]],
        strategies=strategies,
    )
