"""How often a 95% interval holds the truth, where matches fall into two clusters as a model's do."""

import io
import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pd_arena.analysis.differences import contrast, difference
from pd_arena.analysis.tally import pooled
from tests.support.intervals import sample, tally
from tests.support.published import published

SIZES = [5, 10, 30, 100]
DRAWS = 256
MODELS = ("act_gpt", "act_claude", "act_llama")


class Population(NamedTuple):
    """A `share` of the matches lies within 0.03 of `rare`, and the rest as near to `common`."""

    common: float
    rare: float
    share: float

    @property
    def mean(self):
        return self.common + self.share * (self.rare - self.common)

    def matches(self, uniform):
        return np.where(uniform[0] < self.share, self.rare, self.common) + 0.06 * (uniform[1] - 0.5)

    def samples(self, chance, n, quantiles):
        """Each has the number of rare matches at its quantile, so that few draws measure coverage well."""
        counts = stats.binom.ppf(quantiles, n, self.share)
        return [self.matches([np.arange(n) >= count, chance.random(n)]) for count in counts]


NEAR_0 = [Population(0.03, 0.97, share) for share in (0.02, 0.05, 0.08, 0.15, 0.25, 0.5)]
RARELY, _, SELDOM, _, OFTEN, EVEN = NEAR_0
MOSTLY, MIDDLING = Population(0.97, 0.03, 0.15), Population(0.4, 0.97, 0.15)
ALIKE = [(SELDOM, SELDOM), (EVEN, EVEN), (OFTEN, Population(0.265, 0.265, 0))]  # in their means
UNLIKE = [(SELDOM, RARELY), (OFTEN, SELDOM), (MOSTLY, SELDOM), (MIDDLING, EVEN)]


def holds(stat, truth):
    return stat.ci_low <= truth <= stat.ci_high


def assert_covers(rates):
    print(f"Coverage: mean {np.mean(rates):.3f}, worst {min(rates):.3f}")
    assert np.mean(rates) >= 0.95 and min(rates) >= 0.9, rates


def independent(chance, n, first, second):
    quantiles = stats.qmc.Sobol(2, seed=chance).random(DRAWS).T
    return zip(first.samples(chance, n, quantiles[0]), second.samples(chance, n, quantiles[1]), strict=True)


def sharing_draws(chance, n, first, second):
    """Nine replicates in ten give both the same random draws."""
    for own, other in chance.random((DRAWS, 2, 2, n)):
        yield first.matches(own), second.matches(np.where(chance.random(n) < 0.9, own, other))


@pytest.mark.parametrize("n", SIZES)
def test_means(n):
    chance, quantiles = np.random.default_rng(n), (np.arange(DRAWS) + 0.5) / DRAWS
    assert_covers(
        [
            np.mean([holds(tally(x).stat((0, 1)), each.mean) for x in each.samples(chance, n, quantiles)])
            for each in (*NEAR_0, MOSTLY, MIDDLING)
        ]
    )


@pytest.mark.parametrize("n", SIZES)
def test_means_over_opponents_that_share_draws(n):
    chance, rates = np.random.default_rng(n), []
    for pair in (SELDOM, SELDOM), (OFTEN, RARELY), (MIDDLING, EVEN):
        found = (pooled([tally(x), tally(y)], (0, 1)) for x, y in sharing_draws(chance, n, *pair))
        rates.append(np.mean([holds(stat, (pair[0].mean + pair[1].mean) / 2) for stat in found]))
    assert_covers(rates)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(
    ("method", "draws", "seed"), [("welch", independent, None), ("paired", sharing_draws, 0)]
)
def test_differences(method, draws, seed, n):
    chance, rates, false_positives = np.random.default_rng(n), [], []
    for first, second in ALIKE + UNLIKE:
        sides = (contrast(sample(x, 0, seed), sample(y, n, seed)) for x, y in draws(chance, n, first, second))
        found = [difference([each], (0, 1)) for each in sides]
        assert all(each.method == method and (each.p_value >= 0.05) == holds(each, 0) for each in found)
        rates.append(np.mean([holds(each, first.mean - second.mean) for each in found]))
        false_positives += [each.p_value < 0.05 for each in found if (first, second) in ALIKE]
    assert_covers(rates)
    print(f"False positives: {np.mean(false_positives):.3f}")
    assert np.mean(false_positives) <= 0.05


def of_models():
    """Each model's cooperation in each of its games, from either seat."""
    rounds = pd.read_csv(io.BytesIO(published("akata_experiment_pd.csv")))
    seats = pd.concat(
        (rounds[f"answer{own}"] == "J").groupby([rounds[f"player{own}"], rounds[f"player{other}"]]).mean()
        for own, other in ((1, 2), (2, 1))
    )
    return [games.to_numpy() for name, games in seats.groupby(level=0) if name.startswith(MODELS)]


def of_people():
    """Cooperation in each match of each treatment."""
    rounds = pd.read_csv(io.BytesIO(published("dalbo_frechette_2011.csv")))
    matches = (rounds.choice == "c").groupby([rounds.treatment, rounds.id, rounds.game]).mean()
    return [games.to_numpy() for _, games in matches.groupby(level=0)]


@pytest.mark.parametrize("cells", [of_models, of_people])
def test_samples_of_ten_real_games(cells):
    chance, cells = np.random.default_rng(1), cells()
    drawn = [(cell.mean(), chance.choice(cell, (1000, 10))) for cell in cells]
    assert_covers([np.mean([holds(tally(x).stat((0, 1)), mean) for x in samples]) for mean, samples in drawn])
    rates = []
    for (first, xs), (second, ys) in itertools.pairwise(drawn):
        sides = (contrast(sample(x, 0), sample(y, 10)) for x, y in zip(xs[:DRAWS], ys, strict=False))
        rates.append(np.mean([holds(difference([each], (0, 1)), first - second) for each in sides]))
    assert_covers(rates)
