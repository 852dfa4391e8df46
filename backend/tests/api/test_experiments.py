from collections import Counter

import pytest

from tests.support.arena import eventually
from tests.support.model_server import bad_key
from tests.support.steady_model import steady

COINS = {"agents": ["gtft"], "opponents": ["random-50"], "replicates": 3, "seed": 1, "game": {"rounds": 30}}
MODELS = {**COINS, "agents": ["selfish"], "game": {"rounds": 3}}


def played(api, **design):
    return api.games(api.experiment(**design)["id"])


def act(api, experiment, action, **options):
    return api.ok("POST", f"/experiments/{experiment['id']}/{action}", **options)


def once_stopped(api, experiment):
    return api.until(f"/experiments/{experiment['id']}")


def test_the_same_seed_gives_the_same_games(api):
    games = played(api, **COINS)
    assert len(set(games.values())) == 3
    assert played(api, **COINS) == games != played(api, **COINS | {"seed": 2})


def test_the_design_that_comes_back_repeats_an_unseeded_experiment(api):
    first = api.experiment(**COINS | {"seed": None, "game": {}, "factors": {"stop_probability": [0, 0.001]}})
    games = api.games(first["id"])
    assert max(len(moves) for moves, _ in games.values()) > 100
    assert played(api, **first["design"]) == games


def test_models_and_policies_use_the_same_random_draws(api):
    design = {"agents": ["selfish", "tft", "allc"], "game": {"rounds": 12}, "factors": {"window": [1, 5]}}
    games = played(api, **COINS | design)
    coins = {(replicate, moves[1]) for (*_, replicate), moves in games.items()}
    assert (len(games), len(coins), len({moves for _, moves in coins})) == (18, 3, 3)


def test_factors_are_crossed_and_reach_the_model(api, model):
    factors = {"llm": ["gpt-6-luna", "claude-haiku-5-5"], "temperature": [0, 1], "rounds": [1, 2]}
    done = api.experiment(**MODELS | {"replicates": 1, "factors": factors})
    assert (done["progress"]["completed"], done["usage"]["calls"]) == (8, 12)
    sent = Counter((request.model, request.body["temperature"]) for request in model.requests)
    assert sent == {(name, level): 3 for name in factors["llm"] for level in (0, 1)}


@pytest.mark.parametrize(
    ("design", "pairs"),
    [
        ({"agents": ["tft", "alld"]}, {("tft", "tft"), ("tft", "alld"), ("alld", "alld")}),
        ({"pairs": [["alld", "tft"], ["grim", "grim"]]}, {("alld", "tft"), ("grim", "grim")}),
    ],
)
def test_who_meets_whom(api, design, pairs):
    assert sorted(key[:2] for key in played(api, **design, replicates=1)) == sorted(pairs)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"replicates": 1_000_001}, "1,000,000"),
        ({"replicates": 10**400}, "1,000,000"),
        ({"replicates": 200_000, "game": {"rounds": 10_000}}, "1,000,000,000"),
        ({"factors": {"rounds": [*range(1, 201)], "window": [*range(1, 201)]}}, "20,000"),
        ({"agents": []}, "Nobody would play"),
        ({"agents": ["tft", "tft"]}, "twice"),
        ({"agents": ["tit-for-tar"]}, "Did you mean 'tit-for-tat'?"),
        ({"pairs": [["tft", "tft"]]}, "not both"),
        ({"factors": {"noize": [0]}}, "Did you mean 'noise'?"),
        ({"factors": {"noise": [0, 2]}}, "'noise'"),
        ({"factors": {"noise": [0, "0.0"]}}, "twice"),
        ({"factors": {"llm": ["nowhere/m"]}, "agents": ["selfish"]}, "not a known provider"),
        ({"agents": ["strategy-free"], "simulate": True}, "no rule to simulate"),
    ],
)
def test_a_bad_design_is_refused_and_nothing_is_stored(api, change, told):
    before = api.read("/experiments")["total"]
    for path in ("/experiments", "/experiments/estimate"):
        answer = api.post(path, json=COINS | change)
        assert answer.status_code == 422
        assert told in answer.json()["detail"]
    assert api.read("/experiments")["total"] == before


@pytest.mark.parametrize(
    ("more", "whole"),
    [
        ({"replicates": 3}, {"replicates": 6}),
        ({"agents": ["selfish", "forgiving"]}, {"agents": ["selfish", "tft", "forgiving"]}),
        ({"opponents": ["random-25"]}, {"opponents": ["random-50", "random-25"]}),
        ({"factors": {"noise": [0.1, 0.3]}}, {"factors": {"noise": [0.1, 0.3]}}),
    ],
)
def test_an_extension_plays_only_what_is_new_and_equals_the_whole(api, model, more, whole):
    model.script = steady
    design = MODELS | {"agents": ["selfish", "tft"], "factors": {"noise": [0.1]}}
    first = api.experiment(**design)
    expected = act(api, first, "estimate", json=more)
    act(api, first, "extend", json=more)
    grown = once_stopped(api, first)
    assert len(model.requests) == first["usage"]["calls"] + expected["calls"]
    assert grown["progress"]["completed"] == first["progress"]["completed"] + expected["matches"]
    at_once = api.experiment(**design | whole)
    assert (api.games(grown["id"]), grown["usage"]["calls"]) == (
        api.games(at_once["id"]),
        at_once["usage"]["calls"],
    )


