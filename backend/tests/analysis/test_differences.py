import numpy as np
import pytest
from scipy import stats

from pd_arena.analysis.differences import NO_SEED, Sample, contrast, difference, holm

SPAN = (0, 100)


def sample(values, first_id, first_seed=None, replicates=None):
    replicates = np.arange(len(values)) if replicates is None else np.array(replicates)
    seeds = np.full(len(values), NO_SEED) if first_seed is None else first_seed + replicates
    return Sample(np.array(values, float), replicates, seeds, first_id + replicates)


def assert_agrees(found, test):
    assert (found.ci_low, found.ci_high) == pytest.approx(test.confidence_interval())
    assert found.p_value == pytest.approx(test.pvalue)


def test_the_same_seeds_are_paired_and_a_match_without_a_partner_is_counted():
    first, second = sample([5, 7, 1, 9], 0, 50), sample([7, 3, 6], 10, 50, replicates=[3, 0, 1])
    found = difference([contrast(first, second)], SPAN)
    assert (found.method, found.n, found.left_out, found.first_mean) == ("paired", 3, 1, 7)
    assert_agrees(found, stats.ttest_rel([5, 7, 9], [3, 6, 7]))


@pytest.mark.parametrize("seeds", [(None, None), (50, 90), (50, None)])
def test_other_seeds_or_none_get_welchs_test(seeds):
    x, y = [5, 7, 1, 9], [1, 2, 2]
    found = difference([contrast(sample(x, 0, seeds[0]), sample(y, 10, seeds[1]))], SPAN)
    assert (found.method, found.n) == ("welch", 7)
    assert_agrees(found, stats.ttest_ind(x, y, equal_var=False))


def test_one_match_or_no_variation_gives_no_test():
    single = difference([contrast(sample([5], 0), sample([1, 2], 10))], SPAN)
    constant = difference([contrast(sample([5, 5], 0), sample([1, 1], 10))], SPAN)
    assert (single.mean, single.ci_low, single.p_value, single.no_variation) == (3.5, None, None, False)
    assert (constant.mean, constant.ci_low, constant.p_value, constant.no_variation) == (4, None, None, True)


def test_the_overall_difference_pairs_whole_replicates():
    x, y = np.random.default_rng(1).random((2, 3, 8))
    contrasts = [
        contrast(sample(x[k], 100 * k, 10 * k), sample(y[k], 100 * k + 50, 10 * k)) for k in range(3)
    ]
    assert_agrees(difference(contrasts, SPAN), stats.ttest_rel(x.mean(axis=0), y.mean(axis=0)))


def test_unpaired_rows_that_share_seeds_are_no_extra_evidence():
    x, y = np.random.default_rng(2).random((2, 8))
    found = difference([contrast(sample(x, k, 0), sample(y, k + 50, 20)) for k in (0, 100, 200)], SPAN)
    assert found.method == "by_replicate"
    assert_agrees(found, stats.ttest_1samp(x - y, 0))


def test_independent_rows_add_their_variances():
    # Four means, each of variance 1 on one degree of freedom: the error is 2 / 2, and t(4) = 2.776445.
    rows = [contrast(sample([4, 6], k), sample([1, 3], k + 5)) for k in (0, 10)]
    found = difference(rows, SPAN)
    assert (found.method, found.mean, found.ci_high) == ("welch", 3, pytest.approx(5.776445))


def test_holm():
    assert holm([0.04, None, 0.01, 0.03, 0.6]) == [0.09, None, 0.04, 0.09, 0.6]
    assert holm([0.7, 0.8]) == [1, 1]
