"""Axelrod's strategies play here as they do in Axelrod. `make axelrod` runs this where that library is."""

import math

import axelrod
import pytest

import pd_arena as pa
from pd_arena.settings import variables

ROUNDS = 60
FAIR = [each for each in axelrod.all_strategies if axelrod.Classifiers.obey_axelrod(each())]
DETERMINISTIC = [each for each in FAIR if not axelrod.Classifiers["stochastic"](each())]
# Axelrod's Cycler repeats these moves, whatever the other does.
UNEVEN = "CCDCDDDCCCCDCDCCCDDCDDDDDCCDC"
pytestmark = pytest.mark.filterwarnings("error:.*changes nothing")
OPPONENTS = {"tft": axelrod.TitForTat, "alld": axelrod.Defector, "uneven": lambda: axelrod.Cycler(UNEVEN)}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in variables():
        monkeypatch.delenv(name, raising=False)


def uneven(view):
    return UNEVEN[(view.round - 1) % len(UNEVEN)]


def slug_of(strategy):
    return f"axelrod:{strategy.__name__}"


def moves_in_axelrod(strategy, opponent, length, game):
    attributes = {"length": length, "game": game, "noise": 0}
    match = axelrod.Match((strategy(), opponent()), ROUNDS, game=game, match_attributes=attributes, seed=1)
    return "".join(str(own) for own, _ in match.play())


@pytest.mark.parametrize(("announced", "temptation"), [(False, 5), (True, 5), (True, 4)])
def test_every_deterministic_strategy_makes_the_same_moves(announced, temptation):
    settings = {"rounds": ROUNDS, "announce_horizon": announced, "payoffs": {"temptation": temptation}}
    agents = [*map(slug_of, DETERMINISTIC)]
    run = pa.run(agents=agents, opponents=["tft", "alld", uneven], replicates=1, game=settings)
    length, game = ROUNDS if announced else math.inf, axelrod.Game(t=temptation)
    assert len(DETERMINISTIC) > 100
    assert run.matches.set_index(["agent_a", "agent_b"])["moves_a"].to_dict() == {
        (slug_of(strategy), slug): moves_in_axelrod(strategy, opponent, length, game)
        for strategy in DETERMINISTIC
        for slug, opponent in OPPONENTS.items()
    }


def test_a_strategy_in_seat_b_plays_by_that_seats_payoffs():
    game = {"rounds": ROUNDS, "payoffs_b": {"temptation": 2, "sucker": 2}}
    own, other = (
        moves_in_axelrod(axelrod.Adaptive, OPPONENTS["uneven"], math.inf, matrix)
        for matrix in (axelrod.Game(t=2, s=2), axelrod.Game())
    )
    with pytest.warns(UserWarning, match="no Prisoner's Dilemma"):
        assert pa.play(uneven, "axelrod:Adaptive", game=game).moves_b == own != other


def test_every_other_strategy_plays_and_the_seed_fixes_its_moves():
    agents = [slug_of(each) for each in FAIR if each not in DETERMINISTIC]
    design = {"agents": agents, "opponents": [uneven], "replicates": 1, "game": {"rounds": 20, "noise": 0.1}}
    first, again, other = (pa.run(design, seed=seed).matches.set_index("agent_a") for seed in (1, 1, 2))
    assert {*first["status"], *again["status"], *other["status"]} == {"completed"}
    assert first["chosen_a"].to_dict() == again["chosen_a"].to_dict()
    assert first["chosen_a"]["axelrod:Random"] != other["chosen_a"]["axelrod:Random"]


@pytest.mark.parametrize("name", ["Gradual", "Random", "ZDExtort2", "RiskyQLearner"])
def test_a_strategy_taken_up_in_mid_match_goes_on_as_it_did(name):
    match = pa.play("random-50", f"axelrod:{name}", seed=1, game={"rounds": ROUNDS, "noise": 0.1})
    assert match.fork(ROUNDS // 2).moves_b == match.moves_b


def test_the_length_is_known_only_when_it_is_announced():
    games = ({"rounds": 5, "announce_horizon": announced} for announced in (False, True))
    assert [pa.play("axelrod:BackStabber", "allc", game=game).moves_a for game in games] == ["CCCCC", "CCCDD"]


@pytest.mark.parametrize(
    ("name", "cause"), [("Darwin", "does not play fair"), ("gradual", "axelrod:Gradual")]
)
def test_a_strategy_that_cannot_play_is_refused(name, cause):
    with pytest.raises(pa.Error, match=cause):
        pa.play(f"axelrod:{name}", "tft")
