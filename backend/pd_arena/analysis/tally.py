"""Running sums of a metric. They are whole numbers, so the order of adding never changes a result."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.intervals import NEGLIGIBLE, Span, Stat, moments_of, stat_around, t_quantile
from pd_arena.analysis.planes import Floats
from pd_arena.analysis.runs import ONE_RUN, Starts, products, runs_of

BLOCKS = 32
_DIGITS = 12
UNIT: int = 10**_DIGITS


def add_lists(first: Iterable[int], second: Iterable[int]) -> list[int]:
    """Add two lists item by item, as if the shorter ended in zeros."""
    return [x + y for x, y in zip_longest(first, second, fillvalue=0)]


@dataclass(frozen=True, slots=True)
class Tally:
    """The sums of one metric, in units of 10^-12. Replicate r falls in block r mod 32, whatever its cell.

    Matches can share random draws only within a replicate, so blocks stay independent when cells are pooled.
    """

    counts: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    squares: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        counts, totals = add_lists(self.counts, other.counts), add_lists(self.totals, other.totals)
        return Tally(counts, totals, self.squares + other.squares)

    def moments(self) -> tuple[int, float, float]:
        """The number of matches, their mean and their `variance`."""
        n, total = sum(self.counts), sum(self.totals)
        if n == 0:
            return 0, 0, 0
        size = n * UNIT
        mean, variance = total / size, (n * self.squares - total * total) / (size * size)
        return n, mean, variance if variance and variance > (NEGLIGIBLE * max(1, abs(mean))) ** 2 else 0

    @property
    def variance(self) -> float:
        """Of one match, with their number as the divisor. It is 0 where they differ only by rounding."""
        return self.moments()[2]

    @property
    def large_value(self) -> float:
        """Of counts: their mean, each weighing as much as it is large."""
        return self.squares / (max(sum(self.totals), 1) * UNIT)

    def stat(self, span: Span, yes_or_no: bool = False, varies: bool = True) -> Stat:
        """For independent matches. Unless their cell `varies`, matches that agree give an exact mean."""
        n, mean, variance = self.moments()
        if n == 0:
            return Stat(mean=None, n=0)
        margins = moments_of(mean, variance, n, span).margins(yes_or_no) if varies or variance else None
        return stat_around(mean, margins, n, no_variation=n > 1 and not variance)


def tallies(
    columns: Mapping[str, Floats], replicates: NDArray[np.int64], spans: Mapping[str, Span]
) -> dict[str, Tally]:
    """A tally of each column, leaving out NaN. `spans` holds the range of any that can exceed 1."""
    return tallies_by_run(columns, replicates, spans, ONE_RUN)[0]


def tallies_by_run(
    columns: Mapping[str, Floats], replicates: NDArray[np.int64], spans: Mapping[str, Span], starts: Starts
) -> list[dict[str, Tally]]:
    largest = [max(1, *map(abs, spans.get(name, (0, 1)))) for name in columns]
    scales = [10 ** math.ceil(math.log10(size)) for size in largest]
    blocks = replicates % BLOCKS
    widths = np.maximum.reduceat(blocks, starts) + 1
    width = int(widths.max())
    slots = runs_of(starts, len(blocks)) * width + blocks
    order = np.argsort(slots, kind="stable")
    ends = np.cumsum(np.bincount(slots, minlength=len(starts) * width))
    values = np.array(list(columns.values())).take(order, axis=1)
    defined = ~np.isnan(values)
    steps = np.array([UNIT / scale for scale in scales])[:, None]
    units = np.rint(np.where(defined, values, 0) * steps).astype(np.int64)

    def by_block(table: NDArray[np.int64] | NDArray[np.bool_]) -> NDArray[np.int64]:
        running = np.cumsum(table, axis=1, dtype=np.int64)
        at_ends = np.where(ends > 0, running.take(ends - 1, axis=1), 0)
        return np.diff(at_ends, axis=1, prepend=0).reshape(len(columns), len(starts), width).swapaxes(0, 1)

    # A unit has 40 bits, so its square is summed in halves that cannot overflow. Then come Python's integers.
    high, low = units >> 20, units & (2**20 - 1)
    hh, hl, ll = (products(*pair, starts).astype(object) for pair in ((high, high), (high, low), (low, low)))
    exact = np.array(scales, object)
    squares = ((hh << 40) + (hl << 21) + ll) * exact**2
    rows = zip(widths.tolist(), by_block(defined), by_block(units) * exact[:, None], squares, strict=True)
    return [
        dict(
            zip(columns, map(Tally, counts[:, :own].tolist(), totals[:, :own].tolist(), square), strict=True)
        )
        for own, counts, totals, square in rows
    ]


def pooled(
    groups: Sequence[Tally],
    span: Span | list[Span],
    *,
    yes_or_no: bool = False,
    by_group: bool = False,
    played: Sequence[Tally] | None = None,
    per_match: Sequence[float] | None = None,
    varies: Sequence[bool] | None = None,
) -> Stat:
    """The mean over groups that may share random draws; `by_group` weighs each alike, whatever its size.

    For a metric that some matches leave undefined, `played` has a tally that counts all of each group's matches.
    A group then weighs as much as the share of them that define the metric, whatever its size.
    In place of both, `per_match` gives the weight of one match of each group.
    `span` is the range of all the groups, or a list with that of each. `varies` is false for a group that cannot.
    With up to 32 complete replicates, the interval is that of the replicates' own means.
    """
    spans = span if isinstance(span, list) else [span] * len(groups)
    free = [True] * len(groups) if varies is None else varies
    rows = [row for row, group in enumerate(groups) if any(group.counts)]
    if len(rows) < 2:
        return (
            groups[rows[0]].stat(spans[rows[0]], yes_or_no, free[rows[0]]) if rows else Stat(mean=None, n=0)
        )
    counts, totals = (
        _table([groups[row].counts for row in rows]),
        _table([groups[row].totals for row in rows]),
    )
    strata = counts if by_group else _table([played[row].counts for row in rows]) if played else None
    sizes = counts.sum(axis=1)
    weights = np.ones(len(rows)) if strata is None else 1 / strata.sum(axis=1)
    if per_match:
        weights, strata = np.array([per_match[row] for row in rows], float), None
    weights /= weights @ sizes
    mean, n = weights @ totals.sum(axis=1) / UNIT, int(sizes.sum())
    agree = n > len(rows) and not any(groups[row].variance for row in rows)
    uncertain = np.array([free[row] or groups[row].variance > 0 for row in rows])
    if not uncertain.any():
        return stat_around(mean, None, n, agree)

    # An exact group adds a constant, unless its weight depends on how many matches the others have.
    weights = weights * (uncertain | (not by_group))
    share = weights @ sizes
    weights /= share
    low, high = (weights * sizes) @ np.array([spans[row] for row in rows])
    figures = _of_replicates(counts, totals / UNIT, weights, strata)
    return stat_around(mean, moments_of(*figures, (low, high), share).margins(yes_or_no), n, agree)


def effective_number(weights: Floats, sizes: Floats) -> Floats:
    """Kish's, over the last axis, with the matches of smaller groups all in the same replicates."""
    order = np.argsort(-sizes, axis=-1, kind="stable")
    weights, sizes = np.take_along_axis(weights, order, -1), np.take_along_axis(sizes, order, -1)
    # Each pair of groups shares as many replicates as the smaller has.
    return np.asarray(1 / (weights * sizes * (2 * weights.cumsum(axis=-1) - weights)).sum(axis=-1))


