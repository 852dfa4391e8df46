import pytest

from pd_arena.errors import Invalid
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game, Payoffs, format_points
from pd_arena.schema import parse


@pytest.mark.parametrize(
    ("given", "rounds"),
    [({}, 100), ({"stop_probability": 0.1}, 10_000), ({"stop_probability": 0.1, "rounds": 100}, 100)],
)
def test_an_open_ended_game_is_capped_only_by_what_was_asked(given, rounds):
    game = parse(Game, given)
    assert game.rounds == rounds
    assert Game.model_validate_json(game.model_dump_json()) == game


@pytest.mark.parametrize(
    "given",
    [{"rounds": 0}, {"rounds": 10_001}, {"rounds": True}, {"noise": 1.5}, {"noise": "nan"}, {"ronds": 5}],
)
def test_a_bad_setting_is_named(given):
    with pytest.raises(Invalid, match=f"'{next(iter(given))}'"):
        parse(Game, given)


def test_payoffs_that_are_no_dilemma_give_a_warning():
    assert Payoffs().warnings() == []
    assert "temptation > reward" in Payoffs(temptation=3).warnings()[0]
    assert "taking turns" in Payoffs(temptation=6).warnings()[0]


def test_scores_do_not_gather_rounding_errors():
    assert Payoffs(reward=0.1).score("CCC", "CCC") == 0.3


@pytest.mark.parametrize(
    ("points", "text"), [(3, "3"), (100, "100"), (2.5, "2.5"), (-0.0, "0"), (-1, "-1"), (1e-7, "0.0000001")]
)
def test_points_are_written_plainly(points, text):
    assert format_points(points) == text


def test_a_machine_may_not_lead_to_a_missing_state():
    with pytest.raises(Invalid, match="'lost' leads to a state that does not exist"):
        parse(Machine, {"states": [{"name": "lost", "cooperate": 1, "next": [0, 0, 0, 1]}]})
