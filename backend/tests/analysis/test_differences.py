import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.analysis.differences import contrast, difference, holm
from tests.support.intervals import beta_interval, bounds, mover_interval, sample

SPAN = (0, 10)


def paired(x, y, span=SPAN):
    return difference([contrast(sample(x, 0, 0), sample(y, 1000, 0))], span)


def test_the_same_seeds_are_paired_and_a_match_without_a_partner_still_counts():
    first, second = sample([5, 7, 1, 9], 0, 50), sample([7, 3, 6], 10, 50, replicates=[3, 0, 1])
    found = difference([contrast(first, second)], SPAN)
    assert (found.method, found.n, found.left_out, found.first_mean) == ("paired", 4, 1, 5.5)
    # Scaled, the sums of squares are 0.35 and 0.26 / 3, that of products 0.08, and the means are 1 / 60 apart.
    r = (0.08 - 2 / 3600 * (1 - 0.08 / (0.35 * 0.26 / 3) ** 0.5)) / (1.35 * (1 + 0.26 / 3)) ** 0.5
    assert bounds(found) == pytest.approx(mover_interval([5, 7, 1, 9], [3, 6, 7], SPAN, r))


def test_pairing_takes_shared_draws_out():
    x = np.random.default_rng(1).choice([0, 9], 100)
    assert paired(x + 1, x).ci_low > 0 > mover_interval(x + 1, x, SPAN)[0]


@pytest.mark.parametrize("seeds", [(None, None), (50, 90), (50, None)])
def test_other_seeds_or_none_are_unpaired(seeds):
    x, y = [5, 7, 1, 9], [1, 2, 2]
    found = difference([contrast(sample(x, 0, seeds[0]), sample(y, 10, seeds[1]))], SPAN)
    assert (found.method, found.n) == ("welch", 7)
    assert bounds(found) == pytest.approx(mover_interval(x, y, SPAN))


def test_only_a_difference_between_cells_that_cannot_vary_is_exact():
    fives = sample([5, 5], 0, varies=False)
    exact = difference([contrast(fives, sample([1, 1], 10, varies=False))], SPAN)
    assert (exact.mean, exact.ci_low, exact.p_value, exact.no_variation) == (4, None, None, True)
    found = difference([contrast(sample([1, 1], 10), fives)], SPAN)
    assert bounds(found) == pytest.approx([each - 5 for each in beta_interval([1, 1], SPAN)])


@given(st.lists(st.tuples(*[st.integers(0, 1)] * 2), min_size=1, max_size=30), st.booleans(), st.booleans())
def test_a_p_value_agrees_with_its_interval(pairs, shared, yes_or_no):
    x, y = zip(*pairs, strict=True)
    found = difference([contrast(sample(x, 0, 0), sample(y, 50, 0 if shared else 50))], (0, 1), yes_or_no)
    assert (found.p_value >= 0.05) == (found.ci_low <= 0 <= found.ci_high)
    assert -1 <= found.ci_low <= found.mean <= found.ci_high <= 1


def test_the_overall_difference_pairs_whole_replicates():
    x, y = np.random.default_rng(1).random((2, 3, 8))
    contrasts = [
        contrast(sample(x[k], 100 * k, 10 * k), sample(y[k], 100 * k + 50, 10 * k)) for k in range(3)
    ]
    assert bounds(difference(contrasts, SPAN)) == pytest.approx(
        bounds(paired(x.mean(axis=0), y.mean(axis=0)))
    )


def test_unpaired_rows_that_share_seeds_are_no_extra_evidence():
    x, y = np.random.default_rng(2).random((2, 8))
    found = difference([contrast(sample(x, k, 0), sample(y, k + 50, 20)) for k in (0, 100, 200)], SPAN)
    assert found.method == "by_replicate"
    assert bounds(found) == pytest.approx(bounds(paired(x, y)))


def test_independent_rows_add_their_margins_in_squares():
    rows = [contrast(sample([4, 6], k), sample([1, 3], k + 5)) for k in (0, 10)]
    found = difference(rows, SPAN)
    margin = (mover_interval([4, 6], [1, 3], SPAN)[1] - 3) / 2**0.5
    assert (found.method, found.mean, found.ci_high) == ("welch", 3, pytest.approx(3 + margin))


def test_holm():
    assert holm([0.04, None, 0.01, 0.03, 0.6]) == [0.09, None, 0.04, 0.09, 0.6]
    assert holm([0.7, 0.8]) == [1, 1]
