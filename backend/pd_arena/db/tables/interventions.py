"""What a person did to a match: the fork it began as, and the round that waits for their move."""

from pydantic import Field

from pd_arena.game.moves import Move, Seat
from pd_arena.schema import Public


class Fork(Public):
    """Where a match branches from another."""

    match: int = Field(description="The match that it branches from, which holds the shared past's calls.")
    round: int = Field(description="The first round that may differ.")
    changed_moves: list[Seat] = Field(description="The seats whose move in that round was set by hand.")


class StoredFork(Fork):
    # By seat, the first round that its present player played. Forks of the first format lack it.
    first_rounds: dict[Seat, int] = {}

    def first_round_of(self, seat: Seat) -> int:
        return self.first_rounds.get(seat, self.round + bool(self.changed_moves))


class OpenRound(Public):
    """The round that a person is to move in. The other seat is not asked until they have."""

    round: int
    seat: Seat
    move: Move | None = Field(None, description="The person's move, once given.")
    message: str | None = Field(None, description="With chat, what the other seat wrote.")
    declared: Move | None = Field(None, description="With chat, the move that the other seat promised.")
