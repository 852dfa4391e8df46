import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pd_arena.agents.entrant import Entrant
from pd_arena.errors import Invalid
from pd_arena.experiments.results.assembly import assemble, timelines_against
from pd_arena.experiments.results.cells import SeatTurn
from pd_arena.experiments.results.summary import CellSummary, merge, summarise
from pd_arena.game.players import Turn
from tests.support.intervals import beta_interval, bounds
from tests.support.results import cells_for, persona, play, policy, results_of, without_ids, written

TFT, ALLD, ALLC, COIN = policy("TFT"), policy("ALLD"), policy("ALLC"), policy("RANDOM", 0.5)
MODEL = persona("tit_for_tat", simulate=False)


def group(results, agent, opponent):
    (found,) = (each for each in results.groups if (each.agent, each.opponent) == (agent.slug, opponent.slug))
    return found


def test_a_round_robin_worked_out():
    cells = cells_for(itertools.combinations_with_replacement([TFT, ALLD, ALLC], 2), rounds=10)
    results = results_of((cell, play(cell, range(3))) for cell in cells)
    assert len(results.groups) == 9
    beaten = group(results, TFT, ALLD)
    assert (beaten.matches, beaten.distinct_trajectories, beaten.cells) == (3, 1, [2])
    assert beaten.metrics["payoff"].model_dump() == {
        "mean": 0.9, "ci_low": None, "ci_high": None, "n": 3, "no_variation": True
    }  # fmt: skip
    assert (beaten.metrics["after_cc"].mean, beaten.metrics["after_cc"].n) == (None, 0)
    assert bounds(beaten.metrics["nice"]) == bounds(results.standings[0].metrics["payoff"]) == (None, None)
    assert [(each.rank, each.agent, each.metrics["payoff"].mean) for each in results.standings] == [
        (1, "alld", pytest.approx((1.4 + 1 + 5) / 3)),
        (2, "tft", pytest.approx((3 + 0.9 + 3) / 3)),
        (3, "allc", 2),
    ]
    assert results.timelines[2].mean == [1] + [0.666667] * 9
    assert (results.quality.completed, results.quality.moves) == (18, 360)
    assert results.warnings == results.curves == results.adherence == []


@pytest.mark.parametrize(
    ("pair", "game", "exact"),
    [
        ((TFT, policy("GTFT")), {}, True),  # its coin is never tossed
        ((ALLD, policy("GTFT")), {}, False),
        ((persona("tit_for_tat"), policy("RANDOM", 1)), {}, True),
        ((ALLC, policy("RANDOM", 0.999)), {}, False),
        ((TFT, ALLC), {"noise": 0.001}, False),
        ((TFT, ALLD), {"stop_probability": 0.001}, False),
        ((MODEL, ALLC), {}, False),
    ],
)
def test_matches_that_agree_are_exact_only_without_a_model_or_chance(pair, game, exact):
    (cell,) = cells_for([pair], **game)
    results = results_of([(cell, written(*["CC/CC"] * 3))])
    metrics = group(results, *pair).metrics
    assert bounds(metrics["payoff"]) == (
        (None, None) if exact else pytest.approx(beta_interval([3] * 3, (0, 5)))
    )
    assert metrics["nice"].ci_low == (None if exact else pytest.approx(0.4385, abs=1e-4))
    assert all((each.ci_low == [None, None]) == exact for each in results.timelines)


def test_tied_agents_share_a_rank():
    (cell,) = cells_for([(TFT, ALLC)])
    assert [each.rank for each in results_of([(cell, play(cell, range(1)))]).standings] == [1, 1]


def test_self_play_averages_the_seats_into_one_unit():
    (cell,) = cells_for([(MODEL, MODEL)])
    (only,) = results_of([(cell, written("CC/DD", "CC/CC"))]).groups
    assert (only.metrics["cooperation"].mean, only.metrics["cooperation"].n) == (0.75, 2)
    assert (only.metrics["after_cd"].mean, only.metrics["after_cd"].n) == (1, 1)
    assert [dot.payoff for dot in only.dots] == [2.5, 3]


