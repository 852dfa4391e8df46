"""The difference between two groups of matches, and its test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pd_arena.analysis.intervals import Span, Stat, figure, t_stat, t_test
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

    def take(self, rows: NDArray[np.intp]) -> "Sample":
        return Sample(self.values[rows], self.replicates[rows], self.seeds[rows], self.ids[rows])

    def __len__(self) -> int:
        return len(self.values)


class Difference(Stat):
    """`mean` is the first minus the second; `n` counts pairs where they are paired, else matches."""

    first_mean: float
    second_mean: float
    method: Method = Field(description="`by_replicate` takes a whole replicate as the unit.")
    units: int = Field(
        description="What the degrees of freedom rest on: for `welch` the matches of both sides, else replicates."
    )
    left_out: int = Field(description="Matches left out of a paired test for want of a partner.")
    p_value: float | None = Field(description="Two-sided; null where there is no interval.")


@dataclass(frozen=True, slots=True)
class Contrast:
    first: Sample
    second: Sample
    paired: bool
    left_out: int = 0


def contrast(first: Sample, second: Sample) -> Contrast:
    """Paired where most matches have a partner with the same seed and replicate. Neither may be empty."""
    if all(len(np.unique(sample.seeds)) == len(sample) for sample in (first, second)):
        seeds, left, right = np.intersect1d(first.seeds, second.seeds, True, return_indices=True)
        partners = (seeds != NO_SEED) & (first.replicates[left] == second.replicates[right])
        pairs, matches = int(partners.sum()), len(first) + len(second)
        if 4 * pairs > matches:
            return Contrast(
                first.take(left[partners]), second.take(right[partners]), True, matches - 2 * pairs
            )
    return Contrast(first, second, paired=False)


def difference(contrasts: Sequence[Contrast], span: Span) -> Difference:
    """The mean difference over contrasts, each weighing the same. `span` is the metric's range."""
    method: Method
    # Each term is a sample whose mean adds to the difference.
    terms: list[tuple[Floats, Sample]] = []
    for each in contrasts:
        if each.paired:
            terms.append((each.first.values - each.second.values, each.first))
        else:
            terms += [(each.first.values, each.first), (-each.second.values, each.second)]
    if all(each.paired for each in contrasts):
        method = "paired"
    else:
        shared = any(each.paired for each in contrasts) or _share_luck([sample for _, sample in terms])
        method = "by_replicate" if shared and len(contrasts) > 1 else "welch"
    error, freedom = _welch([values for values, _ in terms]) if method == "welch" else _by_replicate(terms)

    matches = sum(len(sample) for _, sample in terms)
    first = float(np.mean([each.first.values.mean() for each in contrasts]))
    second = float(np.mean([each.second.values.mean() for each in contrasts]))
    error, width = error / len(contrasts), span[1] - span[0]
    stat = t_stat(first - second, error, freedom, matches, (-width, width))
    return Difference(
        **stat.model_dump(),
        first_mean=figure(first),
        second_mean=figure(second),
        method=method,
        units=matches if method == "welch" else min(_replicates(terms)),
        left_out=sum(each.left_out for each in contrasts),
        p_value=None if stat.ci_low is None else _digits(t_test((first - second) / error, freedom)),
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. Tests that could not be made do not count."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = max(highest, _digits(min(1, (len(tested) - rank) * p)))
    return adjusted


def _digits(p: float) -> float:
    return float(f"{p:.9g}")


def _share_luck(samples: Sequence[Sample]) -> bool:
    ids = np.concatenate([sample.ids for sample in samples])
    seeds = np.concatenate([sample.seeds[sample.seeds != NO_SEED] for sample in samples])
    return len(np.unique(ids)) < len(ids) or len(np.unique(seeds)) < len(seeds)


def _welch(terms: Sequence[Floats]) -> tuple[float, float]:
    """The standard error of the sum of independent means, and Satterthwaite's degrees of freedom."""
    sizes = np.array([len(values) for values in terms])
    if sizes.min() < 2:
        return math.nan, 0
    variances = np.array([values.var(ddof=1) for values in terms]) / sizes
    spread = (variances**2 / (sizes - 1)).sum()
    return math.sqrt(variances.sum()), max(1, float(variances.sum() ** 2 / spread)) if spread else 1


def _replicates(terms: Sequence[tuple[Floats, Sample]]) -> list[int]:
    return [len(np.unique(sample.replicates)) for _, sample in terms]


def _by_replicate(terms: Sequence[tuple[Floats, Sample]]) -> tuple[float, float]:
    """The same where terms are correlated within a replicate. For one term it is the usual standard error."""
    sizes = _replicates(terms)
    if min(sizes) < 2:
        return math.nan, 0
    residuals = [
        (values - values.mean()) / len(values) * math.sqrt(size / (size - 1))
        for (values, _), size in zip(terms, sizes, strict=True)
    ]
    _, places = np.unique(np.concatenate([sample.replicates for _, sample in terms]), return_inverse=True)
    return math.sqrt((np.bincount(places, np.concatenate(residuals)) ** 2).sum()), min(sizes) - 1
