"""Cooperation over rounds. The bins are fixed, so sums from any matches can be added."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pd_arena.analysis.intervals import beta_margin, wilson
from pd_arena.analysis.planes import Floats
from pd_arena.analysis.runs import ONE_RUN, Starts, products, runs_of, sums
from pd_arena.analysis.tally import add_lists
from pd_arena.game.grid import Grid
from pd_arena.game.moves import PLAYED_A, PLAYED_B
from pd_arena.game.rules import MAX_ROUNDS

_STRETCHES = ((0, 100, 1), (100, 300, 5), (300, 1000, 25), (1000, MAX_ROUNDS, 250))  # start, stop, bin width
EDGES = np.concatenate([np.arange(*stretch) for stretch in _STRETCHES] + [[MAX_ROUNDS]])
_WIDTHS = np.diff(EDGES)
_UNIT = 10**6


@dataclass(frozen=True, slots=True)
class RoundSums:
    """By bin: the matches that reached it, and sums of their shares of D there, in millionths."""

    counts: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    squares: list[int] = field(default_factory=list)
    longest: int = 0

    def __add__(self, other: "RoundSums") -> "RoundSums":
        return RoundSums(
            add_lists(self.counts, other.counts),
            add_lists(self.totals, other.totals),
            add_lists(self.squares, other.squares),
            max(self.longest, other.longest),
        )


def round_sums(grid: Grid, seats: Sequence[str]) -> RoundSums:
    """Sum the defections by bin, with the seats averaged into one unit. Every match has at least one round."""
    return round_sums_by_run(grid, seats, ONE_RUN)[0]


def round_sums_by_run(grid: Grid, seats: Sequence[str], starts: Starts) -> list[RoundSums]:
    last = np.searchsorted(EDGES, grid.lengths) - 1
    bins, matches = int(last.max()) + 1, np.arange(len(grid))
    codes = np.zeros((EDGES[bins], len(grid)), np.uint8)
    codes[: grid.codes.shape[1]] = grid.codes.T[: len(codes)]
    defected = np.bitwise_count(codes & sum(PLAYED_A if seat == "a" else PLAYED_B for seat in seats))
    defections = np.concatenate(
        [
            defected[start:stop].reshape(-1, width, len(grid)).sum(axis=1, dtype=np.uint16)
            for start, stop, width in _STRETCHES
        ]
    )
    # A match may end inside its last bin, so that one has a denominator of its own.
    moves = len(seats) * (grid.lengths - EDGES[last])
    final = np.rint(defections[last, matches] / moves * _UNIT).astype(np.int64)
    defections[last, matches] = 0
    step = _UNIT // (len(seats) * _WIDTHS[:bins])
    totals, squares = step * sums(defections, starts), step**2 * products(defections, defections, starts)
    ends = runs_of(starts, len(grid)) * bins + last
    totals, squares = totals.ravel(), squares.ravel()
    np.add.at(totals, ends, final)
    np.add.at(squares, ends, final**2)
    ended = np.bincount(ends, minlength=len(totals)).reshape(-1, bins)
    counts = np.cumsum(ended[:, ::-1], axis=1)[:, ::-1]
    table = np.stack([counts, totals.reshape(-1, bins), squares.reshape(-1, bins)], axis=1)
    reached, longest = (np.maximum.reduceat(each, starts).tolist() for each in (last + 1, grid.lengths))
    return [
        RoundSums(*rows[:, :own].tolist(), rounds)  # type: ignore[call-arg]
        for rows, own, rounds in zip(table, reached, longest, strict=True)
    ]


def cooperation_by_bin(
    families: Sequence[Sequence[RoundSums]],
    varies: Sequence[Sequence[bool]] | None = None,
    per_match: Sequence[float] | None = None,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean, its bounds (NaN where it is exact) and n, over all the groups.

    Whatever its size, a group weighs as much as the share of its matches that reached the bin.
    In place of that, `per_match` gives the weight of one match of each group, in the families' order.
    Groups in one family share random draws, so their margins add in full; families are independent.
    `varies` has the shape of `families`, and is false for a group that cannot.
    """
    groups = [group for family in families for group in family]
    bins = max(len(group.counts) for group in groups)
    table = np.zeros((3, len(groups), bins))
    for row, group in enumerate(groups):
        table[:, row, : len(group.counts)] = group.counts, group.totals, group.squares
    counts, totals, squares = table
    n = np.maximum(counts, 1)
    means = 1 - totals / (n * _UNIT)
    variances = np.maximum(squares - totals**2 / n, 0) / (n * _UNIT**2)

    # A single round is a yes or a no.
    low, high = wilson(means, n)
    margins, wide = np.array([means - low, high - means]), _WIDTHS[:bins] > 1
    if wide.any():
        shares = np.array([means, 1 - means])[..., wide]
        margins[..., wide] = beta_margin(shares, variances[:, wide], n[:, wide])
    free = np.concatenate(varies)[:, None] if varies else True
    uncertain = (free | (variances > 1e-12)) & (counts > 0)
    margins *= uncertain

    # Every match reaches the first bin.
    weights = counts * np.array(per_match, float)[:, None] if per_match else counts / counts[:, :1]
    weights /= weights.sum(axis=0)
    starts = np.cumsum([0] + [len(family) for family in families[:-1]])
    below, above = np.sqrt((np.add.reduceat(margins * weights, starts, axis=1) ** 2).sum(axis=1))
    mean, shown = (means * weights).sum(axis=0), np.where(uncertain.any(axis=0), 1, np.nan)
    return mean, shown * np.maximum(mean - below, 0), shown * np.minimum(mean + above, 1), counts.sum(axis=0)
