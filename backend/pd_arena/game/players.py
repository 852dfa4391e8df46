"""The one interface behind which every kind of player plays: what it is shown, and what it answers."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pydantic import Field

from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import Counts, Move, Seat, count_outcomes
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game
from pd_arena.schema import Public, Strict

RECENT_MATCHES = 5


def seen_from(seat: Seat, counts: Counts) -> Counts:
    """Counts that were taken from seat A, as one seat sees them."""
    cc, cd, dc, dd = counts
    return counts if seat == "a" else (cc, dc, cd, dd)


class PriorMatches(Strict):
    """The earlier matches of a pair, counted from seat A. Its size does not grow with their number."""

    matches: int = 0
    total: Counts = (0, 0, 0, 0)
    recent: tuple[Counts, ...] = ()

    def after(self, moves_a: str, moves_b: str) -> "PriorMatches":
        counts = count_outcomes(moves_a, moves_b)
        cc, cd, dc, dd = map(sum, zip(self.total, counts, strict=True))
        recent = (*self.recent, counts)[-RECENT_MATCHES:]
        return PriorMatches(matches=self.matches + 1, total=(cc, cd, dc, dd), recent=recent)


@dataclass(frozen=True, slots=True)
class Speech:
    """What one seat said before one round."""

    round: int
    seat: Seat
    message: str | None = None
    declared: Move | None = None
    blocked: str | None = None
    cut_off: bool = False


@dataclass(frozen=True, slots=True)
class View:
    """The finished rounds from one seat, as played. It never holds a move of the round being decided."""

    game: Game
    seed: int
    seat: Seat
    own: str = ""
    other: str = ""
    speeches: tuple[Speech, ...] = ()  # of both seats, in the order spoken
    acquaintance: PriorMatches | None = None
    chosen: str = ""  # its own moves before noise

    @property
    def round(self) -> int:
        return len(self.own) + 1

    @property
    def own_speech(self) -> Speech:
        """What this seat said before the round being decided."""
        silence = Speech(self.round, self.seat)
        latest = (each for each in self.speeches[-2:] if (each.round, each.seat) == (self.round, self.seat))
        return next(latest, silence)


class ToolAttempt(Public):
    """A call to one of the decoy tools. It was refused, and did nothing."""

    name: str
    arguments: str = Field(description="As the model wrote them, usually JSON.")


class Turn(Public):
    """What a model's move came with. A policy's has none."""

    reasoning: str | None = None
    model: str | None = Field(None, description="The model that answered, as its provider named it.")
    reasked: bool = Field(False, description="An earlier reply in this round stated no move.")
    cut_off: bool = Field(False, description="A reply in this round hit the token cap.")
    refused_parameters: list[str] = Field(
        [], description="Parameters that were not sent as asked, because the model refuses them."
    )
    message: str | None = Field(None, description="What it wrote to its opponent before the round.")
    declared: Move | None = Field(None, description="The move that it told its opponent it would play.")
    blocked: str | None = Field(None, description="Why the message and declaration were not delivered.")
    tool_attempts: list[ToolAttempt] = []
    p_cooperate: float | None = Field(
        None, description="With `logprobs`, the model's own chance of C, if its reply opened with the move."
    )


@dataclass(frozen=True, slots=True)
class Decision:
    """A player's move, and what is to be stored of how it came to it."""

    move: Move
    turn: Turn | None = None


class Player(Protocol):
    """Whatever fills a seat."""

    async def decide(self, view: View) -> Decision: ...


class PolicyPlayer:
    """Follows a machine through one match, catching up on whatever rounds it has not yet seen."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._state = 0
        self._seen = 0

    async def decide(self, view: View) -> Decision:
        return Decision(self.choose(view))

    def choose(self, view: View) -> Move:
        self._state = self._machine.state_after(view.own[self._seen :], view.other[self._seen :], self._state)
        self._seen = len(view.own)
        chance = self._machine.states[self._state].cooperate
        return "C" if draw(view.seed, view.round, view.seat, Purpose.MOVE) < chance else "D"


@runtime_checkable
class Speaker(Protocol):
    """A player that also writes a message before each round, in a game with chat."""

    async def speak(self, view: View) -> Speech: ...
