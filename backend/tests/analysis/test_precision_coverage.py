"""Whether intervals still hold the truth when each cell stops as soon as its own is narrow enough."""

import itertools
import os

import numpy as np
from scipy.stats import binomtest

from pd_arena.analysis.differences import contrast, difference
from pd_arena.analysis.tally import Tally, pooled
from pd_arena.experiments.precision import BATCH, Precision, Sums, half_width_of, next_sizes
from tests.analysis.test_coverage import MIDDLING, MOSTLY, NEAR_0, holds, of_models, of_people
from tests.support.intervals import sample, tally
from tests.support.results import cells_for, persona, policy

RUNS = int(os.environ.get("PRECISION_RUNS", "60"))
POPULATIONS = [*NEAR_0, MOSTLY, MIDDLING]
PRECISION = Precision(half_width=0.05, max_replicates=400)
(CELL,) = cells_for([(persona("selfish", simulate=False), policy("TFT"))])


def played_to_precision(values):
    """The values that the product's rule asks for."""
    sums, size, grown = Sums("cooperation"), 0, {CELL.id: BATCH}
    while grown:
        batch = values[size : (size := grown[CELL.id])]
        sums += Sums("cooperation", len(batch), size, [tally(batch, start=size - len(batch)), Tally()])
        grown = next_sizes(PRECISION, [CELL], {CELL.id: size}, {CELL.id: sums}, {CELL.a.slug})
    return values[:size]


def experiment(chance):
    """Every cell's matches up to the cap. Half of a cell's replicates use the draws that all cells share."""
    shared, *own = chance.random((1 + len(POPULATIONS), 2, PRECISION.max_replicates))
    return [
        each.matches(np.where(chance.random(PRECISION.max_replicates) < 0.5, shared, draws))
        for each, draws in zip(POPULATIONS, own, strict=True)
    ]


def could_be(rate, held):
    """Whether so many intervals could have missed by chance alone, if `rate` of them hold in the long run."""
    return binomtest(int(np.sum(held)), np.size(held), rate, alternative="less").pvalue > 0.01


def equal_size(whole, stopped):
    """The fewest replicates, the same in every cell, that reach the target in all of them."""
    for size in range(max(map(len, stopped)), PRECISION.max_replicates, BATCH):
        if not any(PRECISION.is_missed_by(tally(x[:size]).stat((0, 1))) for x in whole):
            return size
    return PRECISION.max_replicates


def test_stopping_at_a_precision_keeps_coverage_with_fewer_matches_than_equal_cells():
    chance, truths = np.random.default_rng(1), [each.mean for each in POPULATIONS]
    cells, standings, differences, sizes, equal = [], [], [], [], []
    for _ in range(RUNS):
        whole = experiment(chance)
        stopped = [played_to_precision(values) for values in whole]
        tallies = [tally(values) for values in stopped]
        stats = [each.stat((0, 1)) for each in tallies]
        assert all(half_width_of(stat) <= PRECISION.half_width for stat in stats)
        cells.append([holds(stat, truth) for stat, truth in zip(stats, truths, strict=True)])
        standings.append(holds(pooled(tallies, (0, 1), by_group=True), np.mean(truths)))
        for (x, first), (y, second) in itertools.pairwise(zip(stopped, truths, strict=True)):
            found = difference([contrast(sample(x, 0, 0), sample(y, 1000, 0))], (0, 1))
            differences.append(holds(found, first - second))
        sizes.append([len(values) for values in stopped])
        equal.append(equal_size(whole, stopped) * len(POPULATIONS))

    by_cell, used = np.mean(cells, axis=0), np.sum(sizes) / RUNS
    print(f"\nMatches: {used:.0f} against {np.mean(equal):.0f}, by cell {np.mean(sizes, axis=0).round()}")
    print(f"Cells: mean {by_cell.mean():.3f}, each {by_cell.round(3)}")
    print(f"Standings: {np.mean(standings):.3f}. Differences: {np.mean(differences):.3f}")
    assert could_be(0.95, cells) and could_be(0.95, differences)
    assert all(could_be(0.9, held) for held in (standings, *np.transpose(cells)))
    assert 2 * used < np.mean(equal)


def test_stopping_at_a_precision_keeps_coverage_on_real_games():
    chance, held, sizes = np.random.default_rng(1), [], []
    for games in (*of_models(), *of_people()):
        draws = chance.choice(games, (RUNS // 3, PRECISION.max_replicates))
        stopped = [played_to_precision(values) for values in draws]
        held.append(np.mean([holds(tally(values).stat((0, 1)), games.mean()) for values in stopped]))
        sizes.append(np.mean([len(values) for values in stopped]))
    print(f"\nReal games: mean {np.mean(held):.3f}, worst {min(held):.3f}, matches {np.round(sizes)}")
    assert np.mean(held) >= 0.95 and 1.5 * np.mean(sizes) < max(sizes)
