import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.tally import Tally, pooled, tallies

WIDE = (-1e9, 1e9)


def tally(values, span=(0, 1), start=0):
    replicates = np.arange(start, start + len(values))
    return tallies({"x": np.array(values, float)}, replicates, {"x": span})["x"]


def bounds(stat):
    return stat.ci_low, stat.ci_high


def test_a_t_interval_worked_out():
    # The standard deviation is 0.1, and t for 2 degrees of freedom is 4.302653.
    stat = tally([0.4, np.nan, 0.5, 0.6]).stat((0, 1))
    assert (stat.mean, stat.n) == (0.5, 3)
    assert bounds(stat) == pytest.approx((0.5 - 0.4302653 / 3**0.5, 0.5 + 0.4302653 / 3**0.5))


def test_an_interval_is_clipped_to_the_range():
    assert bounds(tally([0, 1]).stat((0, 1))) == (0, 1)
    assert bounds(tally([-3, 40], (-5, 50)).stat((-5, 50))) == (-5, 50)


def test_no_match_one_match_and_no_variation_give_no_interval():
    assert Tally().stat((0, 1)) == tally([np.nan]).stat((0, 1)) == Stat(mean=None, n=0)
    assert tally([0.3]).stat((0, 1)) == Stat(mean=0.3, n=1)
    assert tally([0.1 + 0.2, 0.3, 0.3]).stat((0, 1)) == Stat(mean=0.3, n=3, no_variation=True)


@pytest.mark.parametrize(("yes", "n"), [(9, 10), (10, 10), (0, 7), (1, 1)])
def test_yes_or_no_gets_wilsons_interval(yes, n):
    stat = tally([1] * yes + [0] * (n - yes)).stat((0, 1), yes_or_no=True)
    assert bounds(stat) == pytest.approx(stats.binomtest(yes, n).proportion_ci(method="wilson"), abs=1e-9)


@given(st.lists(st.floats(*WIDE), min_size=2, max_size=80), st.integers(1, 79))
def test_sums_are_exact_however_they_are_split(values, cut):
    cut = min(cut, len(values) - 1)
    whole = tally(values, WIDE)
    assert tally(values[cut:], WIDE, start=cut) + tally(values[:cut], WIDE) == whole
    assert whole.stat(WIDE).mean == pytest.approx(np.mean(values), abs=0.01)


def test_a_million_matches_do_not_overflow():
    stat = tally([1, 0.5] * 500_000).stat((0, 1))
    assert (stat.mean, stat.ci_high) == pytest.approx((0.75, 0.75 + 1.959966 * 0.25 / 1000))


def test_groups_that_share_luck_are_no_extra_evidence():
    group = tally(np.random.default_rng(1).random(10))
    assert bounds(pooled([group] * 9, (0, 1))) == pytest.approx(bounds(group.stat((0, 1))))


def test_pooling_takes_the_replicate_as_the_unit():
    table = np.random.default_rng(2).random((4, 12))
    expected = stats.ttest_1samp(table.mean(axis=0), 0).confidence_interval()
    assert bounds(pooled([tally(row) for row in table], (0, 1), by_group=True)) == pytest.approx(expected)


def test_pooling_weighs_groups_or_matches():
    groups = [tally([1, 1, 1]), tally([0]), Tally()]
    assert (pooled(groups, (0, 1), by_group=True).mean, pooled(groups, (0, 1)).mean) == (0.5, 0.75)


@pytest.mark.parametrize("replicates", [5, 100])
def test_pooled_intervals_cover_the_truth_95_times_in_100(replicates):
    chance, covered = np.random.default_rng(3), 0
    for _ in range(600):
        table = 0.5 + 0.05 * (chance.normal(size=replicates) + chance.normal(size=(3, replicates)))
        stat = pooled([tally(row) for row in table], (0, 1), by_group=True)
        covered += stat.ci_low < 0.5 < stat.ci_high
    assert 0.925 < covered / 600 < 0.975
