import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.rules import Game
from tests.support.machines import chances, machines, play_live, seeds

games = st.builds(
    Game, rounds=st.integers(1, 25), noise=chances, stop_probability=st.sampled_from([0, 0, 0.05, 0.3, 1])
)
# Small seeds repeat across pairings, as they do in an experiment.
seed_lists = st.lists(st.integers(0, 2) | seeds, min_size=1, max_size=3)


@given(games, st.lists(st.tuples(machines(), machines(), seed_lists), min_size=1, max_size=3))
def test_batch_and_live_play_give_the_same_records(game, pairings):
    grid = play_batch(game, [Pairing(a, b, np.array(some, np.uint64)) for a, b, some in pairings])
    live = [play_live(game, a, b, seed) for a, b, some in pairings for seed in some]
    assert grid.records() == live
    assert grid.pack() == [record.pack() for record in live]


@given(games, machines(), machines(), seeds, st.integers(0, 25))
def test_a_match_resumed_at_any_round_equals_an_unbroken_one(game, a, b, seed, kept):
    unbroken = play_live(game, a, b, seed)
    assert play_live(game, a, b, seed, unbroken.first(kept)) == unbroken
