"""Evolution on a matrix of payoffs: `payoffs[i, j]` is what type i earns against type j.

Fitness is exp(payoff), so callers scale the payoffs by the strength of selection, and negative ones are fine.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.planes import Floats

Counts = NDArray[np.int64]


def replicator(payoffs: Floats, start: Floats, generations: int) -> Floats:
    """The shares at each generation from 0, under dx/dt = x (payoff - mean payoff)."""
    steps = max(1, math.ceil(np.ptp(payoffs)))

    def growth(logs: Floats) -> Floats:
        return np.asarray(payoffs @ _shares(logs) / steps)

    # Runge-Kutta on the logarithms, in which a dwindling share never goes below 0.
    logs, path = np.log(start), [start]
    for _ in range(generations):
        for _ in range(steps):
            first = growth(logs)
            second = growth(logs + first / 2)
            third = growth(logs + second / 2)
            logs = logs + (first + 2 * second + 2 * third + growth(logs + third)) / 6
        path.append(_shares(logs))
    return np.array(path)


def fixation(payoffs: Floats, population: int) -> Floats:
    """Exactly, the chance that one mutant of type i takes over residents of type j in the Moran process."""
    mutants = np.arange(1, population)[:, None, None]
    residents, own = population - mutants, np.diag(payoffs)
    of_mutant = (mutants - 1) * own[:, None] + residents * payoffs
    of_resident = mutants * payoffs.T + (residents - 1) * own
    logs = np.cumsum(of_resident - of_mutant, axis=0) / (population - 1)
    return np.asarray(np.exp(-np.logaddexp.reduce(logs, axis=0, initial=0)))


def moran(
    payoffs: Floats, start: Counts, generations: int, chance: np.random.Generator
) -> tuple[Counts, Counts]:
    """Run each row of `start`. Gives the first run's counts at each generation, and every run's last.

    In a step, one individual chosen by fitness replaces one chosen at random. Nobody plays themselves.
    """
    final, path = start.copy(), [start[0]]
    population = int(start[0].sum())
    against_one = payoffs / (population - 1)
    against_self, best = np.diag(against_one)[:, None], payoffs.max()
    for _ in range(generations):
        runs = np.flatnonzero(final.max(axis=1) < population)
        if not len(runs):
            break
        counts, columns = final[runs].T.astype(np.float64), np.arange(len(runs))
        for _ in range(population):
            fitness = counts * np.exp(against_one @ counts - against_self - best)
            born, dead = _pick(fitness, chance), _pick(counts, chance)
            counts[born, columns] += 1
            counts[dead, columns] -= 1
        final[runs] = counts.T
        if runs[0] == 0:
            path.append(final[0].copy())
    return np.array(path), final


def even_mixes(types: int, population: int, runs: int, chance: np.random.Generator) -> Counts:
    """As even as the population allows. Chance decides which types get the remainder."""
    mix = population // types + (np.arange(types) < population % types)
    return np.asarray(chance.permuted(np.tile(mix, (runs, 1)), axis=1))


def _shares(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max())
    return np.asarray(weights / weights.sum())


def _pick(weights: Floats, chance: np.random.Generator) -> Counts:
    """A row for each column, in proportion to its weight."""
    running = weights.cumsum(axis=0)
    return np.asarray((running < (1 - chance.random(weights.shape[1])) * running[-1]).sum(axis=0))