def test_both_seatings_pool_into_the_same_groups():
    cells = cells_for([(TFT, ALLD), (ALLD, TFT)], rounds=4)
    results = results_of((cell, play(cell, range(2))) for cell in cells)
    assert [(each.agent, each.matches, each.distinct_trajectories) for each in results.groups] == [
        ("alld", 4, 1),
        ("tft", 4, 1),
    ]
    assert group(results, TFT, ALLD).metrics["cooperation"].mean == 0.25


def test_factor_levels_stay_apart_and_sort_as_numbers():
    cells = [cells_for([(TFT, TFT)], {"rounds": n}, first_id=n, rounds=n)[0] for n in (10, 9)]
    results = results_of((cell, play(cell, range(1))) for cell in cells)
    assert [(each.factors, each.rank) for each in results.standings] == [
        ({"rounds": 9}, 1),
        ({"rounds": 10}, 1),
    ]


def test_the_curve_of_simulated_tit_for_tat_is_the_diagonal():
    agent, alphas = persona("tit_for_tat"), [1, 0, 0.25, 0.5, 0.75]
    cells = cells_for((agent, policy("RANDOM", alpha)) for alpha in alphas)
    results = results_of((cell, play(cell, range(50))) for cell in cells)
    (curve,) = results.curves
    assert curve.simulated
    assert [point.alpha for point in curve.points] == sorted(alphas)
    assert [point.mean for point in curve.points] == pytest.approx(sorted(alphas), abs=0.025)
    assert "Simulated by rule" in results.warnings[0]
    assert [player.slug for player in results.players if not player.opponent_only] == [agent.slug]


def test_shared_draws_do_not_narrow_a_standing():
    # In seat B the coin falls the same way against everyone, so three opponents tell no more than one.
    cells = cells_for([(TFT, COIN), (ALLD, COIN), (ALLC, COIN)])
    played = [(cell, play(cell, range(10))) for cell in cells]
    results = results_of(played)
    (standing,) = (each for each in results.standings if each.agent == COIN.slug)
    assert standing.metrics["cooperation"].ci_low == group(results, COIN, TFT).metrics["cooperation"].ci_low
    summaries = {cell.id: summarise(cell, matches) for cell, matches in played}
    (against_tft,) = timelines_against("tft", cells, summaries)
    assert results.timelines[2].ci_low == against_tft.ci_low
    with pytest.raises(Invalid, match="Did you mean 'tft'"):
        timelines_against("tfft", cells, summaries)


def test_only_completed_matches_enter_means_and_the_rest_are_announced():
    cell = replace(cells_for([(MODEL, ALLC)], rounds=4)[0], planned=6)
    turns = [
        SeatTurn(1, 1, "a", Turn(model="m-1", refused_parameters=["temperature"])),
        SeatTurn(1, 4, "a", Turn(model="m-2", reasked=True, cut_off=True)),
        SeatTurn(3, 1, "a", Turn(reasked=True)),
        SeatTurn(3, 3, "a", Turn(reasked=True)),  # its round was never finished
    ]
    statuses = ["completed", "completed", "failed", "queued"]
    results = results_of(
        [(cell, written("CCCD/CCCC", "CCCC/CCCC", "DD/CC", "/", statuses=statuses, turns=turns))]
    )
    found = group(results, MODEL, ALLC)
    assert (found.matches, found.metrics["cooperation"].mean) == (2, 7 / 8)
    assert found.quality.model_dump(exclude={"cooperation_without_reasked"}) == {
        "completed": 2,
        "failed": 1,
        "unfinished": 3,
        "moves": 10,
        "reasked": 2,
        "cut_off": 1,
        "refused_parameters": ["temperature"],
        "models": ["m-1", "m-2"],
        "simulated": False,
        "cooperation_all_rounds": 0.7,
    }
    assert found.quality.cooperation_without_reasked.mean == 1
    assert group(results, ALLC, MODEL).quality.cooperation_without_reasked is None
    expected = [
        "1 of 6 matches failed, and count in no result. The rest may not be typical",
        "3 of 6 matches are unfinished",
        "in 2 moves",
        "in 1 move;",
        "temperature",
    ]
    assert all(part in warning for part, warning in zip(expected, results.warnings, strict=True))


