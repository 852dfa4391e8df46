"""A match between players that answer without waiting, played in one blocking loop.

It reads the same draws as `play`, so a match comes out the same either way, and it is some twenty times quicker.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Protocol

from pd_arena.game.draws import ROUNDS_A_BLOCK, Purpose, block_of_draws
from pd_arena.game.moves import OUTCOMES, Move, Record, Seat
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game

_OPPOSITE = {"C": "D", "D": "C"}
_OUTCOME = {pair: index for index, pair in enumerate(OUTCOMES)}


class QuickPlayer(Protocol):
    """A player that is asked once for each round, in order."""

    def choose(self, own: str, other: str, chosen: str) -> Move: ...


class QuickPolicy:
    """Follows a machine from the end of `own` and `other`."""

    def __init__(self, machine: Machine, seed: int, seat: Seat, own: str, other: str) -> None:
        self._states, self._state = machine.states, machine.state_after(own[:-1], other[:-1])
        self._draws = _draws(seed, len(own), seat, Purpose.MOVE, needed=not machine.deterministic)

    def choose(self, own: str, other: str, chosen: str) -> Move:
        if own:
            self._state = self._states[self._state].next[_OUTCOME[own[-1] + other[-1]]]
        return "C" if next(self._draws) < self._states[self._state].cooperate else "D"


def play_for(
    seconds: float,
    game: Game,
    seed: int,
    a: QuickPlayer,
    b: QuickPlayer,
    record: Record,
    is_stopped: Callable[[], bool],
) -> tuple[Record, Exception | None]:
    """Play on from `record` until the match ends, the time is up, it is stopped, or a player raises.

    Gives the finished rounds, and what was raised.
    """
    moves_a, moves_b, chosen_a, chosen_b = record.moves_a, record.moves_b, record.chosen_a, record.chosen_b
    noise, stop_probability, past = game.noise, game.stop_probability, len(record)
    chances = zip(
        range(past, game.rounds),
        _draws(seed, past, "a", Purpose.NOISE, needed=noise > 0),
        _draws(seed, past, "b", Purpose.NOISE, needed=noise > 0),
        _draws(seed, past, "a", Purpose.STOP, needed=stop_probability > 0),
        strict=False,
    )
    deadline, raised = time.monotonic() + seconds, None
    try:
        for _, noise_a, noise_b, stop in chances:
            move_a, move_b = a.choose(moves_a, moves_b, chosen_a), b.choose(moves_b, moves_a, chosen_b)
            chosen_a, chosen_b = chosen_a + move_a, chosen_b + move_b
            moves_a += _OPPOSITE[move_a] if noise_a < noise else move_a
            moves_b += _OPPOSITE[move_b] if noise_b < noise else move_b
            if stop < stop_probability or time.monotonic() > deadline or is_stopped():
                break
    except Exception as error:
        raised = error
    return Record(moves_a, moves_b, chosen_a, chosen_b), raised


def _draws(seed: int, past: int, seat: Seat, purpose: Purpose, *, needed: bool) -> Iterator[float]:
    """The draws of the rounds after `past`. Where every chance is 0 or 1, any number will do."""
    if not needed:
        return itertools.repeat(0.5)
    first, skipped = divmod(past, ROUNDS_A_BLOCK)
    blocks = (block_of_draws(seed, block, seat, purpose) for block in itertools.count(first))
    return itertools.islice(itertools.chain.from_iterable(blocks), skipped, None)
