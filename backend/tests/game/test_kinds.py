from collections import Counter
from itertools import permutations, product

import pytest

from pd_arena.game.kinds import is_dilemma, kind_of, payoff_warnings
from pd_arena.game.rules import Game, Payoffs


def game(a, b=None):
    """A game from each seat's T, R, P and S."""
    a, b = (Payoffs(**dict(zip(Payoffs.model_fields, each, strict=True))) for each in (a, b or a))
    return Game(payoffs=a, payoffs_b=b)


@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        ((5, 3, 1, 0), None, "Prisoner's Dilemma"),
        ((5, 3, 1, 0), (12, 8, 2, -1), "Prisoner's Dilemma"),
        ((0, 1, 3, 5), None, "Prisoner's Dilemma with C and D swapped"),
        ((1, 0, 5, 3), (3, 5, 0, 1), "Prisoner's Dilemma with seat B's moves swapped"),
        ((3, 4, 3, 0), None, "Stag Hunt"),
        ((4, 3, 0, 1), None, "Chicken"),
        ((4, 2, 3, 1), None, "Deadlock"),
        ((1, 3, 2, 4), None, "Deadlock with C and D swapped"),
        ((3, 4, 1, 2), None, "Harmony"),
        ((0, 10, 7, 0), (0, 7, 10, 0), "Battle of the Sexes"),
        ((0, 7, 10, 0), (0, 10, 7, 0), "Battle of the Sexes"),
        ((10, 0, 0, 7), None, "Battle of the Sexes with seat B's moves swapped"),
        ((0, 10, 7, 0), None, "Hi-Lo"),
        ((0, 1, 1, 0), None, "Pure Coordination"),
        ((1, -1, -1, 1), (-1, 1, 1, -1), "Matching Pennies"),
        ((4, 32, 8, 4), (8, 4, 4, 8), "Asymmetric Matching Pennies"),
        ((5, 3, 0, 0), None, None),
        ((3, 3, 1, 0), None, None),
        ((1, 1, 1, 1), None, None),
        ((5, 3, 1, 0), (4, 3, 0, 1), None),
    ],
)
def test_a_known_game_is_named(a, b, kind):
    assert kind_of(game(a, b)) == kind
    assert is_dilemma(game(a, b)) == (kind == "Prisoner's Dilemma")


def test_each_strict_game_is_found_once_under_each_naming_of_the_moves():
    kinds = (kind_of(game(a, b)) for a, b in product(permutations(range(4)), repeat=2))
    found = Counter(kind.split(" with ")[0] for kind in kinds if kind)
    assert [found[name] for name in ("Prisoner's Dilemma", "Stag Hunt", "Chicken", "Deadlock")] == [4] * 4


def test_a_warning_names_the_kind_or_the_seat():
    assert payoff_warnings(Game()) == []
    assert payoff_warnings(game((3, 3, 1, 0))) == Payoffs(temptation=3).warnings()
    (chicken,) = payoff_warnings(game((4, 3, 0, 1)))
    assert "no Prisoner's Dilemma" in chicken
    assert "Chicken" in chicken
    (turns,) = payoff_warnings(game((5, 3, 1, 0), (9, 3, 1, 0)))
    assert turns.startswith("For seat B, these payoffs are no iterated dilemma")
