from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.game import batch
from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.draws import Purpose, draw, keys_of, thresholds_of, whole_draws
from pd_arena.game.rules import Game
from tests.support.machines import chances, machines, play_live, seeds

games = st.builds(
    Game, rounds=st.integers(1, 25), noise=chances, stop_probability=st.sampled_from([0, 0, 0.05, 0.3, 1])
)
# Small seeds repeat across pairings, as they do in an experiment.
seed_lists = st.lists(st.integers(0, 2) | seeds, min_size=1, max_size=3)


@given(
    games,
    st.lists(st.tuples(machines(), machines(), seed_lists), min_size=1, max_size=3),
    st.sampled_from([1, 20, batch._DRAWS_AT_ONCE]),
)
def test_batch_and_live_play_give_the_same_records(game, pairings, draws_at_once):
    with patch.object(batch, "_DRAWS_AT_ONCE", draws_at_once):
        grid = play_batch(game, [Pairing(a, b, np.array(some, np.uint64)) for a, b, some in pairings])
    live = [play_live(game, a, b, seed) for a, b, some in pairings for seed in some]
    assert grid.records() == live
    assert grid.pack() == [record.pack() for record in live]


@given(games, machines(), machines(), seeds, st.integers(0, 25))
def test_a_match_resumed_at_any_round_equals_an_unbroken_one(game, a, b, seed, kept):
    unbroken = play_live(game, a, b, seed)
    assert play_live(game, a, b, seed, unbroken.first(kept)) == unbroken


@given(seeds, st.integers(1, 10_000), st.sampled_from("ab"), st.sampled_from(Purpose))
def test_a_whole_draw_compares_as_the_draw_does_even_with_the_nearest_chances(seed, number, seat, purpose):
    drawn = draw(seed, number, seat, purpose)
    [[whole]] = whole_draws(keys_of(np.array([seed], np.uint64)), range(number, number + 1), seat, purpose)
    near = [0, np.nextafter(drawn, 0), drawn, np.nextafter(drawn, 1), 1]
    assert (whole < thresholds_of(near)).tolist() == [drawn < chance for chance in near]
