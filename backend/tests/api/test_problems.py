"""How any route reads a request that is nearly right."""

import pytest
from websockets.exceptions import ConnectionClosedError

from pd_arena.experiments.design import Design

MATCH = {"agent_a": "tft", "agent_b": "alld"}


@pytest.mark.parametrize(
    ("path", "body", "field", "meant"),
    [
        ("/matches", {"agnet_a": "tft", "agent_b": "alld"}, "agnet_a", "'agent_a'"),
        ("/matches", MATCH | {"game": {"payoffs": {"rewrd": 3}}}, "game.payoffs.rewrd", "'reward'"),
        ("/matches", MATCH | {"llm": {"model": "m", "Temperature": 1}}, "llm.Temperature", "'temperature'"),
        ("/matches", MATCH | {"rounds": 5}, "rounds", "'rounds' inside 'game'"),
        ("/matches", MATCH | {"zebra": 5}, "zebra", None),
        ("/experiments", {"agents": ["tft"], "budget": 1}, "budget", "'budget_usd'"),
        ("/agents", {"role": "r", "goal": "g", "backstroy": "b"}, "backstroy", "'backstory'"),
        ("/experiments/import?mach=game", None, "mach", "'match'"),
    ],
)
def test_an_unknown_field_names_the_one_that_was_meant(api, path, body, field, meant):
    response = api.post(path, json=body)
    hint = f" Did you mean {meant}?" if meant else ""
    assert (response.status_code, response.json()["detail"]) == (
        422,
        f"'{field}' is not a known field; remove it or correct its spelling.{hint}",
    )


@pytest.mark.parametrize(("query", "name"), [("status=failed&status=done", "status"), ("cell=-1", "cell")])
def test_a_parameter_that_can_be_repeated_is_named_without_its_place(api, query, name):
    assert api.get(f"/matches?{query}").json()["detail"].startswith(f"'{name}' should be ")


@pytest.mark.parametrize(
    ("path", "closing"),
    [
        ("/matches/1/stream?after=-1", "4422 .* 'after' should be"),
        ("/experiments/x/stream", "4422 .* 'id' should be"),
        (f"/matches/{10**200}/stream", "4404 .* There is no match"),
    ],
    ids=["after", "id", "a reason longer than a frame"],
)
def test_a_stream_that_is_asked_for_wrongly_closes_with_the_reason(api, path, closing):
    with pytest.raises(ConnectionClosedError, match=closing):
        api.stream(path)


def test_null_for_an_optional_object_or_list_means_left_out(api):
    default = api.match("tft", "alld")["game"]
    assert api.match("tft", "alld", game=None)["game"] == default
    assert api.match("tft", "alld", game={"payoffs": None, "blocked_phrases": None})["game"] == default
    nulls = dict.fromkeys(("agents", "game", "factors", "definitions"))
    assert Design(pairs=[("tft", "alld")], **nulls) == Design(pairs=[("tft", "alld")])


def test_a_null_level_keeps_the_games_own_setting():
    design = Design(agents=["tft"], game={"payoffs": {"reward": 4}}, factors={"payoffs": [None]})
    assert design.factors["payoffs"][0]["reward"] == 4


@pytest.mark.parametrize("body", [{"game": {"rounds": None}}, {"simulate": None}])
def test_null_for_a_number_or_a_switch_is_refused(api, body):
    assert api.post("/matches", json=MATCH | body).status_code == 422
