"""Running sums of a metric. They are whole numbers, so the order of adding never changes a result."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.intervals import Span, Stat, t_stat, with_wilson
from pd_arena.analysis.planes import Floats

BLOCKS = 32
_DIGITS = 12
_UNIT = 10**_DIGITS


def add_lists(first: Iterable[int], second: Iterable[int]) -> list[int]:
    return [x + y for x, y in zip_longest(first, second, fillvalue=0)]


@dataclass(frozen=True, slots=True)
class Tally:
    """Values in units of 10^-12. Replicate r falls in block r mod 32, whatever its cell.

    Matches can share luck only within a replicate, so blocks stay independent when cells are pooled.
    """

    counts: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    squares: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        counts, totals = add_lists(self.counts, other.counts), add_lists(self.totals, other.totals)
        return Tally(counts, totals, self.squares + other.squares)

    def stat(self, span: Span, yes_or_no: bool = False) -> Stat:
        """For independent matches."""
        n, total = sum(self.counts), sum(self.totals)
        if n == 0:
            return Stat(mean=None, n=0)
        variance = (n * self.squares - total**2) / (n * max(n - 1, 1) * _UNIT**2)
        stat = t_stat(total / (n * _UNIT), math.sqrt(variance / n), n - 1, n, span)
        return with_wilson(stat, n) if yes_or_no else stat


def tallies(
    columns: Mapping[str, Floats], replicates: NDArray[np.int64], spans: Mapping[str, Span]
) -> dict[str, Tally]:
    """A tally of each column, leaving out NaN. `spans` holds the range of any that can exceed 1."""
    largest = [max(1, *map(abs, spans.get(name, (0, 1)))) for name in columns]
    scales = [10 ** math.ceil(math.log10(size)) for size in largest]
    blocks = replicates % BLOCKS
    order = np.argsort(blocks, kind="stable")
    ends = np.cumsum(np.bincount(blocks))
    values = np.array(list(columns.values())).take(order, axis=1)
    defined = ~np.isnan(values)
    steps = np.array([_UNIT / scale for scale in scales])[:, None]
    units = np.rint(np.where(defined, values, 0) * steps).astype(np.int64)

    def by_block(table: NDArray[np.int64] | NDArray[np.bool_]) -> list[list[int]]:
        running = np.cumsum(table, axis=1, dtype=np.int64)
        at_ends = np.where(ends > 0, running.take(ends - 1, axis=1), 0)
        return list(np.diff(at_ends, axis=1, prepend=0).tolist())

    # A unit has 40 bits, so its square is summed in halves that cannot overflow.
    high, low = units >> 20, units & (2**20 - 1)
    parts = [np.einsum("ij,ij->i", *pair).tolist() for pair in ((high, high), (high, low), (low, low))]
    squares = [(hh << 40) + (hl << 21) + ll for hh, hl, ll in zip(*parts, strict=True)]
    rows = zip(columns, scales, by_block(defined), by_block(units), squares, strict=True)
    return {
        name: Tally(counts, [total * scale for total in totals], square * scale**2)
        for name, scale, counts, totals, square in rows
    }


def pooled(groups: Sequence[Tally], span: Span, *, yes_or_no: bool = False, by_group: bool = False) -> Stat:
    """The mean over groups that may share luck; `by_group` weighs each alike, whatever its size.

    With up to 32 complete replicates, this is the t interval of the replicates' own means.
    """
    groups = [group for group in groups if any(group.counts)]
    if len(groups) < 2:
        return (groups[0] if groups else Tally()).stat(span, yes_or_no)
    counts, totals = np.zeros((2, len(groups), BLOCKS))
    for row, group in enumerate(groups):
        counts[row, : len(group.counts)], totals[row, : len(group.totals)] = group.counts, group.totals
    sizes = counts.sum(axis=1, keepdims=True)
    weights = 1 / sizes if by_group else np.ones_like(sizes)
    counts, totals = (weights * counts).sum(axis=0), (weights * totals).sum(axis=0) / _UNIT
    mean, blocks = totals.sum() / counts.sum(), int(np.count_nonzero(counts))
    residuals = (totals - counts * mean) / counts.sum()
    error = math.sqrt((residuals**2).sum() * blocks / max(blocks - 1, 1))
    stat = t_stat(mean, error, blocks - 1, int(sizes.sum()), span)
    return with_wilson(stat, int(sizes.max())) if yes_or_no else stat
