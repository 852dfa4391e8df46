"""Chance as a pure function of seed, round, seat and purpose.

Stored matches resume by these formulas, so they are frozen by the golden vectors in the tests.
"""

import hashlib
import secrets
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.moves import Seat

Words = NDArray[np.uint64]

_MASK = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15


class Purpose(IntEnum):
    MOVE = 0
    NOISE = 1
    STOP = 2
    ORDER = 3


def _mix(z: Any) -> Any:
    """The splitmix64 finaliser, of an int or an array. Masking wraps Python's integers as NumPy's wrap."""
    z = z & _MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
    return z ^ (z >> 31)


def _bits(key: Any, round_number: int, seat: Seat, purpose: Purpose) -> Any:
    counter = round_number * 32 + purpose * 2 + (seat == "b")
    return _mix(key + (counter * _GOLDEN & _MASK)) >> 11


def draw(seed: int, round_number: int, seat: Seat, purpose: Purpose) -> float:
    """Uniform on [0, 1)."""
    return float(_bits(_mix(seed + _GOLDEN), round_number, seat, purpose)) / 2**53


def keys_of(seeds: Words) -> Words:
    return np.asarray(_mix(seeds + np.uint64(_GOLDEN)))


def draws(keys: Words, round_number: int, seat: Seat, purpose: Purpose) -> NDArray[np.float64]:
    """`draw` for many seeds at once, given their `keys_of`."""
    return np.asarray(_bits(keys, round_number, seat, purpose).view(np.int64) / 2**53)


def match_seeds(experiment_seed: int, slug_b: str, replicates: range) -> Words:
    """Seat A plays no part, so agents under comparison meet the same luck."""
    name = int.from_bytes(hashlib.sha256(slug_b.encode()).digest()[:8], "big")
    key = _mix(_mix(experiment_seed + _GOLDEN) ^ name)
    numbers = np.arange(replicates.start, replicates.stop, dtype=np.uint64)
    return np.asarray(_mix(numbers * np.uint64(_GOLDEN) + np.uint64(key)) >> 11)


def fresh_seed() -> int:
    return secrets.randbelow(10**9)  # short enough to type again
