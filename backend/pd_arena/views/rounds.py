"""The rounds of a match, derived from its moves."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col

from pd_arena.db.rows import missing
from pd_arena.db.tables.games import CellRow, MatchRow, TurnRow, not_hidden
from pd_arena.game.moves import SEATS, Move, Record, other_seat
from pd_arena.game.players import Turn
from pd_arena.schema import Public, Reason, Status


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
class RoundsRead:
    """Some rounds, and how the match stood when they were read."""

    rounds: list[Round]
    rounds_played: int
    status: Status
    error: Reason | None


_MATCH = (
    sa.select(
        col(MatchRow.moves),
        col(MatchRow.rounds_played),
        col(MatchRow.status),
        col(MatchRow.error),
        col(CellRow.game),
    )
    .join(CellRow)
    .where(col(MatchRow.id) == sa.bindparam("id"), not_hidden(CellRow.experiment_id))
)
_TURNS = sa.select(col(TurnRow.round), col(TurnRow.seat), col(TurnRow.facts), col(TurnRow.reasoning)).where(
    col(TurnRow.match_id) == sa.bindparam("id"),
    col(TurnRow.round).between(sa.bindparam("first"), sa.bindparam("last")),
)


def read_rounds(session: Session, match_id: int, after: int, limit: int) -> RoundsRead:
    """The rounds that follow round `after`. Streams run this for every round, so it skips the ORM."""
    match = session.connection().execute(_MATCH, {"id": match_id}).first() if 0 <= match_id < 2**63 else None
    if match is None:
        raise missing(MatchRow, match_id)
    record = Record.unpack(match.moves, match.rounds_played)
    after, last = min(after, len(record)), min(after + limit, len(record))
    if last == after:
        return RoundsRead([], len(record), match.status, match.error)
    rows = session.connection().execute(_TURNS, {"id": match_id, "first": after + 1, "last": last})
    turns = {(row.round, row.seat): {**vars(row.facts), "reasoning": row.reasoning} for row in rows}
    sides: dict[str, list[SeatRound]] = {seat: [] for seat in SEATS}
    for seat in SEATS:
        own, other, chosen = record.moves(seat), record.moves(other_seat(seat)), record.chosen(seat)
        payoffs = match.game.payoffs_of(seat)
        score = payoffs.score(own[:after], other[:after])
        for index in range(after, last):
            payoff = payoffs.payoff(own[index], other[index])
            score = round(score + payoff, 9)
            played = {"move": own[index], "chosen": chosen[index], "payoff": payoff, "score": score}
            sides[seat].append(SeatRound.model_validate(played | turns.get((index + 1, seat), {})))
    pairs = enumerate(zip(sides["a"], sides["b"], strict=True), after + 1)
    return RoundsRead(
        [Round(number=n, a=a, b=b) for n, (a, b) in pairs], len(record), match.status, match.error
    )
