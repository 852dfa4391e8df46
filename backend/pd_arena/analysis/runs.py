"""The matches of many cells side by side, since NumPy's cost for each call outweighs a small cell's work.

`starts` gives where each cell's run of matches begins. No run is empty.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.grid import Grid

Starts = Sequence[int]

ONE_RUN: Starts = (0,)
FEW_MATCHES = 64  # a cell with more gains nothing from company


def side_by_side(grids: Sequence[Grid]) -> tuple[Grid, Starts]:
    """Several grids as one, and the match at which each of them starts."""
    if len(grids) == 1:
        return grids[0], ONE_RUN
    ends = np.cumsum([0, *map(len, grids)]).tolist()
    codes = np.zeros((ends[-1], max(grid.codes.shape[1] for grid in grids)), np.uint8)
    for grid, (start, end) in zip(grids, pairwise(ends), strict=True):
        codes[start:end, : grid.codes.shape[1]] = grid.codes
    return Grid(codes, np.concatenate([grid.lengths for grid in grids])), ends[:-1]


def slices_of(starts: Starts, matches: int) -> list[slice]:
    return [slice(start, end) for start, end in pairwise([*starts, matches])]


def runs_of(starts: Starts, matches: int) -> NDArray[np.int64]:
    """By match: the number of its run."""
    return np.repeat(np.arange(len(starts)), np.diff([*starts, matches]))


def sums(table: NDArray[Any], starts: Starts) -> NDArray[np.int64]:
    """Sum each row of a table with a column for each match. The result is by run and row."""
    if len(starts) == 1:
        return np.asarray(table.sum(axis=1, dtype=np.int64)[None])
    return np.asarray(np.add.reduceat(table, starts, axis=1, dtype=np.int64).T)


def products(first: NDArray[Any], second: NDArray[Any], starts: Starts) -> NDArray[np.int64]:
    """`sums` of the product of two tables."""
    if len(starts) == 1:
        return np.asarray(np.einsum("ij,ij->i", first, second, dtype=np.int64)[None])
    return sums(np.multiply(first, second, dtype=np.int64), starts)
