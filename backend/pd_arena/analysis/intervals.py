"""95% intervals for the mean of a bounded metric.

A model's matches tend to fall into two clusters, and a small sample often misses the rarer one. So each bound is
a quantile of a Beta distribution, fitted to the matches and to half an imagined match at that end of the range.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pd_arena.analysis.planes import Floats
from pd_arena.schema import Public

Span = tuple[float, float]

Z = 1.959963984540054
TAIL = 0.025
NEGLIGIBLE = 1e-11  # a spread below this is rounding, not variation
_IMAGINED = 0.5
_SHARPEST = 1e10  # the Beta quantile is slow and inexact past this a + b, where a margin is under 0.00001


class Stat(Public):
    """A mean with its 95% interval."""

    mean: float | None = Field(description="Null where no match defines the metric.")
    ci_low: float | None = Field(None, description="The 95% interval; null where the mean is exact.")
    ci_high: float | None = None
    n: int = Field(description="The matches in the mean.")
    no_variation: bool = Field(False, description="There are several matches, and they show no spread.")


class Moments(NamedTuple):
    """All that an interval needs to know of a sample, with its values scaled to lie between 0 and 1."""

    mean: float
    variance: float  # of one unit, with `units` as the divisor
    units: float  # how many independent ones the sample is worth
    width: float  # what the scaled range stands for

    def margins(self, yes_or_no: bool = False, tail: float = TAIL) -> tuple[float, float]:
        """How far the interval reaches below and above the mean, in the metric's own terms."""
        mean, variance, units, width = self
        if yes_or_no:
            low, high = wilson(mean, units, -float(_special().ndtri(tail)))
            return width * max(mean - low, 0), width * max(high - mean, 0)
        below, above = beta_margin(mean, variance, units, tail), beta_margin(1 - mean, variance, units, tail)
        return width * float(below), width * float(above)


def moments_of(mean: float, variance: float, units: float, span: Span, weight: float = 1) -> Moments:
    """Scale a sample's figures by its `span`. `weight` is its share in the mean that is reported."""
    width = span[1] - span[0]
    if width <= 0:
        return Moments(0, 0, units, 0)
    share = min(max((mean - span[0]) / width, 0), 1)
    return Moments(share, min(variance / width**2, share * (1 - share)), units, weight * width)


def margins_of(*sample: Floats, yes_or_no: NDArray[np.bool_]) -> Floats:
    """`Moments.margins` of arrays, which are the means, variances, units, lows, highs and weights."""
    mean, variance, units, low, high, weight = sample
    width = np.maximum(high - low, 0)
    scale = np.where(width > 0, width, 1)
    share = np.clip((mean - low) / scale, 0, 1)
    variance = np.minimum(variance / scale**2, share * (1 - share))
    margins = beta_margin(np.array([share, 1 - share]), variance, units)
    least, most = wilson(share, units)
    return np.where(yes_or_no, np.maximum([share - least, most - share], 0), margins) * (weight * width)


def beta_margin(mean: Any, variance: Any, n: Any, tail: float = TAIL) -> Any:
    """Measure from a mean between 0 and 1 down to its lower bound. `1 - mean` gives the upper."""
    size = n + _IMAGINED
    centre = mean * n / size
    spread = (n * variance + _IMAGINED * mean * centre) / (size * (size + 1))
    sharpness = centre * (1 - centre) / (spread + 1e-300) - 1
    sharpness = sharpness * (sharpness <= _SHARPEST) + _SHARPEST * (sharpness > _SHARPEST)
    # A mean of 0 has no such distribution, and `fmax` turns its NaN into no margin.
    return np.fmax(mean - _special().betaincinv(centre * sharpness, (1 - centre) * sharpness, tail), 0.0)


def stat_around(mean: float, margins: tuple[float, float] | None, n: int, no_variation: bool = False) -> Stat:
    """A mean as it is reported. Without margins it is exact."""
    if margins is None or not any(margins):
        return Stat(mean=figure(mean), n=n, no_variation=no_variation)
    low, high = figure(mean - margins[0]), figure(mean + margins[1])
    return Stat(mean=figure(mean), ci_low=low, ci_high=high, n=n, no_variation=no_variation)


def figure(value: float) -> float:
    """A number as it is reported, without the digits that are only arithmetic noise."""
    rounded = round(float(value), 10)
    return (rounded if -100 < rounded < 100 else float(f"{rounded:.12g}")) + 0.0


@lru_cache(maxsize=1)
def _special() -> Any:
    """Imported on first use, because it would slow every command's start."""
    from scipy import special

    return special


@lru_cache(maxsize=4096)
def t_quantile(freedom: float) -> float:
    return float(_special().stdtrit(freedom, 1 - TAIL))


def t_test(ratio: float, freedom: float) -> float:
    """The two-sided p-value."""
    return float(2 * _special().stdtr(freedom, -abs(ratio)))


def wilson(share: Any, n: Any, z: float = Z) -> tuple[Any, Any]:
    """Compute Wilson's interval, of numbers or arrays. It is conservative for other values between 0 and 1."""
    centre = share + z**2 / (2 * n)
    half = z * np.sqrt(np.maximum(share * (1 - share), 0) / n + z**2 / (4 * n**2))
    return (centre - half) / (1 + z**2 / n), (centre + half) / (1 + z**2 / n)


def t_stat(mean: float, error: float, freedom: float, n: int, span: Span) -> Stat:
    """Student's interval, clipped to `span`, from a standard error. It is too narrow for a model's matches."""
    if freedom < 1 or math.isnan(error):
        return Stat(mean=figure(mean), n=n)
    if error <= NEGLIGIBLE * max(1, abs(mean)):
        return Stat(mean=figure(mean), n=n, no_variation=True)
    half = t_quantile(freedom) * error
    low, high = max(mean - half, span[0]), min(mean + half, span[1])
    return Stat(mean=figure(mean), ci_low=figure(low), ci_high=figure(high), n=n)


def with_wilson(stat: Stat, units: int) -> Stat:
    """Give a share Wilson's interval."""
    if stat.mean is None:
        return stat
    low, high = wilson(stat.mean, units)
    return stat.model_copy(update={"ci_low": figure(low), "ci_high": figure(high)})
