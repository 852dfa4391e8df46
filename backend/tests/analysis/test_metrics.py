import itertools
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.analysis.catalogue import METRICS, metric_named
from pd_arena.analysis.metrics import both_seats, deviations, grid_metrics, page_metrics
from pd_arena.errors import Invalid
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Record
from pd_arena.game.policies import PERSONA_RULES, TF2T, TFT
from pd_arena.game.rules import Payoffs
from tests.support.records import without_noise

PAYOFFS = Payoffs()
COIN = PERSONA_RULES["random"]


def match_metrics(record, payoffs, rule_a=None, rule_b=None):
    return page_metrics(Grid.of([record]), [(payoffs, rule_a, rule_b)])[0]


def scored(a, b, rule=None):
    return match_metrics(without_noise(a, b), PAYOFFS, rule)[0]


def mean(values):
    values = list(values)
    return sum(values) / len(values) if values else None


def round_by_round(record, rule):
    """The definitions of docs/metrics.md as plain loops."""
    a, b, n = record.moves_a, record.moves_b, len(record)
    pairs = [x + y for x, y in zip(a, b, strict=True)]
    grudge, forgiven, offences, penalties = False, 0, 0, 0
    for t in range(n):
        if grudge and a[t] == "C":
            forgiven, grudge = forgiven + 1, False
        if grudge and t < n - 1 and b[t] == "C" and a[t + 1] == "D":
            penalties += 1
        if not grudge and b[t] == "D":
            offences, grudge = offences + 1, True
    state, kept = 0, []
    for t in range(n):
        kept.append((record.chosen_a[t] == "C") == rule.states[state].cooperate)
        state = rule.state_after(a[t], b[t], state)
    peace = "".join("p" if pair == "CC" else "x" if pair == "DC" else "-" for pair in pairs)
    betrayals = re.findall("(?<=p)([^p]+)(p?)", peace)
    return {
        "longest_exploitation": max(map(len, re.findall("x*", peace))) if n else None,
        "recovery_rounds": mean(len(spell) for spell, recovered in betrayals if recovered),
        "recovered": mean(bool(recovered) for _, recovered in betrayals),
        "cooperation": mean(move == "C" for move in a),
        "payoff": mean(PAYOFFS.payoff(*pair) for pair in pairs),
        "mutual_cooperation": mean(pair == "CC" for pair in pairs),
        "mutual_defection": mean(pair == "DD" for pair in pairs),
        "exploiting": mean(pair == "DC" for pair in pairs),
        "exploited": mean(pair == "CD" for pair in pairs),
        **{
            f"after_{last.lower()}": mean(a[t] == "C" for t in range(1, n) if pairs[t - 1] == last)
            for last in ("CC", "CD", "DC", "DD")
        },
        "nice": float("D" not in a or "D" in b[: a.index("D")]) if n else None,
        "retaliatory": mean(
            a[t + 1] == "D" for t in range(n - 1) if b[t] == "D" and (t == 0 or a[t - 1] == "C")
        ),
        "troublemaking": mean(a[t] == "D" for t in range(n) if t == 0 or b[t - 1] == "C"),
        "emulative": mean(a[t] == b[t - 1] for t in range(1, n)),
        "forgiving": forgiven / (offences + penalties) if offences else None,
        "adherence": mean(kept),
    }


@st.composite
def records(draw):
    """Lengths around the 64-round words, with runs long enough to carry a grudge across them."""
    length = draw(st.sampled_from([0, 1, 2, 3, 7, 63, 64, 65, 128, 129, 200]))
    chance = random.Random(draw(st.integers(0, 2**32)))

    def moves():
        defect = chance.choice([0, 0.01, 0.5, 0.99, 1])
        return "".join("D" if chance.random() < defect else "C" for _ in range(length))

    return Record(moves(), moves(), moves(), moves())


def test_a_match_worked_out():
    # Outcomes: CC CD DC DC CC CD CC DD. Offences in rounds 2, 6 and 8; a penalty in 3; forgiven in 5 and 7.
    assert scored("CCDDCCCD", "CDCCCDCD", TFT) == pytest.approx(
        {
            "cooperation": 5 / 8,
            "payoff": (3 + 0 + 5 + 5 + 3 + 0 + 3 + 1) / 8,
            "mutual_cooperation": 3 / 8,
            "mutual_defection": 1 / 8,
            "exploiting": 2 / 8,
            "exploited": 2 / 8,
            "after_cc": 2 / 3,
            "after_cd": 1 / 2,
            "after_dc": 1 / 2,
            "after_dd": None,
            "nice": 1,
            "retaliatory": 1 / 2,
            "troublemaking": 2 / 6,
            "emulative": 4 / 7,
            "forgiving": 2 / 4,
            "longest_exploitation": 2,
            "recovery_rounds": (3 + 1) / 2,
            "recovered": 2 / 3,
            "adherence": 5 / 8,
        }
    )


