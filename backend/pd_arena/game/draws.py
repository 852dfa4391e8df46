"""Chance as a pure function of seed, round, seat and purpose.

Stored matches resume by these formulas, so they are frozen by the golden vectors in the tests.
"""

import functools
import hashlib
import secrets
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pd_arena.game.moves import Seat

Words = NDArray[np.uint64]

ROUNDS_A_BLOCK = 256

_MASK = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15
_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


class Purpose(IntEnum):
    """What a draw decides. Each purpose has draws of its own."""

    MOVE = 0
    NOISE = 1
    STOP = 2
    ORDER = 3


def _mix(z: Any) -> Any:
    """The splitmix64 finaliser, of an int or an array. Masking wraps Python's integers as NumPy's wrap."""
    z = z & _MASK
    for shift, factor in _STEPS:
        z = ((z ^ (z >> shift)) * factor) & _MASK
    return z ^ (z >> 31)


def _bits(key: Any, round_number: Any, seat: Seat, purpose: Purpose) -> Any:
    counter = round_number * 32 + (purpose * 2 + (seat == "b"))
    return _mix(key + (counter * _GOLDEN & _MASK)) >> 11


def draw(seed: int, round_number: int, seat: Seat, purpose: Purpose) -> float:
    """The random number, uniform on [0, 1), for one purpose in one round."""
    return float(_bits(_mix(seed + _GOLDEN), round_number, seat, purpose)) / 2**53


@functools.lru_cache(maxsize=256)  # all the matches of a replicate against one opponent have one seed
def block_of_draws(seed: int, block: int, seat: Seat, purpose: Purpose) -> tuple[float, ...]:
    """`draw` for `ROUNDS_A_BLOCK` rounds in a row. Block 0 begins with round 1."""
    rounds = np.arange(block * ROUNDS_A_BLOCK + 1, (block + 1) * ROUNDS_A_BLOCK + 1, dtype=np.uint64)
    bits = _bits(_mix(seed + _GOLDEN), rounds, seat, purpose)
    return tuple((bits.view(np.int64) / 2**53).tolist())


def keys_of(seeds: Words) -> Words:
    """Hash seeds into the keys that `draws` takes."""
    return np.asarray(_mix(seeds + np.uint64(_GOLDEN)))


def draws(keys: Words, round_number: int, seat: Seat, purpose: Purpose) -> NDArray[np.float64]:
    """`draw` for many seeds at once, given their `keys_of`."""
    return np.asarray(_bits(keys, round_number, seat, purpose).view(np.int64) / 2**53)


def whole_draws(keys: Words, rounds: range, seat: Seat, purpose: Purpose) -> Words:
    """`draws` times 2⁵³, with a row for each round. It is `_bits` done in place, which takes half the time."""
    counters = np.arange(rounds.start, rounds.stop, dtype=np.uint64) * 32 + (purpose * 2 + (seat == "b"))
    z = keys + (counters * _GOLDEN)[:, None]
    shifted = np.empty_like(z)
    for shift, factor in _STEPS:
        z ^= np.right_shift(z, shift, out=shifted)
        z *= factor
    z ^= np.right_shift(z, 31, out=shifted)
    return np.asarray(np.right_shift(z, 11, out=shifted))


def thresholds_of(chances: ArrayLike) -> Words:
    """A draw is below a chance exactly if its `whole_draws` is below this."""
    return np.asarray(np.ceil(np.multiply(chances, 2.0**53)), np.uint64)


def match_seeds(experiment_seed: int, slug_b: str, replicates: range) -> Words:
    """The seeds of a cell's matches. Seat A plays no part, so agents under comparison get the same draws."""
    numbers = np.arange(replicates.start, replicates.stop, dtype=np.uint64)
    return np.asarray(_seeds(experiment_seed, slug_b, numbers))


def match_seed(experiment_seed: int, slug_b: str, replicate: int) -> int:
    """One of `match_seeds`."""
    return int(_seeds(experiment_seed, slug_b, replicate))


def _seeds(experiment_seed: int, slug_b: str, replicates: Any) -> Any:
    name = int.from_bytes(hashlib.sha256(slug_b.encode()).digest()[:8], "big")
    return _mix(replicates * _GOLDEN + _mix(_mix(experiment_seed + _GOLDEN) ^ name)) >> 11


def fresh_seed() -> int:
    return secrets.randbelow(10**9)  # short enough to type again