def test_repeated_games_dependent_replicates_and_odd_payoffs_are_warned_of():
    cell = cells_for([(MODEL, ALLC)], payoffs={"temptation": 2}, identity="persistent")[0]
    matches = written("C/C", "C/C", subjects=["p", "p"], turns=[SeatTurn(1, 1, "a", Turn(model="m"))])
    expected = [
        "In 1 pairing a model played the same game",
        "not independent",
        "subject",
        "no Prisoner's Dilemma",
    ]
    warnings = results_of([(cell, matches)]).warnings
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


def test_results_before_any_match_hold_nulls():
    cells = [replace(cell, planned=5) for cell in cells_for([(MODEL, COIN)])]
    for results in (assemble(cells, {}), results_of([(cells[0], written())])):
        assert results.curves[0].points[0].mean is results.standings[0].rank is None
        assert (results.quality.unfinished, results.timelines) == (5, [])
    assert assemble([], {}).groups == []


def test_adherence_links_to_the_rounds_where_a_persona_left_its_rule():
    cells = cells_for([(ALLD, MODEL), (persona("random"), ALLC)])
    coin, model = results_of(
        [(cells[0], written("DDD/CDD", "DDD/DDC")), (cells[1], written("CCCD/CCCC"))]
    ).adherence
    assert (model.metrics["adherence"].mean, model.deviations) == (pytest.approx(2 / 3), 2)
    assert [each.model_dump() for each in model.examples] == [
        {"match": 2, "seat": "b", "opponent": "alld", "total": 2, "rounds": [1, 3]}
    ]
    assert (coin.metrics["coin_bias"].mean, coin.examples) == (0.25, [])


def test_an_imported_persona_is_held_to_the_rule_of_its_type():
    imported = Entrant(slug="x", name="x", kind="imported", persona_type="selfish")
    results = results_of([(cells_for([(imported, ALLC)])[0], written("DDDC/CCCC"))])
    assert results.adherence[0].metrics["adherence"].mean == 0.75


@settings(max_examples=15)
@given(st.integers(1, 119), st.sampled_from([0, 0.02]), st.booleans())
def test_summaries_merge_exactly_and_survive_storage(cut, stop_probability, self_play):
    payoffs = {"temptation": 50.1, "reward": 3.3, "punishment": 0.1, "sucker": -7}
    pair = (MODEL, MODEL if self_play else COIN)
    (cell,) = cells_for([pair], rounds=130, noise=0.1, stop_probability=stop_probability, payoffs=payoffs)

    def summary(replicates):
        disobedient = replace(cell, a=policy("GTFT"))
        return summarise(cell, play(disobedient, replicates))

    stored = CellSummary.model_validate_json(summary(range(cut, 120)).model_dump_json())
    assert merge(merge(CellSummary(), stored), summary(range(cut))) == summary(range(120))
    assert stored.sides[0].tallies["payoff"].squares > 2**64


def test_nothing_but_ids_depends_on_the_order_or_ids_of_cells():
    pairs = list(itertools.product([TFT, persona("forgiving"), COIN], repeat=2))
    forward, backward = (
        results_of((cell, play(cell, range(7))) for cell in cells_for(order, noise=0.1, rounds=30))
        for order in (pairs, pairs[::-1])
    )
    assert without_ids(forward.model_dump()) == without_ids(backward.model_dump())


def test_robustness_tells_which_factor_moves_a_result():
    games = {("x", 1): "CCCC", ("x", 2): "CCCD", ("y", 1): "CDDD", ("y", 2): "DDDD"}
    played = [
        (
            cells_for([(MODEL, ALLC)], {"labels": labels, "window": window}, number)[0],
            written(f"{moves}/CCCC"),
        )
        for number, ((labels, window), moves) in enumerate(games.items())
    ]
    *_, moved, _ = results_of(played).robustness
    assert (moved.agent, moved.metric, moved.spread) == (MODEL.slug, "cooperation", 1)
    assert moved.lowest.factors == {"labels": "y", "window": 2}
    assert [(each.factor, each.spread) for each in moved.factors] == [("labels", 0.75), ("window", 0.25)]
    assert [(each.level, each.mean) for each in moved.factors[0].levels] == [("x", 0.875), ("y", 0.125)]
