import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.policies import POLICIES
from pd_arena.probes.distilling import distilled_rule, nearest_strategies, table_of
from pd_arena.probes.fidelity import Play, validate
from pd_arena.probes.questions import Finding
from pd_arena.probes.requests import ProbeRequest, questions_of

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


def probed(defects, depth=2, samples=1, seed=0):
    """The table, and the verdict after validation matches. `defects` gives P(D) from the opponent's moves."""
    chance, agent = random.Random(seed), LlmAgent(name="Ada", role="r", goal="g", backstory="b")

    def move(other):
        return "CD"[chance.random() < defects(other)]

    script = ProbeRequest(agent="ada", depth=depth, samples=samples).script(agent, "m")
    answers = (Finding(move(each.view.other), None, False) for each in questions_of(script))
    table, plays = table_of(script, dict(enumerate(answers, 1))), []
    for alpha in (0.25, 0.5, 0.75) * 2:
        other = "".join("DC"[chance.random() < alpha] for _ in range(25))
        own = "".join(move(other[:played]) for played in range(25))
        plays.append(Play(own, other, own))
    return table, validate(distilled_rule(table), depth, plays, len(plays), table)


def grim(other):
    return "D" in other


def generous(other):
    return other.endswith("D") * 2 / 3


def slipping(defects):
    return lambda other: 0.95 if defects(other) else 0.05


def grades(defects, **settings):
    return [probed(defects, seed=seed, **settings)[1].grade for seed in range(20)]


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_grudge_is_named_and_is_nearer_to_grim_than_to_a_longer_memory(depth):
    table, found = probed(grim, depth)
    assert found.explained and "A grudge" in found.verdict and "A memory of" not in found.verdict
    nearest = {each.name: each.agreement for each in nearest_strategies(table)}
    assert nearest["GRIM"] == 1 > nearest.get("Hard TFT", 0)


@pytest.mark.parametrize("depth", [2, 3])
def test_hard_tit_for_tat_is_no_grudge(depth):
    table, found = probed(lambda other: "D" in other[-3:], depth)
    first, second, _ = nearest_strategies(table)
    assert (first.name, first.agreement > second.agreement) == ("Hard TFT", True)
    assert ("A memory of 3 rounds explains" in found.verdict) == found.explained == (depth == 3)


@pytest.mark.parametrize("depth", [1, 2])
def test_generous_tit_for_tat_is_explained(depth):
    assert grades(generous, depth=depth, samples=5).count("explained") >= 19
    table, found = probed(generous, depth, samples=5)
    assert nearest_strategies(table)[0].name == "GTFT"
    assert "A memory of" in found.verdict and "left to chance, explains" in found.verdict


def test_one_sample_of_a_chance_asks_for_more():
    found = probed(generous)[1]
    assert found.grade == "weak" and "Probe again with 5 samples" in found.verdict


def test_a_grudge_is_named_through_slips():
    found = probed(slipping(grim), samples=5)[1]
    assert found.explained and "A grudge" in found.verdict


@pytest.mark.parametrize(
    "defects",
    [
        lambda other: other[-4:-3] == "D",
        lambda other: "D" in other[-3:],
        lambda other: other.endswith("DDD"),
        lambda other: other.endswith("D") or len(other) > 15,
        lambda other: other.count("D") > other.count("C"),
    ],
    ids=["four back", "hard", "patient", "turns late", "majority"],
)
def test_slips_do_not_hide_a_longer_memory(defects):
    """Over 200 seeds the rarest state, which is the patient rule's, is missed 2% of the time."""
    assert grades(slipping(defects), samples=5).count("explained") <= 2
