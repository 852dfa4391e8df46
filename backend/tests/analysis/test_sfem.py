import math

import numpy as np
import pytest

from pd_arena.agents.library import library
from pd_arena.analysis.sfem import (
    MAX_CANDIDATES,
    MAX_CHANCES,
    MAX_FITTED,
    MAX_RESAMPLED,
    candidates_named,
    estimate,
    evidence,
)
from pd_arena.errors import Invalid
from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.draws import match_seeds
from pd_arena.game.grid import Grid
from pd_arena.game.policies import POLICIES, Machine, random_policy
from pd_arena.game.rules import Game
from tests.support.records import without_noise


def population(matches, slips=0.0, rounds=40):
    """Play against a coin. Noise stands in for slips: the flipped moves are recorded as chosen."""
    pairings = [
        Pairing(POLICIES.get(name, name), POLICIES["RANDOM"], match_seeds(number, "coin", range(size)))
        for number, (name, size) in enumerate(matches.items())
    ]
    grid = play_batch(Game(rounds=rounds, noise=slips), pairings)
    return Grid((grid.codes & 3) * 5, grid.lengths)


def fitted(grid, *names):
    candidates = candidates_named(names)
    return estimate(evidence(grid, candidates), candidates)


def games(*texts):
    return Grid.of([without_noise(*text.split("/")) for text in texts])


def test_one_candidate_worked_out():
    fit = fitted(games("CDCC/DCCD", "CCDD/CCDC"), "tft")  # 7 of 8 moves are TFT's
    assert (fit.shares, fit.beta, fit.units) == ({"TFT": 1}, 7 / 8, 2)
    assert fit.gamma == pytest.approx(1 / math.log(7))
    assert fit.log_likelihood == pytest.approx(7 * math.log(7 / 8) + math.log(1 / 8), abs=1e-5)


@pytest.mark.parametrize(
    ("matches", "slips"),
    [
        ({"TFT": 100, "ALLD": 60, "WSLS": 40}, 0.05),
        ({"GRIM": 50, "GTFT": 80, "TF2T": 30, "RANDOM": 40}, 0.03),
        ({"ALLC": 150, "TFT": 50}, 0.2),
    ],
)
def test_a_known_mixture_is_recovered(matches, slips):
    fit = fitted(population(matches, slips, rounds=60))
    assert fit.beta == pytest.approx(1 - slips, abs=0.01)
    assert fit.beta_interval[0] < fit.beta < fit.beta_interval[1]
    for name, share in fit.shares.items():
        assert share == pytest.approx(matches.get(name, 0) / 200, abs=0.04)
        assert fit.share_intervals[name][0] <= matches.get(name, 0) / 200 <= fit.share_intervals[name][1]


def test_players_of_the_lenient_strategies_are_recovered():
    sizes = {"tf3t": 20, "two-tits-for-tat": 30, "hard-tf2t": 40, "grim2": 50, "grim3": 60}
    rules = {slug: library()[slug].rule for slug in sizes}
    candidates = candidates_named(["tft", "TF2T", "grim_either", *sizes], rules)
    grid = population({rules[slug](): size for slug, size in sizes.items()}, slips=0.03, rounds=60)
    shares = estimate(evidence(grid, candidates), candidates).shares
    expected = {"TFT": 0, "TF2T": 0, "GRIM_EITHER": 0} | {slug: size / 200 for slug, size in sizes.items()}
    assert shares == pytest.approx(expected, abs=0.04)


def test_candidates_are_limited_by_their_number_and_chances_but_not_by_their_states():
    def counter(chances):
        size = len(chances)
        states = [{"name": "s", "cooperate": p, "next": [(n + 1) % size] * 4} for n, p in enumerate(chances)]
        return lambda: Machine(states=states)

    rules = {"long": counter([1, 0] * 2048), "fine": counter(np.linspace(0, 1, MAX_CHANCES + 1).tolist())}
    candidates = candidates_named(["ALLC", "long"], rules)
    assert estimate(evidence(games("CDCDCDCD/CCCCCCCC"), candidates), candidates).shares["long"] == 1
    with pytest.raises(Invalid, match="round the 201 of 'fine'"):
        candidates_named(["fine"], rules)
    with pytest.raises(Invalid, match=f"at most {MAX_CANDIDATES} candidates"):
        candidates_named(map(str, range(MAX_CANDIDATES + 1)), rules)


def test_clear_types_get_the_interval_of_a_proportion():
    fit = fitted(population({"TFT": 300, "ALLD": 100}))
    assert (fit.shares["TFT"], fit.beta, fit.gamma) == (0.75, 1, 0)
    half = 1.96 * math.sqrt(0.75 * 0.25 / 400)
    assert fit.share_intervals["TFT"] == pytest.approx((0.75 - half, 0.75 + half), abs=0.012)


def test_noise_is_no_slip():
    grid = play_batch(
        Game(noise=0.2), [Pairing(POLICIES["WSLS"], POLICIES["TFT"], match_seeds(1, "b", range(9)))]
    )
    fit = fitted(grid)
    assert (fit.shares["WSLS"], fit.beta) == (1, 1)


def test_a_fair_coin_is_random_and_has_no_beta():
    fit = fitted(population({"RANDOM": 30}))
    assert (fit.shares["RANDOM"], fit.beta, fit.gamma) == (1, None, None)
    assert fit.log_likelihood == pytest.approx(30 * 40 * math.log(0.5))


def test_a_bent_coin_is_a_pure_strategy_that_slips():
    fit = fitted(population({random_policy(0.35): 60}, rounds=200))
    assert fit.shares["ALLD"] > 0.9
    assert fit.beta == pytest.approx(0.65, abs=0.02)


def test_candidates_that_the_data_cannot_tell_apart_are_named():
    fit = fitted(games("CCC/CCC", "CCC/CCC"), "ALLC", "TFT", "ALLD")
    assert fit.indistinguishable == [["ALLC", "TFT"]]
    assert fit.shares == {"ALLC": 0.5, "TFT": 0.5, "ALLD": 0}
    assert fit.share_intervals["TFT"] == (0, 1)


def test_one_long_match_neither_underflows_nor_gets_an_interval():
    fit = fitted(population({"TFT": 1}, slips=0.1, rounds=10_000))
    assert fit.shares["TFT"] == 1
    assert fit.share_intervals is fit.beta_interval is None


def test_very_many_units_are_sampled_whatever_their_order():
    candidates = candidates_named(["ALLD", "TFT", "WSLS", "GRIM", "TF2T"])
    units = evidence(population({"TFT": 9_000, "WSLS": 3_000}, slips=0.1, rounds=200), candidates)
    fit = estimate(units, candidates)
    assert (fit.units, fit.fitted_units, fit.resampled_units) == (12_000, MAX_FITTED, MAX_RESAMPLED)
    assert fit.shares["TFT"] == pytest.approx(0.75, abs=0.01)
    assert estimate(np.random.default_rng(1).permutation(units), candidates) == fit


def test_an_unknown_candidate_is_refused():
    with pytest.raises(Invalid, match="'grimm' is not a candidate"):
        candidates_named(["tft", "grimm"])
