"""The batch engine: matches between machines, stepped together as arrays.

It reads the same tables and draws as the live loop, so a match comes out the same either way.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.draws import Purpose, Words, draws, keys_of
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Seat
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two machines, which play one match for each seed."""

    a: Machine
    b: Machine
    seeds: Words


class _Side:
    """One seat of every match: the machines joined into one table, and each match's state in it."""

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
        self.seat = seat
        self.chances = np.array(chances)
        self.targets = np.array(targets, np.intp)
        self.states = np.repeat(np.array([starts[machine] for machine in machines], np.intp), matches)


def play_batch(game: Game, pairings: Sequence[Pairing]) -> Grid:
    """Play all the matches, and give them in the order of their pairings and seeds."""
    counts = [len(pairing.seeds) for pairing in pairings]
    # Cells that share an opponent share seeds, so each draw is hashed once and then spread.
    seeds, spread = np.unique(np.concatenate([pairing.seeds for pairing in pairings]), return_inverse=True)
    keys = keys_of(seeds)
    lengths = _lengths(game, keys)[spread]
    a = _Side("a", [pairing.a for pairing in pairings], counts)
    b = _Side("b", [pairing.b for pairing in pairings], counts)

    def move(side: _Side, number: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        drawn = draws(keys, number, side.seat, Purpose.MOVE).take(spread)
        chosen = (drawn >= side.chances.take(side.states)).view(np.uint8)
        if game.noise == 0:
            return chosen, chosen
        return chosen, chosen ^ (draws(keys, number, side.seat, Purpose.NOISE) < game.noise).take(spread)

    codes = np.empty((int(lengths.max()), len(lengths)), np.uint8)
    for index in range(len(codes)):
        (chosen_a, played_a), (chosen_b, played_b) = move(a, index + 1), move(b, index + 1)
        outcome = played_a * 2 + played_b
        codes[index] = chosen_a * 8 + chosen_b * 4 + outcome
        for side in (a, b):
            side.states = side.targets.take(side.states * 4 + outcome)
    if game.stop_probability > 0:
        codes *= np.arange(len(codes))[:, None] < lengths
    return Grid(np.ascontiguousarray(codes.T), lengths)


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
