"""Samples for the product's intervals, and the same intervals worked out the long way."""

import numpy as np
from scipy import stats

from pd_arena.analysis.differences import NO_SEED, Sample
from pd_arena.analysis.tally import tallies


def tally(values, span=(0, 1), start=0):
    replicates = np.arange(start, start + len(values))
    return tallies({"x": np.array(values, float)}, replicates, {"x": span})["x"]


def sample(values, first_id, first_seed=None, replicates=None, varies=True):
    replicates = np.arange(len(values)) if replicates is None else np.array(replicates)
    seeds = np.full(len(values), NO_SEED) if first_seed is None else first_seed + replicates
    return Sample(np.array(values, float), replicates, seeds, first_id + replicates, varies=varies)


def bounds(stat):
    return stat.ci_low, stat.ci_high


def beta_interval(values, span=(0, 1)):
    """The formula of docs/metrics.md, from the values themselves."""
    x, found = (np.array(values, float) - span[0]) / (span[1] - span[0]), []
    for w, p in (0, 0.025), (0.5, 0.975):
        size = len(x) + 0.5
        m = (x.sum() + w) / size
        v = ((x @ x + w) / size - m**2) / (size + 1)
        k = m * (1 - m) / v - 1 if v > 0 else None
        found.append(span[0] + (span[1] - span[0]) * (stats.beta.ppf(p, m * k, (1 - m) * k) if k else m))
    return tuple(found)


def mover_interval(x, y, span=(0, 1), r=0):
    (x_low, x_high), (y_low, y_high) = (
        beta_interval(x, span) - np.mean(x),
        beta_interval(y, span) - np.mean(y),
    )
    below, above = (np.sqrt(a**2 + b**2 + 2 * r * a * b) for a, b in ((x_low, y_high), (x_high, y_low)))
    return np.mean(x) - np.mean(y) - below, np.mean(x) - np.mean(y) + above
