"""95% intervals for a mean."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field

from pd_arena.schema import Public

Span = tuple[float, float]

Z = 1.959963984540054
NEGLIGIBLE = 1e-11  # a spread below this is rounding, not variation


class Stat(Public):
    mean: float | None = Field(description="Null where no match defines the metric.")
    ci_low: float | None = Field(None, description="The 95% interval; null where the data give none.")
    ci_high: float | None = None
    n: int = Field(description="The matches in the mean.")
    no_variation: bool = Field(False, description="There are several matches, and they show no spread.")


def figure(value: float) -> float:
    """A number as it is reported, without the digits that are only arithmetic noise."""
    return float(f"{round(float(value), 10):.12g}") + 0.0


@lru_cache(maxsize=4096)
def t_quantile(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def t_test(ratio: float, freedom: float) -> float:
    """The two-sided p-value."""
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(ratio)))


def wilson(share: Any, n: Any) -> tuple[Any, Any]:
    """Of numbers or of arrays. It is conservative for any other value between 0 and 1."""
    centre = share + Z**2 / (2 * n)
    half = Z * np.sqrt(np.maximum(share * (1 - share), 0) / n + Z**2 / (4 * n**2))
    return (centre - half) / (1 + Z**2 / n), (centre + half) / (1 + Z**2 / n)


def t_stat(mean: float, error: float, freedom: float, n: int, span: Span) -> Stat:
    """`error` is the standard error. The interval is clipped to `span`."""
    if freedom < 1 or math.isnan(error):
        return Stat(mean=figure(mean), n=n)
    if error <= NEGLIGIBLE * max(1, abs(mean)):
        return Stat(mean=figure(mean), n=n, no_variation=True)
    half = t_quantile(freedom) * error
    low, high = max(mean - half, span[0]), min(mean + half, span[1])
    return Stat(mean=figure(mean), ci_low=figure(low), ci_high=figure(high), n=n)


def with_wilson(stat: Stat, units: int) -> Stat:
    if stat.mean is None:
        return stat
    low, high = wilson(stat.mean, units)
    return stat.model_copy(update={"ci_low": figure(low), "ci_high": figure(high)})
