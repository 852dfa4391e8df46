import itertools

import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.results.comparison import Comparer, ComparisonQuestion
from tests.support.results import cells_for, play, policy, results_of, written

TFT, TF2T, ALLD = policy("TFT"), policy("TF2T"), policy("ALLD")
OPPONENTS = [policy("RANDOM", alpha) for alpha in (0, 0.25, 0.5)]
CELLS = [
    cell
    for start, noise in ((1, 0), (11, 0.1))
    for cell in cells_for(itertools.product([TFT, TF2T], OPPONENTS), {"noise": noise}, start, noise=noise)
]


def compared(cells=CELLS, **question):
    comparer = Comparer(ComparisonQuestion(**question), cells)
    return comparer.compare([comparer.gather([(cell, play(cell, range(10)))]) for cell in comparer.cells])


def answered(played, **question):
    comparer = Comparer(ComparisonQuestion(**question), [cell for cell, _ in played])
    return comparer.compare([comparer.gather(played)])


def test_two_agents_are_paired_against_each_opponent():
    found = compared(CELLS[:6], a="tf2t", b="tft")
    results = results_of((cell, play(cell, range(10))) for cell in CELLS[:6])
    means = {each.agent: each.metrics["cooperation"].mean for each in results.standings}
    assert (found.overall.method, found.overall.n) == ("paired", 30)
    assert found.overall.mean == pytest.approx(means["tf2t"] - means["tft"])
    fixed, *varied = found.opponents
    assert (fixed.opponent, fixed.mean, fixed.no_variation, fixed.p_holm) == ("random-0", 0.01, True, None)
    surest = min(varied, key=lambda row: row.p_value)
    assert surest.p_holm == pytest.approx(2 * surest.p_value, rel=1e-6, abs=0)
    assert varied[1].ci_low < 0.25 < varied[1].ci_high  # 1 - 0.5² against 0.5


def test_swapping_the_sides_turns_the_sign():
    forward, backward = compared(a="tft", b="tf2t").overall, compared(a="tf2t", b="tft").overall
    assert (forward.mean, forward.ci_low, forward.p_value) == (
        -backward.mean,
        -backward.ci_high,
        backward.p_value,
    )


def test_two_levels_are_compared_for_each_agent_in_seat_a_or_for_one():
    everyone = compared(factor="noise", a="0.10", b="0.0", metric="payoff")
    assert [row.agent for row in everyone.opponents] == ["tf2t"] * 3 + ["tft"] * 3
    one = compared(factor="noise", a="0.1", b="0", agent="random-0")
    assert [(row.opponent, row.factors) for row in one.opponents] == [("tf2t", {}), ("tft", {})]
    assert one.overall.ci_low < 0.1 < one.overall.ci_high


def test_failed_matches_and_undefined_rows_are_left_out_and_said():
    cells = cells_for([(TFT, ALLD), (TF2T, ALLD)])
    played = [
        (cells[0], written("CD/DD", "C/D", statuses=["completed", "failed"])),
        (cells[1], written("CC/DD")),
    ]
    found = answered(played, a="tft", b="tf2t")
    assert (found.overall.mean, found.warnings) == (
        -0.5,
        ["Matches left out because they did not complete: 1."],
    )
    undefined = answered(played, a="tft", b="tf2t", metric="coin_bias")
    assert undefined.overall is None
    assert "no completed match defines 'coin_bias'" in undefined.warnings[1]


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"a": "tft", "b": "nobody"}, "'nobody' does not play"),
        ({"a": "tft", "b": "tft"}, "are the same"),
        ({"a": "tft", "b": "random-0"}, "meet no opponent"),
        ({"a": "tft", "b": "tf2t", "metric": "luck"}, "not a metric"),
        ({"a": "tft", "b": "tf2t", "agent": "tft"}, "goes with 'factor'"),
        ({"a": "0", "b": "0.1", "factor": "nois"}, "Did you mean 'noise'"),
        ({"a": "0", "b": "[", "factor": "noise"}, "use one of 0, 0.1"),
    ],
)
def test_a_question_that_cannot_be_answered_names_the_cause(question, cause):
    with pytest.raises(Invalid, match=cause):
        Comparer(ComparisonQuestion(**question), CELLS)
