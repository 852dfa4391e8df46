"""How each seat of a match played."""

from dataclasses import astuple

from pydantic import Field
from sqlmodel import Session

from pd_arena.analysis.metrics import Metrics, as_rows, grid_metrics
from pd_arena.analysis.nearest import Likeness, likenesses
from pd_arena.db.tables.games import CellRow
from pd_arena.game.grid import Grid
from pd_arena.game.moves import SEATS, Record, Seat, other_seat
from pd_arena.schema import Public
from pd_arena.views.matches import find_match


class SeatProfile(Public):
    agent: str
    first_round: int = Field(description="In a fork, the rounds before this were another player's.")
    rounds: int = Field(description="How many rounds this player played.")
    metrics: Metrics = Field(description="Of the moves that it chose, before noise. `payoff` is what it got.")
    nearest: list[str] = Field(description="More than one where these rounds cannot tell them apart.")
    strategies: list[Likeness] = Field(description="The nearest first.")


class MatchProfile(Public):
    rounds: int
    a: SeatProfile
    b: SeatProfile


def show_profile(session: Session, match_id: int) -> MatchProfile:
    match, cell = find_match(session, match_id)
    a, b = (_seat(cell, seat, match.record) for seat in SEATS)
    return MatchProfile(rounds=match.rounds_played, a=a, b=b)


def _seat(cell: CellRow, seat: Seat, record: Record) -> SeatProfile:
    other, first = other_seat(seat), cell.first_round_of(seat)
    whole = Record(record.moves(seat), record.moves(other), record.chosen(seat), record.chosen(other))
    played, met, chosen, others = (moves[first - 1 :] for moves in astuple(whole))
    both = Grid.of([Record(chosen, met, chosen, others), Record(played, met, chosen, others)])
    as_chosen, as_played = as_rows(grid_metrics(both, cell.game.payoffs_of(seat)))
    strategies = likenesses(Grid.of([whole]), Grid.of([whole.first(first - 1)]))
    fits = [(each.log_likelihood, each.agreement) for each in strategies]
    return SeatProfile(
        agent=cell.entrant(seat).slug,
        first_round=first,
        rounds=len(chosen),
        metrics=as_chosen | {"payoff": as_played["payoff"]},
        nearest=[each.policy for each, fit in zip(strategies, fits, strict=True) if fit == fits[0]],
        strategies=strategies,
    )