def test_editing_or_deleting_an_agent_does_not_change_an_extension(api):
    slug = api.ok("POST", "/agents", json={"name": "Turncoat", "kind": "policy", "policy": "ALLC"})["slug"]
    first = api.experiment(**COINS | {"agents": [slug]})
    api.ok("PATCH", f"/agents/{slug}", json={"policy": "ALLD"})
    act(api, first, "extend", json={"opponents": ["tft"]})
    api.ok("DELETE", f"/agents/{slug}")
    act(api, first, "extend", json={"replicates": 1})
    assert once_stopped(api, first)["progress"]["completed"] == 8
    assert {moves for moves, _ in api.games(first["id"]).values()} == {"C" * 30}
    redefined = {"definitions": {slug: {"name": "Turncoat", "kind": "policy", "policy": "ALLD"}}}
    assert "another definition" in api.post(f"/experiments/{first['id']}/extend", json=redefined).text


def test_a_run_stopped_early_is_balanced_and_its_budget_can_grow_with_it(api):
    design = {"opponents": ["allc", "alld", "tft", "grim"], "replicates": 20, "budget_calls": 100}
    stopped = api.experiment(**MODELS | design)
    assert (stopped["status"], stopped["error"]["code"]) == ("paused", "budget")
    begun = Counter(opponent for _, opponent, *_ in api.games(stopped["id"]))
    assert len(begun) == 4 and max(begun.values()) - min(begun.values()) <= 1
    assert sum(begun.values()) <= stopped["progress"]["completed"] + 16
    assert "0 calls that the budget leaves" in act(api, stopped, "estimate", json={})["warnings"][0]
    assert act(api, stopped, "extend", json={"replicates": 1, "budget_calls": 252})["status"] == "paused"
    act(api, stopped, "resume")
    done = once_stopped(api, stopped)
    assert (done["status"], done["usage"]["calls"]) == ("completed", 252)


@pytest.mark.parametrize(("action", "status"), [("pause", "paused"), ("cancel", "cancelled")])
def test_stopping_and_resuming_changes_no_game_and_repeats_no_call(api, model, action, status):
    model.script, model.latency = steady, 0.2
    design = MODELS | {"game": {"rounds": 15}}
    experiment = api.start_experiment(**design)
    eventually(lambda: len(model.requests) > 2)
    assert act(api, experiment, action)["status"] == status
    model.latency = 0
    act(api, experiment, "resume")
    assert (once_stopped(api, experiment)["status"], len(model.requests)) == ("completed", 45)
    assert api.games(experiment["id"]) == played(api, **design)
    assert api.post(f"/experiments/{experiment['id']}/{action}").status_code == 409


def test_resuming_tries_failed_matches_again(api, model):
    model.script = lambda request: "Hmm." if "Opponent=D" in request.prompts[0] else "C"
    done = api.experiment(**MODELS | {"opponents": ["allc", "alld"]})
    assert (done["status"], done["progress"]["completed"], done["progress"]["failed"]) == ("completed", 3, 3)
    assert act(api, done, "estimate", json={})["calls"] == 6
    model.script = steady
    act(api, done, "resume")
    assert once_stopped(api, done)["progress"]["completed"] == 6


def test_a_bad_key_costs_one_call(api, model):
    model.script = lambda request: bad_key()
    assert (api.experiment(**MODELS)["status"], len(model.requests)) == ("paused", 1)


def test_deleting_a_running_experiment_takes_its_matches_and_ends_its_stream(api, model):
    model.latency = 0.1
    experiment = api.start_experiment(**MODELS | {"game": {"rounds": 1000}})
    path = f"/experiments/{experiment['id']}"
    with api.socket(f"{path}/stream") as socket:
        socket.recv()
        eventually(lambda: model.requests)
        api.ok("DELETE", path)
        assert '"deleted": true' in [*socket][-1]
    assert api.get(path).status_code == 404
    assert api.read("/matches", experiment=experiment["id"])["total"] == 0


def test_the_stream_counts_up_to_the_end(api, model):
    model.latency = 0.05
    messages = api.stream(f"/experiments/{api.start_experiment(**MODELS)['id']}/stream")
    completed = [each["progress"]["completed"] for each in messages if each["type"] == "progress"]
    assert completed == sorted(completed) and completed[-1] == 3
    assert messages[-1] == {"type": "end", "status": "completed", "error": None}
