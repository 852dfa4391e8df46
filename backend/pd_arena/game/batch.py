"""The batch engine: matches between machines, stepped together as arrays.

It reads the same tables and draws as the live loop, so a match comes out the same either way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.draws import Purpose, Words, draws, keys_of, thresholds_of, whole_draws
from pd_arena.game.grid import Grid
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game

_DRAWS_AT_ONCE = 2**17  # so that they stay in the processor's cache


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two machines, which play one match for each seed."""

    a: Machine
    b: Machine
    seeds: Words


class _Seeds:
    """The different seeds of a batch. Cells that share an opponent share seeds, so each draw is hashed once."""

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        places: dict[bytes, slice] = {}
        size = 0
        for pairing in pairings:
            if (name := pairing.seeds.tobytes()) not in places:
                places[name] = slice(size, size := size + len(pairing.seeds))
        self.keys = keys_of(np.frombuffer(b"".join(places), np.uint64))
        self._places: list[slice] = []
        for pairing in pairings:
            place = places[pairing.seeds.tobytes()]
            if self._places and self._places[-1].stop == place.start:  # one copy serves both
                place = slice(self._places.pop().start, place.stop)
            self._places.append(place)

    def spread(self, by_seed: NDArray[Any]) -> NDArray[Any]:
        """From a column for each seed to a column for each match."""
        return np.concatenate([by_seed[..., place] for place in self._places], axis=-1)


class _Side:
    """One seat of every match: the machines joined into one table, and each match's state in it.

    A state is held as the place of its four targets.
    """

    def __init__(self, seat: Seat, machines: Sequence[Machine], matches: Sequence[int]) -> None:
        starts: dict[Machine, int] = {}
        chances: list[float] = []
        targets: list[int] = []
        # Outcomes arrive as seen from seat A, so B's tables have CD and DC exchanged.
        order = (0, 1, 2, 3) if seat == "a" else (0, 2, 1, 3)
        for machine in dict.fromkeys(machines):
            start = starts[machine] = len(chances)
            chances += [state.cooperate for state in machine.states]
            targets += [start + state.next[outcome] for state in machine.states for outcome in order]
        self._seat = seat
        self._by_chance = any(0 < chance < 1 for chance in chances)
        self._thresholds = thresholds_of(chances).repeat(4)
        self._targets = 4 * np.array(targets, np.intp)
        self._states = 4 * np.repeat(np.array([starts[machine] for machine in machines], np.intp), matches)

    def draws(self, seeds: _Seeds, rounds: range) -> Words:
        """The draws for its moves, by round and match. Where every chance is 0 or 1, any draw will do."""
        if not self._by_chance:
            return np.zeros((len(rounds), 1), np.uint64)
        return seeds.spread(whole_draws(seeds.keys, rounds, self._seat, Purpose.MOVE))

    def choose(self, drawn: Words) -> NDArray[np.uint8]:
        return np.greater_equal(drawn, self._thresholds.take(self._states)).view(np.uint8)

    def advance(self, outcomes: NDArray[np.intp]) -> None:
        self._states += outcomes
        self._states = self._targets.take(self._states)


def play_batch(game: Game, pairings: Sequence[Pairing]) -> Grid:
    """Play all the matches, and give them in the order of their pairings and seeds."""
    counts, seeds = [len(pairing.seeds) for pairing in pairings], _Seeds(pairings)
    lengths = seeds.spread(_lengths(game, seeds.keys))
    a = _Side("a", [pairing.a for pairing in pairings], counts)
    b = _Side("b", [pairing.b for pairing in pairings], counts)
    codes = np.empty((int(lengths.max()), len(lengths)), np.uint8)
    step = max(1, _DRAWS_AT_ONCE // len(lengths))
    for start in range(0, len(codes), step):
        block = codes[start : start + step]
        rounds = range(start + 1, start + len(block) + 1)
        draws_a, draws_b = (a.draws(seeds, rounds), b.draws(seeds, rounds))
        flips = seeds.spread(_flips(game, seeds.keys, rounds))
        for row, drawn_a, drawn_b, flipped in zip(block, draws_a, draws_b, flips, strict=True):
            chosen = a.choose(drawn_a) * 2 + b.choose(drawn_b)
            played = chosen ^ flipped
            np.add(chosen * 4, played, out=row)
            outcomes = played.astype(np.intp)
            a.advance(outcomes)
            b.advance(outcomes)
    if game.stop_probability > 0:
        codes *= np.arange(len(codes))[:, None] < lengths
    return Grid(np.ascontiguousarray(codes.T), lengths)


def _flips(game: Game, keys: Words, rounds: range) -> NDArray[np.uint8]:
    """By round and seed, the bits of the outcome that noise turns."""
    flips = np.zeros((len(rounds), len(keys)), np.uint8)
    for seat in SEATS if game.noise else ():
        flips *= 2
        flips += (whole_draws(keys, rounds, seat, Purpose.NOISE) < thresholds_of(game.noise)).view(np.uint8)
    return flips


def _lengths(game: Game, keys: Words) -> NDArray[np.int64]:
    lengths = np.full(len(keys), game.rounds, np.int64)
    playing = np.arange(len(keys) if game.stop_probability > 0 else 0)
    for number in range(1, game.rounds):
        if not len(playing):
            break
        stops = draws(keys[playing], number, "a", Purpose.STOP) < game.stop_probability
        lengths[playing[stops]] = number
        playing = playing[~stops]
    return lengths
