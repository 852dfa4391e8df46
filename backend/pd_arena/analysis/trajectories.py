"""Counting the different games among many matches, in bounded space."""

from collections.abc import Iterable

import numpy as np

from pd_arena.analysis.planes import plane_of
from pd_arena.analysis.runs import ONE_RUN, Starts, slices_of
from pd_arena.game.draws import Words, keys_of
from pd_arena.game.grid import Grid
from pd_arena.game.moves import PLAYED_A, PLAYED_B

SKETCH_SIZE = 1024
_WORD = ">u8"


def sketch(grid: Grid, *, swap_seats: bool = False) -> str:
    """The smallest hashes of the games as played, in hexadecimal."""
    return sketches_by_run(grid, ONE_RUN, swap_seats=swap_seats)[0]


def sketches_by_run(grid: Grid, starts: Starts, *, swap_seats: bool) -> list[str]:
    hashes = keys_of(grid.lengths.astype(np.uint64))
    for seat, bit in enumerate((PLAYED_B, PLAYED_A) if swap_seats else (PLAYED_A, PLAYED_B)):
        plane = plane_of(grid.codes & bit)
        salts = keys_of(np.arange(len(plane), dtype=np.uint64) * np.uint64(2) + np.uint64(seat))[:, None]
        # An empty word adds nothing, so a match hashes alike in grids of any width.
        hashes = hashes + (keys_of(plane ^ salts) - keys_of(salts)).sum(axis=0, dtype=np.uint64)
    return [_smallest(hashes[run]) for run in slices_of(starts, len(grid))]


def join(sketches: Iterable[str]) -> str:
    """Combine sketches into that of all their games."""
    filled = [each for each in sketches if each]
    if len(filled) == 1:
        return filled[0]
    return _smallest(np.frombuffer(bytes.fromhex("".join(filled)), _WORD).astype(np.uint64))


def distinct(sketched: str, matches: int) -> tuple[int, bool]:
    """The count, and whether it is exact. Past the sketch's size it is good to about 3%."""
    kept = len(sketched) // 16
    if kept < SKETCH_SIZE or kept == matches:
        return kept, True
    estimate = (kept - 1) * 2**64 // int(sketched[-16:], 16)
    return min(max(estimate, kept), matches), False


def _smallest(hashes: Words) -> str:
    return np.unique(hashes)[:SKETCH_SIZE].astype(_WORD).tobytes().hex()