def _table(rows: Sequence[list[int]]) -> Floats:
    table = np.zeros((len(rows), BLOCKS))
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return table


def _of_replicates(
    counts: Floats, totals: Floats, weights: Floats, strata: Floats | None
) -> tuple[float, float, float]:
    """The mean, the variance of a replicate and their effective number, from sums by group and block.

    `weights` is that of one match of each group. `strata` counts all the matches, where weights undo the sizes.
    """
    sizes, shares, sums = counts.sum(axis=1), weights @ counts, weights @ totals
    mean, blocks = float(sums.sum()), int(np.count_nonzero(shares))
    units = float(effective_number(weights, sizes))
    units = units if blocks == BLOCKS else min(units, blocks)
    residuals = totals - counts * mean
    if strata is not None:
        # Where sizes differ, blocks hold other mixes of the groups. The gaps between groups are no sampling error.
        residuals -= strata * (residuals.sum(axis=1) / strata.sum(axis=1))[:, None]
    variance = units * float(((weights @ residuals) ** 2).sum())
    if round(units) > blocks:
        # Blocks tell less about the variance than the replicates in them would have.
        variance *= (
            blocks / (blocks - 1) * (1 - 1 / units) * (t_quantile(blocks - 1) / t_quantile(units - 1)) ** 2
        )
    return mean, variance, units
