"""The interval of a difference from those of its two sides (MOVER), and the p-value that agrees with it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pd_arena.analysis.intervals import TAIL, Moments, Stat

_LEVEL = 2 * TAIL
SMALLEST_P = 1e-15


class Sides(NamedTuple):
    """The two sides of a difference, each a sum of independent means. One that is exact has none."""

    first: Sequence[Moments]
    second: Sequence[Moments]
    correlation: float = 0

    def margins(self, yes_or_no: bool = False, tail: float = TAIL) -> tuple[float, float]:
        """How far the interval of the first minus the second reaches below and above it."""
        (first_below, first_above), (second_below, second_above) = (
            _summed([each.margins(yes_or_no, tail) for each in side]) for side in (self.first, self.second)
        )
        return self._joined(first_below, second_above), self._joined(first_above, second_below)

    def _joined(self, x: float, y: float) -> float:
        return math.sqrt(max(x**2 + y**2 - 2 * self.correlation * (x * y), 0))


def correlation(first: Moments, second: Moments, observed: float) -> float:
    """Newcombe's correlation term, from the one `observed` and with two allowances for pairs not yet seen.

    Sides that have always moved together may yet part, so each sum of squares gains 1: that of one match across the
    whole range. Sides that lie far apart may yet change places, so the square of their gap counts against the
    correlation, as far as they have not moved together.
    """
    x, y = first.units * first.variance, second.units * second.variance
    gap = 2 * (first.mean - second.mean) ** 2 * (1 - max(observed, 0))
    return max((observed * math.sqrt(x * y) - gap) / math.sqrt((x + 1) * (y + 1)), -1)


def p_value(difference: Stat, sides: Sides, yes_or_no: bool = False) -> float | None:
    """The level at which the interval would just reach 0. It is on the same side of 0.05 as the reported bounds."""
    from scipy.optimize import brentq

    if difference.mean is None or difference.ci_low is None or difference.ci_high is None:
        return None
    mean = difference.mean

    def past_zero(log_level: float) -> float:
        return sides.margins(yes_or_no, math.exp(log_level) / 2)[mean < 0] - abs(mean)

    significant = difference.ci_low > 0 or difference.ci_high < 0
    lowest, highest = (SMALLEST_P, _LEVEL - 1e-10) if significant else (_LEVEL, 1.0)
    if past_zero(math.log(highest)) >= 0:
        return highest
    if past_zero(math.log(lowest)) <= 0:
        return lowest
    return float(f"{math.exp(brentq(past_zero, math.log(lowest), math.log(highest), xtol=1e-10)):.9g}")


def _summed(margins: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return math.hypot(*(below for below, _ in margins)), math.hypot(*(above for _, above in margins))
