"""What a machine would have done in each round of histories that were really played."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.grid import Grid
from pd_arena.game.moves import CHOSEN_A, PLAYED_A, PLAYED_B
from pd_arena.game.policies import Machine

T = TypeVar("T", bound=np.generic)

_FEW_MATCHES = 24  # below this, NumPy's cost per call outweighs its speed


def trace(machine: Machine, grid: Grid, by_state: NDArray[T]) -> NDArray[T]:
    """`by_state` of the machine's state in seat A at the start of each round, by match and round."""
    if len(machine.states) == 1 or not grid.codes.size:
        return np.full(grid.codes.shape, by_state[0])
    outcomes = grid.codes & (PLAYED_A | PLAYED_B)
    table = [state.next for state in machine.states]
    if len(grid) < _FEW_MATCHES:
        rows = outcomes[:, :-1].tolist()
        return by_state.take([list(accumulate(row, lambda s, o: table[s][o], initial=0)) for row in rows])
    targets, values = 4 * np.array(table, np.intp).ravel(), by_state.repeat(4)
    places = np.zeros(len(grid), np.intp)
    traced = np.empty(outcomes.shape[::-1], by_state.dtype)
    for index, column in enumerate(np.ascontiguousarray(outcomes.T)):
        traced[index] = values.take(places)
        places = targets.take(places + column)
    return np.ascontiguousarray(traced.T)


def select(grid: Grid, matches: Sequence[int] | NDArray[np.intp]) -> Grid:
    """Some of the matches, cut to the longest of them."""
    rows = np.asarray(matches, np.intp)
    lengths = grid.lengths[rows]
    return Grid(grid.codes[rows, : lengths.max(initial=0)], lengths)


def within(grid: Grid) -> NDArray[np.bool_]:
    """By match and round: whether the round was played."""
    return np.arange(grid.codes.shape[1]) < grid.lengths[:, None]


def departures(rule: Machine, grid: Grid) -> NDArray[np.bool_]:
    """By match and round: whether seat A chose a move that the deterministic `rule` would not have."""
    wanted = np.array([CHOSEN_A * (state.cooperate == 0) for state in rule.states], np.uint8)
    return np.asarray((trace(rule, grid, wanted) != grid.codes & CHOSEN_A) & within(grid))
