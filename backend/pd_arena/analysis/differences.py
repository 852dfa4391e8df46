"""The difference between two groups of matches, and its test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pd_arena.analysis.intervals import NEGLIGIBLE, Moments, Span, Stat, figure, moments_of, stat_around
from pd_arena.analysis.mover import Sides, correlation, p_value
from pd_arena.analysis.planes import Floats

Method = Literal["paired", "welch", "by_replicate"]

NO_SEED = -1


@dataclass(frozen=True, slots=True)
class Sample:
    """One value for each match."""

    values: Floats
    replicates: NDArray[np.int64]
    seeds: NDArray[np.int64]
    ids: NDArray[np.int64]
    span: Span | None = None  # left out, that of the whole comparison
    varies: bool = True  # false where its cells cannot

    def take(self, rows: NDArray[np.intp]) -> "Sample":
        columns = self.values[rows], self.replicates[rows], self.seeds[rows], self.ids[rows]
        return Sample(*columns, self.span, self.varies)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def agrees(self) -> bool:
        """Whether the values differ by no more than rounding."""
        return bool(np.ptp(self.values) <= NEGLIGIBLE * max(1, abs(self.values[0])))


class Difference(Stat):
    """The first side's mean minus the second's. `n` counts the pairs, and the matches that are in none."""

    first_mean: float
    second_mean: float
    method: Method = Field(
        description="`welch` is unpaired. `by_replicate` takes a whole replicate as the unit."
    )
    units: int = Field(
        description="What the interval rests on: for `welch` the matches of both sides, else replicates."
    )
    left_out: int = Field(
        description="In a paired test, the matches without a partner. They count in their own side's mean."
    )
    p_value: float | None = Field(
        description="Two-sided, and under 0.05 just where the interval leaves out 0. Null if it is exact."
    )


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two whole samples to compare. Where they are paired, `left_out` counts the matches without a partner."""

    first: Sample
    second: Sample
    paired: bool
    left_out: int = 0

    @property
    def size(self) -> int:
        """The pairs, and the matches that are in none."""
        matches = len(self.first) + len(self.second)
        return (matches + self.left_out) // 2 if self.paired else matches


def contrast(first: Sample, second: Sample) -> Contrast:
    """Pair two samples, neither empty, if most matches of the smaller share a seed and replicate with the other."""
    if all(len(np.unique(sample.seeds)) == len(sample) for sample in (first, second)):
        seeds, left, right = np.intersect1d(first.seeds, second.seeds, True, return_indices=True)
        partners = (seeds != NO_SEED) & (first.replicates[left] == second.replicates[right])
        pairs = int(partners.sum())
        if 2 * pairs > min(len(first), len(second)):
            return Contrast(first, second, True, len(first) + len(second) - 2 * pairs)
    return Contrast(first, second, paired=False)


def difference(contrasts: Sequence[Contrast], span: Span, yes_or_no: bool = False) -> Difference:
    """The mean difference over contrasts, each weighing the same. `span` is the metric's range."""
    arms = [each.first for each in contrasts], [each.second for each in contrasts]
    samples = arms[0] + arms[1]
    method: Method = "paired"
    if not all(each.paired for each in contrasts):
        shared = len(contrasts) > 1 and (any(each.paired for each in contrasts) or _share_draws(samples))
        method = "by_replicate" if shared else "welch"
    uncertain = [[sample for sample in arm if sample.varies or not sample.agrees] for arm in arms]
    sides = (_apart if method == "welch" else _by_replicate)(uncertain, span, 1 / len(contrasts))

    first, second = (float(np.mean([sample.values.mean() for sample in arm])) for arm in arms)
    matches = sum(each.size for each in contrasts)
    agree = max(map(len, samples)) > 1 and all(sample.agrees for sample in samples)
    stat = stat_around(first - second, sides.margins(yes_or_no), matches, agree)
    return Difference(
        **stat.model_dump(),
        first_mean=figure(first),
        second_mean=figure(second),
        method=method,
        units=matches if method == "welch" else min(len(np.unique(each.replicates)) for each in samples),
        left_out=sum(each.left_out for each in contrasts),
        p_value=p_value(stat, sides, yes_or_no),
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. Tests that could not be made do not count."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = max(highest, float(f"{min(1, (len(tested) - rank) * p):.9g}"))
    return adjusted


def _share_draws(samples: Sequence[Sample]) -> bool:
    ids = np.concatenate([sample.ids for sample in samples])
    seeds = np.concatenate([sample.seeds[sample.seeds != NO_SEED] for sample in samples])
    return len(np.unique(ids)) < len(ids) or len(np.unique(seeds)) < len(seeds)


def _apart(arms: Sequence[Sequence[Sample]], span: Span, weight: float) -> Sides:
    """Where every sample is independent of every other."""

    def moments(sample: Sample) -> Moments:
        mean, variance = float(sample.values.mean()), float(sample.values.var())
        return moments_of(mean, variance, len(sample), sample.span or span, weight)

    first, second = ([moments(sample) for sample in arm] for arm in arms)
    return Sides(first, second)


def _by_replicate(arms: Sequence[Sequence[Sample]], span: Span, weight: float) -> Sides:
    """Where the matches of a replicate may share random draws, within a side and between the two."""
    size = max((int(sample.replicates.max()) + 1 for arm in arms for sample in arm), default=0)
    first, second = (_clustered(arm, span, weight, size) if arm else None for arm in arms)
    if first is None or second is None:
        return Sides([first.moments] if first else [], [second.moments] if second else [])
    scale = float(np.sqrt((first.residuals @ first.residuals) * (second.residuals @ second.residuals)))
    observed = float(first.residuals @ second.residuals) / scale if scale > NEGLIGIBLE**2 else 0
    return Sides([first.moments], [second.moments], correlation(first.moments, second.moments, observed))


class _Clustered(NamedTuple):
    moments: Moments
    residuals: Floats  # what each replicate adds to the error of the mean


def _clustered(samples: Sequence[Sample], span: Span, weight: float, size: int) -> _Clustered:
    shares, residuals = np.zeros((2, size))
    for sample in samples:
        deviations, each = sample.values - sample.values.mean(), 1 / (len(sample) * len(samples))
        shares += each * np.bincount(sample.replicates, minlength=size)
        residuals += each * np.bincount(sample.replicates, deviations, size)
    mean, units = float(np.mean([sample.values.mean() for sample in samples])), 1 / float(shares @ shares)
    low, high = np.mean([sample.span or span for sample in samples], axis=0).tolist()
    variance = units * float(residuals @ residuals)
    return _Clustered(moments_of(mean, variance, units, (low, high), weight * len(samples)), residuals)
