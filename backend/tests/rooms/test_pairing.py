from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.rooms.pairing import divide


@given(st.integers(1, 60), st.sampled_from([0, 0.01, 0.3, 0.5, 0.99, 1]), st.integers(0, 99))
def test_everyone_has_one_seat_and_the_share_is_met(size, share, seed):
    pairs, alone = divide(range(1, size + 1), share, set(), set(), Random(seed))
    assert sorted([*alone, *(each for pair in pairs for each in pair)]) == list(range(1, size + 1))
    assert abs(len(alone) - share * size) <= (2 if 0 < share < 1 else size % 2)
    if 0 < share < 1 and size > 2:
        assert pairs and alone


@pytest.mark.parametrize(("size", "stages"), [(4, 3), (5, 3), (7, 4), (30, 15), (1000, 20)])
def test_partners_are_new_and_the_odd_seat_moves_on(size, stages):
    met, filled, chance = set(), set(), Random(size)
    for _ in range(stages):
        pairs, alone = divide(range(1, size + 1), 0, met, filled, chance)
        assert met.isdisjoint(map(frozenset, pairs)) and filled.isdisjoint(alone)
        met |= set(map(frozenset, pairs))
        filled |= set(alone)


def test_two_students_meet_again_rather_than_not_at_all():
    pairs, alone = divide([1, 2], 0, {frozenset((1, 2))}, set(), Random(1))
    assert (sorted(pairs[0]), alone) == ([1, 2], [])