@pytest.mark.parametrize(
    ("a", "b", "nice"), [("CC", "CC", 1), ("CD", "DC", 1), ("CD", "CD", 0), ("DC", "CD", 0), ("CC", "DD", 1)]
)
def test_nice_needs_the_opponent_to_defect_strictly_first(a, b, nice):
    assert scored(a, b)["nice"] == nice


def test_a_match_without_rounds_has_no_defined_metric():
    assert set(scored("", "", TFT).values()) == set(scored("", "", COIN).values()) == {None}
    assert page_metrics(Grid.of([]), []) == []


def test_a_grudge_is_carried_through_the_longest_match():
    metrics = scored("C" + "D" * 9_998 + "C", "D" + "C" * 9_999)
    assert metrics["forgiving"] == 1 / (1 + 9_997)
    assert metrics["longest_exploitation"] == 9_998


@given(st.lists(records(), min_size=1, max_size=4), st.sampled_from([1, 30]), st.sampled_from([TFT, TF2T]))
def test_ragged_grids_agree_with_the_definitions(matches, copies, rule):
    page = page_metrics(Grid.of(matches * copies), [(PAYOFFS, rule, None)] * len(matches) * copies)
    for record, (metrics, _) in zip(matches, page, strict=False):
        assert metrics == pytest.approx(round_by_round(record, rule))


@given(records().filter(len))
def test_outcome_shares_sum_to_one_and_metrics_keep_their_range(record):
    metrics, _ = match_metrics(record, PAYOFFS, COIN)
    shares = ("mutual_cooperation", "mutual_defection", "exploiting", "exploited")
    assert sum(metrics[name] for name in shares) == pytest.approx(1)
    assert list(metrics) == [info.name for info in METRICS if info.name in metrics]
    for name, value in metrics.items():
        low, high = metric_named(name).range or (0, 5)
        assert value is None or low <= value <= high


@given(records())
def test_swapping_seats_swaps_results(record):
    swapped = Record(record.moves_b, record.moves_a, record.chosen_b, record.chosen_a)
    assert match_metrics(record, PAYOFFS, TFT, COIN) == match_metrics(swapped, PAYOFFS, COIN, TFT)[::-1]
    grid = Grid.of([record])
    np.testing.assert_equal(
        both_seats(grid, PAYOFFS, COIN, TFT),
        (grid_metrics(grid, PAYOFFS, COIN), grid_metrics(grid.swapped(), PAYOFFS, TFT)),
    )


def test_a_page_scores_each_match_by_its_own_payoffs_and_rules():
    matches = [without_noise("CDD", "DDC"), without_noise("DC", "CC")]
    setups = [(PAYOFFS, TFT, None), (Payoffs(temptation=10, reward=8), COIN, TFT)]
    page = page_metrics(Grid.of(matches), setups)
    assert [(a["payoff"], a["adherence"], b["adherence"]) for a, b in page] == [(2, 1, None), (9, None, 0.5)]


def test_adherence_judges_the_chosen_move_on_the_played_history():
    # Noise flips A's first move and B's second; A still does what TFT would, until round 4.
    record = Record(moves_a="DCDD", moves_b="CDCC", chosen_a="CCDD", chosen_b="CCCC")
    assert deviations(record, "a", TFT) == [4]
    assert deviations(record, "b", TFT) == [2, 4]
    assert deviations(record, "a", COIN) == deviations(record, "a", None) == []


def test_the_random_persona_is_held_to_a_coin():
    alternating = scored("CDCDC", "CCDDC", COIN)
    assert alternating["adherence"] is None
    assert alternating["coin_bias"] == pytest.approx(0.1)
    assert alternating["own_dependence"] == -1 + 1 / 4
    assert alternating["opponent_dependence"] == 0
    assert scored("CCDCD", "CDCDD", COIN)["opponent_dependence"] == 1


def test_over_all_its_outcomes_a_fair_coin_shows_no_bias_and_no_dependence():
    tosses = [without_noise("".join(a), "CDDCCD") for a in itertools.product("CD", repeat=6)]
    metrics = grid_metrics(Grid.of(tosses), PAYOFFS, COIN)
    for name in ("coin_bias", "own_dependence", "opponent_dependence"):
        assert np.nanmean(metrics[name]) == pytest.approx(0, abs=1e-12)


def test_an_unknown_metric_suggests_the_near_one():
    with pytest.raises(Invalid, match="Did you mean 'cooperation'"):
        metric_named("coperation")
