"""Seeded statistical tests. Each bound is four standard errors wide."""

import math

import numpy as np
import pytest

from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.draws import match_seeds
from pd_arena.game.moves import CHOSEN_A, CHOSEN_B, PLAYED_A, PLAYED_B
from pd_arena.game.policies import ALLC, ALLD, GTFT, PERSONA_RULES, random_policy
from pd_arena.game.rules import Game

COIN = random_policy(0.5)


def play(a, b, matches=1000, **game):
    # Consecutive seeds are what users type, and the hardest case for the mixer.
    return play_batch(Game(**game), [Pairing(a, b, np.arange(matches, dtype=np.uint64))])


def defects(grid, bit):
    return grid.codes & bit > 0


def assert_rate(events, chance):
    assert abs(events.mean() - chance) <= 4 * math.sqrt(chance * (1 - chance) / events.size)


@pytest.mark.parametrize("alpha", [0, 0.01, 0.25, 0.5, 0.75, 1])
def test_random_cooperates_with_chance_alpha_in_either_seat(alpha):
    grid = play(random_policy(alpha), random_policy(alpha))
    assert_rate(~defects(grid, PLAYED_A), alpha)
    assert_rate(~defects(grid, PLAYED_B), alpha)


def test_the_random_persona_is_a_fair_coin():
    assert_rate(defects(play(PERSONA_RULES["random"], ALLD), PLAYED_A), 0.5)


def test_tosses_are_independent_across_seats_rounds_seeds_and_purposes():
    grid = play(COIN, COIN, noise=0.5)
    a, b = defects(grid, CHOSEN_A), defects(grid, CHOSEN_B)
    assert_rate(a == b, 0.5)
    assert_rate(a[:, 1:] == a[:, :-1], 0.5)
    assert_rate(a[1:] == a[:-1], 0.5)
    assert_rate(a[1:, :-1] == a[:-1, 1:], 0.5)
    assert_rate(a == defects(grid, PLAYED_A) ^ a, 0.5)


def test_gtft_forgives_a_third_of_defections_and_never_strikes_first():
    grid = play(GTFT, COIN)
    own, wronged = defects(grid, PLAYED_A), defects(grid, PLAYED_B)[:, :-1]
    assert_rate(~own[:, 1:][wronged], 1 / 3)
    assert not own[:, 0].any()
    assert not own[:, 1:][~wronged].any()


@pytest.mark.parametrize("noise", [0, 0.05, 1])
def test_noise_flips_each_seat_on_its_own_and_keeps_the_chosen_move(noise):
    grid = play(ALLC, ALLD, noise=noise)
    flipped_a, flipped_b = defects(grid, PLAYED_A), ~defects(grid, PLAYED_B)
    assert_rate(flipped_a, noise)
    assert_rate(flipped_b, noise)
    assert_rate(flipped_a & flipped_b, noise**2)
    assert not defects(grid, CHOSEN_A).any()
    assert defects(grid, CHOSEN_B).all()


def test_lengths_are_geometric_up_to_the_cap():
    game = {"stop_probability": 0.25, "rounds": 12}
    lengths = play(ALLC, ALLC, matches=20_000, **game).lengths
    for length in range(1, 12):
        assert_rate(lengths == length, 0.25 * 0.75 ** (length - 1))
    assert_rate(lengths == 12, 0.75**11)
    assert abs(lengths.mean() - Game(**game).expected_rounds) < 4 * lengths.std() / math.sqrt(len(lengths))


def test_a_certain_stop_still_plays_one_round():
    assert set(play(ALLC, ALLC, stop_probability=1).lengths) == {1}


def test_an_experiments_seeds_are_uniform():
    seeds = match_seeds(1, "tft", range(20_000))
    assert len(set(seeds.tolist())) == len(seeds)
    assert_rate(seeds < 2**52, 0.5)
    assert_rate(seeds % 2 == 0, 0.5)
