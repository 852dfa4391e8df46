"""Results of games whose seats have different payoffs."""

import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.results.comparison import Comparer, ComparisonQuestion
from pd_arena.experiments.results.evolution import (
    EvolutionQuestion,
    arena_of,
    conditions_of,
    standard_questions,
)
from tests.support.results import cells_for, play, policy, results_of

ALLC, ALLD, COIN = policy("ALLC"), policy("ALLD"), policy("RANDOM", 0.5)
ROUND_ROBIN = [(ALLC, ALLC), (ALLC, ALLD), (ALLD, ALLD)]
RICHER_B = {"rounds": 4, "payoffs_b": {"temptation": 50, "reward": 30, "punishment": 10, "sucker": 2}}


def played(cells):
    return [(cell, play(cell, range(3))) for cell in cells]


def compared(cells, **question):
    comparer = Comparer(ComparisonQuestion(metric="payoff", **question), cells)
    return comparer.compare([comparer.gather(played(comparer.cells))])


def test_both_orders_and_self_play_keep_the_seats_apart():
    results = results_of(played(cells_for([*ROUND_ROBIN, (ALLD, ALLC)], **RICHER_B)))
    assert [(each.factors["seat"], each.matches, each.metrics["payoff"].mean) for each in results.groups] == [
        *(("a", 3, points) for points in (3, 0, 5, 1)),
        *(("b", 3, points) for points in (30, 2, 50, 10)),
    ]
    assert [(each.agent, each.rank, each.metrics["payoff"].mean) for each in results.standings] == [
        *(("alld", 1, 3), ("allc", 2, 1.5)),
        *(("alld", 1, 30), ("allc", 2, 16)),
    ]
    assert (results.quality.completed, results.quality.moves) == (12, 96)
    assert ["depends on its seat" in warning for warning in results.warnings] == [True]


def test_a_round_robin_warns_of_its_one_order_and_ranks_nobody():
    results = results_of(played(cells_for(ROUND_ROBIN, **RICHER_B)))
    assert "one order only" in results.warnings[-1]
    assert {each.rank for each in results.standings} == {None}


def test_an_interval_stays_within_the_payoffs_of_its_own_seat():
    of_a, of_b = (
        each.metrics["payoff"] for each in results_of(played(cells_for([(COIN, COIN)], **RICHER_B))).groups
    )
    assert 0 <= of_a.ci_low < of_a.ci_high <= 5 < of_b.ci_high <= 50


def test_a_factor_that_is_called_seat_is_kept():
    results = results_of(played(cells_for([(ALLC, ALLD)], {"seat": "window"}, **RICHER_B)))
    assert results.groups[0].factors == {"seat": "window", "seat_": "a"}


def test_seats_can_be_compared_and_so_can_a_symmetric_game_with_an_asymmetric_one():
    even = cells_for(ROUND_ROBIN, {"game": "even"}, rounds=4)
    uneven = cells_for(ROUND_ROBIN, {"game": "uneven"}, first_id=4, **RICHER_B)
    assert compared(uneven, factor="seat", a="b", b="a", agent="allc").overall.mean == 27
    games = compared(even + uneven, factor="game", a="uneven", b="even", agent="alld")
    assert [(row.opponent, row.factors["seat"], row.mean) for row in games.opponents] == [
        ("allc", "b", 45),
        ("alld", "a", 0),
        ("alld", "b", 9),
    ]
    assert "averages the rows of both" in games.warnings[0]


def test_evolution_is_refused_only_where_the_game_is_asymmetric():
    cells = cells_for(ROUND_ROBIN, {"game": 1}, **RICHER_B) + cells_for(ROUND_ROBIN, {"game": 2}, first_id=4)
    assert conditions_of(cells) == [{"game": 1, "seat": "a"}, {"game": 1, "seat": "b"}, {"game": 2}]
    with pytest.raises(Invalid, match="needs a symmetric game"):
        arena_of(EvolutionQuestion(condition=1), cells)
    (question,) = standard_questions(cells, results_of(played(cells)), 4)
    assert arena_of(question, cells) == cells[3:]
