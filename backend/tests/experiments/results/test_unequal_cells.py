"""Where cells differ in size, every figure over opponents equals one worked out plainly from the moves."""

from dataclasses import replace

import numpy as np
import pytest

from pd_arena.experiments.results.comparison import Comparer, ComparisonQuestion
from pd_arena.experiments.results.evolution import EvolutionQuestion, evolve
from pd_arena.experiments.results.summary import summarise
from tests.support.results import cells_for, persona, play, policy, results_of, written

TFT, WSLS, ALLC, ALLD, COIN = (
    policy("TFT"),
    policy("WSLS"),
    policy("ALLC"),
    policy("ALLD"),
    policy("RANDOM", 0.5),
)
ROUNDS = 6


def played_with(sizes, **more):
    cells = cells_for(sizes, rounds=ROUNDS, noise=0.1, **more)
    return [(cell, play(cell, range(1, size + 1))) for cell, size in zip(cells, sizes.values(), strict=True)]


def cooperated(matches):
    """By match and round."""
    return np.array([[move == "C" for move in record.moves_a] for record in matches.grid.records()])


def of_tft(rows):
    return next(row for row in rows if row.agent == "tft")


def test_standings_and_timelines_weigh_opponents_alike():
    played = played_with({(TFT, ALLC): 10, (TFT, ALLD): 90, (TFT, COIN): 40})
    results, moves = results_of(played), [cooperated(matches) for _, matches in played]
    metrics = of_tft(results.standings).metrics
    assert metrics["cooperation"].mean == pytest.approx(np.mean([each.mean() for each in moves]))
    by_round = np.mean([each.mean(axis=0) for each in moves], axis=0)
    assert of_tft(results.timelines).mean == pytest.approx(by_round, abs=1e-6)

    # A metric that some matches leave undefined: as if each opponent's matches were repeated to the same number.
    values = []
    for _, matches in played:
        for record in matches.grid.records():
            a, b = record.moves_a, record.moves_b
            after = [a[t + 1] == "C" for t in range(ROUNDS - 1) if a[t] == b[t] == "C"]
            values += [np.mean(after)] * (360 // len(matches.grid)) if after else []
    assert len(values) < 3 * 360
    assert metrics["after_cc"].mean == pytest.approx(np.mean(values))


def test_the_gap_between_opponents_does_not_widen_the_standings_interval():
    cells = cells_for([(persona("selfish", simulate=False), each) for each in (ALLC, ALLD)])

    def width(second_game):
        games = [written(*["CCCD/CCCC"] * 10), written(*[second_game] * 30)]
        stat = next(s for s in results_of(zip(cells, games, strict=True)).standings if s.opponents == 2)
        return stat.metrics["cooperation"].ci_high - stat.metrics["cooperation"].ci_low

    assert width("DDDD/DDDD") == pytest.approx(width("CCCD/DDDD"), rel=0.1)


def test_a_point_of_a_curve_weighs_the_opponents_of_one_alpha_alike():
    twin = COIN.model_copy(update={"slug": "twin"})
    played = played_with({(TFT, COIN): 5, (TFT, twin): 50})
    (point,) = of_tft(results_of(played).curves).points
    assert point.mean == pytest.approx(np.mean([cooperated(matches).mean() for _, matches in played]))


def test_a_level_of_a_factor_weighs_its_cells_alike():
    levels = [
        played_with({(TFT, ALLC): few, (TFT, ALLD): many}, factors={"f": few}, first_id=few)
        for few, many in ((10, 60), (50, 20))
    ]
    (effect,) = of_tft(results_of(levels[0] + levels[1]).robustness).factors
    expected = [np.mean([cooperated(matches).mean() for _, matches in level]) for level in levels]
    assert [each.mean for each in effect.levels] == pytest.approx(expected)


def test_cooperation_over_all_rounds_undoes_only_planned_sizes():
    cells = cells_for([(TFT, ALLC), (TFT, ALLD)])
    games = [written("CC/CC", "C/C", statuses=["completed", "failed"]), written(*["CD/DD"] * 9)]
    for planned, share in (((9, 9), (3 + 9) / (3 + 18)), ((2, 9), (3 / 2 + 1) / (3 / 2 + 2))):
        sized = [replace(cell, planned=size) for cell, size in zip(cells, planned, strict=True)]
        standing = of_tft(results_of(zip(sized, games, strict=True)).standings)
        assert standing.quality.cooperation_all_rounds == pytest.approx(share)


def test_evolution_takes_each_pairing_s_own_mean():
    played = played_with({(TFT, TFT): 10, (TFT, ALLD): 70, (ALLD, ALLD): 30})
    summaries = {cell.id: summarise(cell, matches) for cell, matches in played}
    question = EvolutionQuestion(generations=1, runs=1)
    found = evolve(
        question, [replace(cell, planned=len(each.grid)) for cell, each in played], summaries, [{}]
    )
    points = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
    records = played[1][1].grid.records()
    earned = [points[a + b] for each in records for a, b in zip(each.moves_a, each.moves_b, strict=True)]
    assert (found.payoffs[1][0], found.warnings) == (pytest.approx(np.mean(earned)), [])


def test_a_comparison_keeps_the_surplus_and_agrees_with_the_reported_means():
    played = played_with({(TFT, COIN): 40, (WSLS, COIN): 60, (TFT, ALLD): 100, (WSLS, ALLD): 10})
    results = results_of(played)
    comparer = Comparer(ComparisonQuestion(a="tft", b="wsls"), [cell for cell, _ in played])
    found = comparer.compare([comparer.gather(played)])
    means = {(each.agent, each.opponent): each.metrics["cooperation"].mean for each in results.groups}
    for row in found.opponents:
        expected = means["tft", row.opponent], means["wsls", row.opponent]
        assert (row.first_mean, row.second_mean) == pytest.approx(expected)
    assert [(row.method, row.n, row.left_out) for row in found.opponents] == [
        ("paired", 100, 90),
        ("paired", 60, 20),
    ]
    overall = {each.agent: each.metrics["cooperation"].mean for each in results.standings}
    assert found.overall.mean == pytest.approx(overall["tft"] - overall["wsls"])
