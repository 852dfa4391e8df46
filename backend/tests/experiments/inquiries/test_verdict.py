import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.experiments.inquiries.fidelity import Play, validate
from pd_arena.game.policies import POLICIES

EVERY_RUN = "CCCCDCCDDCDCDDDD"  # repeated, it holds each run of four moves


def tit_for_tat(other, slip=None):
    own = ["C", *other[:-1]]
    if slip is not None:
        own[slip] = "CD"[own[slip] == "C"]
    return Play("".join(own), other, "".join(own))


def judged(*plays, rule="TFT"):
    return validate(POLICIES[rule], 1, plays, len(plays))


@pytest.mark.parametrize(
    ("others", "grade", "explained", "words"),
    [
        ([EVERY_RUN * 2], "weak", None, "so few moves are a weak test"),
        (["C" * 100, "D" * 100, "CD" * 50], "weak", None, "such steady opponents are a weak test"),
        ([EVERY_RUN * 3, EVERY_RUN], "explained", True, "over up to 48 rounds"),
    ],
)
def test_a_copy_that_misses_nothing_still_needs_a_fair_test(others, grade, explained, words):
    found = judged(*map(tit_for_tat, others))
    assert (found.fidelity, found.grade, found.explained) == (1, grade, explained)
    assert words in found.verdict


def test_a_model_that_never_changes_its_move_is_explained_if_it_was_provoked():
    found = judged(Play("C" * 64, EVERY_RUN * 4, "C" * 64), rule="ALLC")
    assert (found.baseline, found.grade) == (1, "explained")


def test_a_close_copy_is_told_from_an_exact_one_and_says_where_it_failed():
    found = judged(tit_for_tat(EVERY_RUN * 200, slip=5))
    assert (found.grade, found.explained) == ("close", False)
    assert "predicts over 99.9% of 3,200" in found.verdict
    assert "comes close, but does not explain" in found.verdict
    assert "missed 1 move, after CD." in found.verdict


def test_a_copy_that_plays_by_chance_says_what_it_could_reach():
    found = judged(Play("CCDD", "DDDD", "CCDD"), rule="GTFT")
    assert (found.fidelity, found.grade) == (0.75, "unexplained")
    assert "even a true one would get about 75%" in found.verdict


@given(st.integers(0, 63), st.lists(st.text("CD", min_size=1).map(lambda moves: moves * 50), max_size=5))
def test_no_further_matches_make_up_for_a_missed_move(slip, others):
    found = judged(tit_for_tat(EVERY_RUN * 4, slip), *map(tit_for_tat, others))
    assert found.explained is False and "does not explain" in found.verdict
