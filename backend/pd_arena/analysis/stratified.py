"""A share that is estimated from a stratified sample, with a 95% interval.

Each bound is a quantile of a Beta distribution, fitted to the weighted observations and to an imagined one at that
end of the range, which weighs as much as the heaviest. With one stratum this is Clopper and Pearson's interval.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pd_arena.analysis.intervals import TAIL


class Sampled(NamedTuple):
    """One stratum."""

    population: int
    seen: int
    cases: int  # among those seen


def stratified_share(strata: Sequence[Sampled]) -> tuple[float | None, float, float]:
    """The estimate and its bounds.

    A stratum of which nothing was seen is left out of the estimate, and the bounds allow it any share at all.
    """
    known = [each for each in strata if each.seen]
    if not known:
        return None, 0, 1
    population, seen, cases = np.array(known, float).T
    weights, covered = (
        population / population.sum(),
        population.sum() / sum(each.population for each in strata),
    )
    low, high = _lower_bound(weights, seen, cases), 1 - _lower_bound(weights, seen, seen - cases)
    return float(weights @ (cases / seen)), float(covered * low), float(1 - covered * (1 - high))


def _lower_bound(weights: np.ndarray, seen: np.ndarray, cases: np.ndarray) -> float:
    from scipy.special import betaincinv  # slow to load

    if not cases.any():
        return 0
    each = weights / seen
    # The spread is taken about the overall mean: a stratum of two or three shows too little of its own.
    total = 1 + each.max()
    mean = each @ cases / total
    squares, of_cases = (each**2 @ seen + each.max() ** 2) / total**2, each**2 @ cases / total**2
    variance = (of_cases * (1 - mean) ** 2 + (squares - of_cases) * mean**2) / (1 + squares)
    sharpness = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * sharpness, (1 - mean) * sharpness, TAIL))
