"""Sets of rounds as bit planes: `plane[word, match]` holds 64 rounds, the earliest in the lowest bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.uint64]
Floats = NDArray[np.float64]

_FULL = np.uint64(2**64 - 1)
_LOWEST = np.array([2**bits - 1 for bits in range(65)], np.uint64)


def _words(rounds: int) -> int:
    return max(1, -(-rounds // 64))


def plane_of(flags: NDArray[np.integer[Any]] | NDArray[np.bool_]) -> Plane:
    """The rounds where `flags[match, round]` is not 0."""
    matches, rounds = flags.shape
    packed = np.zeros((matches, 8 * _words(rounds)), np.uint8)
    packed[:, : -(-rounds // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return np.ascontiguousarray(packed.view("<u8").T, np.uint64)


def first_rounds(lengths: NDArray[np.int64], rounds: int) -> Plane:
    """Each match's first `lengths[match]` rounds, in a plane with room for `rounds`."""
    return _LOWEST.take(lengths - 64 * np.arange(_words(rounds))[:, None], mode="clip")


def after(plane: Plane, rounds: int = 1) -> Plane:
    """The rounds that come this many after those of `plane`: under 64, or a multiple of 64."""
    if rounds >= 64:
        shifted = np.zeros_like(plane)
        shifted[rounds // 64 :] = plane[: -(rounds // 64)]
        return shifted
    shifted = plane << np.uint64(rounds)
    shifted[1:] |= plane[:-1] >> np.uint64(64 - rounds)
    return shifted


def longest_run(plane: Plane) -> Floats:
    """Measure each match's longest run, by binary search: `ends[k]` holds the rounds that end 2^k in a row."""
    ends = [plane]
    while (longer := ends[-1] & after(ends[-1], 2 ** (len(ends) - 1))).any():
        ends.append(longer)
    lengths = np.asarray(plane.any(axis=0), np.float64)
    for power in reversed(range(len(ends))):
        extended = after(plane, 2**power) & ends[power]
        fits = extended.any(axis=0)
        plane = np.where(fits, extended, plane)
        lengths += fits * 2**power
    return lengths


def last_round(plane: Plane) -> Floats:
    """Find each match's last round in the plane, from 1; 0 where there is none."""
    for bits in (1, 2, 4, 8, 16, 32):
        plane = plane | plane >> np.uint64(bits)
    numbers = np.bitwise_count(plane) + 64.0 * np.arange(len(plane))[:, None]
    return np.asarray((numbers * (plane > 0)).max(axis=0))


def latch(sets: Plane, holds: Plane) -> Plane:
    """A flag at the start of each round: off at first, then `sets | (flag & holds)` of the round before.

    That is how an adder carries, so one addition runs the flag through 64 rounds.
    """
    either = sets | holds
    total = either + sets
    overflows, passes = total < either, total == _FULL
    carry = np.zeros(total.shape, np.bool_)
    for word in range(1, len(total)):
        carry[word] = overflows[word - 1] | (passes[word - 1] & carry[word - 1])
    return np.asarray((total + carry) ^ either ^ sets)


def count(plane: Plane) -> Floats:
    """The number of marked rounds in each match."""
    return np.asarray(np.bitwise_count(plane).sum(axis=0, dtype=np.uint32), np.float64)


def ratio(part: Floats, whole: Floats) -> Floats:
    """Divide, with NaN where the denominator is empty."""
    return part / np.where(whole > 0, whole, np.nan)


def share(events: Plane, among: Plane) -> Floats:
    """Find each match's share of the rounds `among` that are also in `events`."""
    return ratio(count(events & among), count(among))
