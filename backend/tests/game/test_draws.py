import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.game.draws import Purpose, _mix, draw, draws, keys_of, match_seeds
from pd_arena.schema import MAX_SEED
from tests.support.machines import seeds

SPLITMIX64_FROM_1234567 = [
    6457827717110365317,
    3203168211198807973,
    9817491932198370423,
    4593380528125082431,
    16408922859458223821,
]


def test_the_mixer_gives_the_published_outputs_of_splitmix64():
    states = [(1234567 + step * 0x9E3779B97F4A7C15) % 2**64 for step in range(1, 6)]
    assert [_mix(state) for state in states] == SPLITMIX64_FROM_1234567
    assert _mix(np.array(states, np.uint64)).tolist() == SPLITMIX64_FROM_1234567


@pytest.mark.parametrize(
    ("seed", "number", "seat", "purpose", "bits"),
    [
        (0, 1, "a", Purpose.MOVE, 2377655192776601),
        (0, 1, "b", Purpose.MOVE, 2207165710562991),
        (1, 2, "a", Purpose.NOISE, 8913156136139688),
        (42, 100, "b", Purpose.NOISE, 602123121545951),
        (9007199254740991, 10000, "a", Purpose.STOP, 204227611105304),
    ],
)
def test_draws_are_frozen_because_stored_matches_resume_by_them(seed, number, seat, purpose, bits):
    assert draw(seed, number, seat, purpose) == bits / 2**53


def test_match_seeds_are_frozen_because_stored_experiments_extend_by_them():
    assert match_seeds(1, "tft", range(3)).tolist() == [5553533570350874, 82966782091825, 4262274566380772]


@given(st.lists(seeds, min_size=1), st.integers(1, 10_000), st.sampled_from("ab"), st.sampled_from(Purpose))
def test_array_draws_equal_single_draws(some, number, seat, purpose):
    together = draws(keys_of(np.array(some, np.uint64)), number, seat, purpose)
    assert together.tolist() == [draw(seed, number, seat, purpose) for seed in some]


@given(seeds)
def test_more_replicates_continue_the_same_seeds(seed):
    twenty = match_seeds(seed, "tft", range(20)).tolist()
    assert twenty[10:] == match_seeds(seed, "tft", range(10, 20)).tolist()
    assert max(twenty) <= MAX_SEED
    assert not set(twenty) & set(match_seeds(seed, "grim", range(20)).tolist())
    assert not set(twenty) & set(match_seeds(seed ^ 1, "tft", range(20)).tolist())
