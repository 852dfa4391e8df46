import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.tally import Tally, pooled
from tests.support.intervals import beta_interval, bounds, tally

WIDE = (-1e9, 1e9)


def test_matches_that_agree_get_jeffreys_bounds():
    stat = tally([0, np.nan, *[0] * 9]).stat((0, 1))
    assert (stat.mean, stat.n, stat.no_variation) == (0, 10, True)
    assert bounds(stat) == pytest.approx((0, stats.beta.ppf(0.975, 0.5, 10)))


@given(st.lists(st.integers(-5, 50), min_size=1, max_size=40))
def test_the_interval_follows_its_formula_and_holds_the_mean_within_the_range(values):
    stat = tally(values, (-5, 50)).stat((-5, 50))
    assert bounds(stat) == pytest.approx(beta_interval(values, (-5, 50)), abs=1e-6)
    assert -5 <= stat.ci_low <= stat.mean <= stat.ci_high <= 50


def test_only_a_cell_that_cannot_vary_is_exact():
    assert Tally().stat((0, 1)) == tally([np.nan]).stat((0, 1)) == Stat(mean=None, n=0)
    assert tally([0.3]).stat((0, 1), varies=False) == Stat(mean=0.3, n=1)
    assert tally([0.1 + 0.2, 0.3, 0.3]).stat((0, 1), varies=False) == Stat(mean=0.3, n=3, no_variation=True)
    assert bounds(tally([0.3]).stat((0, 1))) == pytest.approx(beta_interval([0.3]))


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
    assert (stat.mean, stat.ci_high) == pytest.approx((0.75, 0.75 + 1.959966 * 0.25 / 1000), abs=2e-6)


def test_groups_that_share_draws_are_no_extra_evidence():
    group = tally(np.random.default_rng(1).random(10))
    assert bounds(pooled([group] * 9, (0, 1))) == pytest.approx(bounds(group.stat((0, 1))))


def test_pooling_takes_the_replicate_as_the_unit():
    table = np.random.default_rng(2).random((4, 12))
    expected = beta_interval(table.mean(axis=0))
    assert bounds(pooled([tally(row) for row in table], (0, 1), by_group=True)) == pytest.approx(expected)


def test_pooling_weighs_groups_or_matches():
    groups = [tally([1, 1, 1]), tally([0]), Tally()]
    assert (pooled(groups, (0, 1), by_group=True).mean, pooled(groups, (0, 1)).mean) == (0.5, 0.75)


def test_replicates_whose_means_tie_are_not_matches_that_agree():
    stat = pooled([tally([0, 1, 0]), tally([1, 0, 1])], (0, 1))
    assert not stat.no_variation
    assert bounds(stat) == pytest.approx(beta_interval([0.5] * 3))


def test_an_exact_group_adds_no_doubt_to_a_pooled_mean():
    groups = [tally([1, 1, 1]), tally([0, 0, 0])]
    assert pooled(groups, (0, 1), varies=[False, False]) == Stat(mean=0.5, n=6, no_variation=True)
    stat = pooled(groups, (0, 1), by_group=True, varies=[False, True])
    assert bounds(stat) == pytest.approx([(1 + each) / 2 for each in beta_interval([0, 0, 0])])
