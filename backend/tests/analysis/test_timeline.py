import numpy as np
import pytest
from scipy import stats

from pd_arena.analysis import trajectories
from pd_arena.analysis.timeline import EDGES, cooperation_by_bin, round_sums
from pd_arena.analysis.tracing import select, within
from pd_arena.game.grid import Grid
from tests.support.intervals import beta_interval
from tests.support.records import without_noise


def random_grid(lengths):
    lengths = np.array(lengths)
    grid = Grid(np.random.default_rng(1).integers(0, 16, (len(lengths), lengths.max()), np.uint8), lengths)
    return Grid(grid.codes * within(grid), lengths)


@pytest.mark.parametrize("seats", ["a", "b", "ab"])
def test_each_bin_averages_the_matches_that_reached_it(seats):
    grid = random_grid([1, 100, 103, 300, 1_111, 10_000])
    mean, _, _, n = cooperation_by_bin([[round_sums(grid, seats)]])
    for index in range(len(EDGES) - 1):
        stretch = slice(EDGES[index], EDGES[index + 1])
        moves = ["".join(record.moves(seat)[stretch] for seat in seats) for record in grid.records()]
        shares = [each.count("C") / len(each) for each in moves if each]
        assert (mean[index], n[index]) == pytest.approx((np.mean(shares), len(shares)), abs=1e-6)


def test_a_single_round_gets_wilson_and_a_wider_bin_gets_beta():
    grid = random_grid([105] * 30)
    moves = np.array([[move == "C" for move in record.moves_a] for record in grid.records()])
    _, low, high, _ = cooperation_by_bin([[round_sums(grid, "a")]])
    assert (low[0], high[0]) == pytest.approx(
        stats.binomtest(moves[:, 0].sum(), 30).proportion_ci(method="wilson")
    )
    assert (low[-1], high[-1]) == pytest.approx(beta_interval(moves[:, 100:].mean(1)))


def test_only_independent_groups_narrow_the_band():
    sums = round_sums(random_grid([3] * 30), "a")
    mean, low, _, _ = cooperation_by_bin([[sums]])
    assert cooperation_by_bin([[sums] * 4])[1] == pytest.approx(low)
    assert cooperation_by_bin([[sums]] * 4)[1] == pytest.approx((mean + low) / 2)


def test_a_small_group_that_agrees_still_widens_the_band():
    agreeing, split = (
        round_sums(Grid.of([without_noise(a, "C") for a in moves]), "a") for moves in ("DD", "CD")
    )
    assert np.isnan(cooperation_by_bin([[agreeing]], varies=[[False]])[2]).all()
    assert cooperation_by_bin([[agreeing]])[2] == pytest.approx(0.6576, abs=1e-4)
    # Wilson's upper bounds are 0.6576 for 0 of 2 and 0.9055 for 1 of 2.
    high = cooperation_by_bin([[agreeing], [split]])[2]
    assert high == pytest.approx(0.25 + np.hypot(0.6576, 0.4055) / 2, abs=1e-4)


def test_trajectories_differ_by_moves_seats_and_length_but_not_by_padding():
    games = [("CD", "CC"), ("CC", "CD"), ("CDC", "CCC"), ("CD", "CC"), ("C" * 70, "D" * 70)]
    grid = Grid.of([without_noise(*game) for game in games])
    whole = trajectories.sketch(grid)
    assert trajectories.distinct(whole, 5) == (4, True)
    assert trajectories.join(trajectories.sketch(select(grid, [row])) for row in range(5)) == whole
    assert trajectories.sketch(grid.swapped(), swap_seats=True) == whole


def test_many_trajectories_are_estimated():
    count, exact = trajectories.distinct(trajectories.sketch(random_grid([30] * 5_000)), 20_000)
    assert not exact
    assert count == pytest.approx(5_000, rel=0.1)
