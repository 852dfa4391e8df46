"""What a user's own agent is shown in a round. It never holds the seed, the match's length or a pending move."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pd_arena.game.draws import ROUNDS_A_BLOCK, Purpose, block_of_draws
from pd_arena.game.moves import Seat


@dataclass(frozen=True, slots=True)
class OwnPayoffs(Mapping[str, float]):
    """The four payoffs of one seat. Read them as `payoffs.reward` or as `payoffs["reward"]`."""

    temptation: float
    reward: float
    punishment: float
    sucker: float

    __eq__ = Mapping.__eq__

    def __getitem__(self, name: str) -> float:
        return {each: float(getattr(self, each)) for each in self}[name]

    def __iter__(self) -> Iterator[str]:
        return iter(("temptation", "reward", "punishment", "sucker"))

    def __len__(self) -> int:
        return 4


class Observation(NamedTuple):
    """What an agent that is a function gets in each round."""

    match: int
    """The match's id."""
    seat: Seat
    round: int
    """From 1."""
    own: str
    """The agent's finished rounds as they were played, such as "CCD"."""
    other: str
    """The opponent's, likewise."""
    chosen: str
    """The agent's own moves before noise."""
    score: float
    other_score: float
    payoffs: OwnPayoffs
    """What its own seat earns. The opponent's payoffs may differ."""
    memory: dict[str, Any]
    """JSON values of the agent's own, for this match and seat. Change it in place. It is saved with the rounds."""
    rng: random.Random
    """Random numbers that the match's seed fixes."""


View = Observation  # its public name


class RoundRandom(random.Random):
    """Random numbers that start afresh in each round, so that a resumed or forked match draws the same ones.

    A round's first number is the draw that a policy would get in its seat. Most agents need no other, which
    spares them the seeding of a generator: that takes longer than all the rest of a round.
    """

    def __init__(self, seed: int, seat: Seat) -> None:
        self.round = 0  # its player sets this
        self._seed, self._seat = seed, seat
        self._block = -1
        self._draws: tuple[float, ...] = ()
        self._drawn_in = self._seeded_in = -1

    def _first_draw(self) -> float:
        block, index = divmod(self.round - 1, ROUNDS_A_BLOCK)
        if block != self._block:
            self._block, self._draws = block, block_of_draws(self._seed, block, self._seat, Purpose.MOVE)
        return self._draws[index]

    def _start_round(self) -> None:
        if self._seeded_in != self.round:
            self.seed(int(self._first_draw() * 2**53))

    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(a, version)
        self._drawn_in = self._seeded_in = self.round

    def random(self) -> float:
        if self._drawn_in != self.round:
            self._drawn_in = self.round
            return self._first_draw()
        self._start_round()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._start_round()
        return super().getrandbits(k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)  # the usual way keeps a number for the next call
