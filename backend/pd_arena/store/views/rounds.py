"""The rounds of a match, derived from its moves."""

from dataclasses import dataclass

from pydantic import Field
from sqlmodel import Session, select

from pd_arena.game.moves import SEATS, Move, other_seat
from pd_arena.game.players import Turn
from pd_arena.schema import Public
from pd_arena.store.matches import get_match
from pd_arena.store.status import Reason, Status
from pd_arena.store.tables.games import TurnRow


class SeatRound(Turn):
    move: Move
    chosen: Move = Field(description="The move before noise.")
    payoff: float
    score: float = Field(description="The total after this round.")


class Round(Public):
    number: int
    a: SeatRound
    b: SeatRound


@dataclass(frozen=True, slots=True)
class Stretch:
    """Some rounds, and how the match stood when they were read."""

    rounds: list[Round]
    rounds_played: int
    status: Status
    error: Reason | None


def read_rounds(session: Session, match_id: int, after: int, limit: int) -> Stretch:
    match, cell = get_match(session, match_id)
    record, payoffs = match.record, cell.game.payoffs
    after, last = min(after, len(record)), min(after + limit, len(record))
    query = select(TurnRow).where(TurnRow.match_id == match_id, TurnRow.round > after, TurnRow.round <= last)
    turns = {(row.round, row.seat): dict(row.turn) for row in session.exec(query)} if last > after else {}
    sides: dict[str, list[SeatRound]] = {seat: [] for seat in SEATS}
    for seat in SEATS:
        own, other, chosen = record.moves(seat), record.moves(other_seat(seat)), record.chosen(seat)
        score = payoffs.score(own[:after], other[:after])
        for index in range(after, last):
            payoff = payoffs.payoff(own[index], other[index])
            score = round(score + payoff, 9)
            played = {"move": own[index], "chosen": chosen[index], "payoff": payoff, "score": score}
            sides[seat].append(SeatRound.model_validate(played | turns.get((index + 1, seat), {})))
    pairs = enumerate(zip(sides["a"], sides["b"], strict=True), after + 1)
    return Stretch([Round(number=n, a=a, b=b) for n, (a, b) in pairs], len(record), match.status, match.error)
