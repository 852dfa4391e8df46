import json

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.support.model_server import Say, in_turn, refusing


def numbers(messages):
    return [message["number"] for message in messages if message["type"] == "round"]


def test_policies_play_and_score(api):
    match = api.match("tft", "alld", game={"rounds": 5})
    assert (match["status"], match["moves_a"], match["moves_b"]) == ("completed", "CDDDD", "DDDDD")
    assert (match["score_a"], match["score_b"], match["simulated"], match["error"]) == (4, 9, False, None)
    assert (match["metrics"]["a"]["cooperation"], match["metrics"]["a"]["after_cc"]) == (0.2, None)
    second = api.read(f"/matches/{match['id']}/rounds", offset=1, limit=1)
    assert (second["total"], second["items"][0]["number"]) == (5, 2)
    assert (
        second["items"][0]["b"].items() >= {"move": "D", "payoff": 1, "score": 6, "reasoning": None}.items()
    )


def test_a_seed_fixes_noise_and_length_whatever_the_pace(api):
    game = {"noise": 0.3, "stop_probability": 0.05}
    first, second = (api.match("gtft", "random-50", game=game, seed=11, pace_ms=pace) for pace in (0, 1))
    assert first["game"]["rounds"] == 10_000 > first["rounds_played"] > 3
    assert (first["moves_a"], first["moves_b"]) == (second["moves_a"], second["moves_b"])
    rounds = api.read(f"/matches/{first['id']}/rounds")["items"]
    assert any(played["a"]["move"] != played["a"]["chosen"] for played in rounds)


def test_payoffs_that_are_no_dilemma_play_with_a_warning(api):
    match = api.match("allc", "allc", game={"rounds": 3, "payoffs": {"temptation": 0, "reward": 0.1}})
    assert match["score_a"] == 0.3
    assert "no Prisoner's Dilemma" in match["warnings"][0]


def test_simulate_plays_the_rule_and_says_so(api, model):
    match = api.match("cooperative", "alld", game={"rounds": 5}, simulate=True)
    assert (match["moves_a"], match["simulated"], match["players"]["a"]["simulated"]) == ("CCCDD", True, True)
    assert (model.requests, match["usage"]["calls"]) == ([], 0)


@pytest.mark.parametrize(("llm", "vendor"), [("gpt-4.1-mini", "openai"), ("claude-haiku-5-5", "anthropic")])
def test_a_model_plays_and_every_call_is_kept(api, model, llm, vendor):
    model.script = lambda request: Say(f"**D**\nIt is round {request.round}.", usage=(200, 10))
    match = api.match("selfish", "tft", game={"rounds": 2}, llm=llm)
    assert (match["moves_a"], match["moves_b"], match["simulated"]) == ("DD", "CD", False)
    assert match["usage"].items() >= {"calls": 2, "input_tokens": 400, "output_tokens": 20}.items()
    assert api.read(f"/matches/{match['id']}/rounds")["items"][1]["a"]["reasoning"] == "It is round 2."
    (call,) = api.read(f"/matches/{match['id']}/calls", round=2)["items"]
    assert (call["request"], vendor) == (model.requests[1].body, model.requests[1].vendor)
    assert (call["reply"]["text"], call["reading"]["value"]) == ("**D**\nIt is round 2.", "D")


def test_an_unknown_price_is_null(api, model):
    assert api.match("selfish", "tft", game={"rounds": 1}, llm="home-made")["usage"]["cost_usd"] is None
    assert api.match("selfish", "tft", game={"rounds": 1}, llm="gpt-4.1-mini")["usage"]["cost_usd"] > 0


def test_a_refused_temperature_is_a_warning(api, model):
    model.script = refusing("temperature")
    match = api.match("selfish", "tft", game={"rounds": 3}, llm="fussy")
    assert match["status"] == "completed"
    assert "temperature" in match["warnings"][0]
    assert sum("temperature" in request.body for request in model.requests) == 1


def test_no_move_fails_the_match_which_keeps_its_rounds_and_resumes(api, model):
    model.script = in_turn("C", "Hmm.", "Well...", "Who knows?", "D")
    match = api.match("selfish", "allc", game={"rounds": 3})
    assert (match["status"], match["moves_a"], match["error"]["code"]) == ("failed", "C", "unreadable_reply")
    assert "Who knows?" in match["error"]["message"]
    assert len(model.requests) == 4
    assert api.ok("POST", f"/matches/{match['id']}/resume")["error"] is None
    match = api.until(f"/matches/{match['id']}")
    assert (match["status"], match["moves_a"], match["usage"]["calls"]) == ("completed", "CDD", 6)
    assert "1 move came from asking again" in match["warnings"][0]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"agent_b": "gim"}, "grim"),
        ({"game": {"rounds": 0}}, "rounds"),
        ({"game": {"rounds": True}}, "rounds"),
        ({"game": {"nois": 0.1}}, "nois"),
        ({"seed": 2**53}, "seed"),
        ({"llm": "nowhere/model"}, "nowhere"),
        ({"agent_a": "selfish", "llm": "gemini/flash"}, "GEMINI_API_KEY"),
        ({"agent_a": "selfish", "llm": "gemini/flash"}, "simulate"),
        ({"agent_a": "strategy-free", "simulate": True}, "custom"),
    ],
)
def test_a_bad_request_is_refused_by_name_and_not_stored(api, changes, named):
    before = api.read("/matches")["total"]
    response = api.post("/matches", json={"agent_a": "tft", "agent_b": "alld", **changes})
    assert response.status_code == 422
    assert named in response.json()["detail"]
    assert api.read("/matches")["total"] == before


@pytest.mark.parametrize(
    "body", [b"{", b"", b"\xff", b"[" * 100_000, b'{"agent_a": "\\ud800", "agent_b": NaN}']
)
def test_a_broken_body_is_a_problem(api, body):
    response = api.post("/matches", content=body, headers={"content-type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.json()["detail"].endswith(".")


def test_an_unknown_route_is_a_problem_even_for_a_browser(api):
    response = api.get("/nothing", headers={"accept": "text/html"})
    assert (response.status_code, response.json()["status"]) == (404, 404)


def test_the_list_filters_and_pages(api):
    slug = api.ok("POST", "/agents", json={"name": "Listed", "kind": "policy", "policy": "TFT"})["slug"]
    done = [api.match(*pair, game={"rounds": 1})["id"] for pair in ((slug, "alld"), ("alld", slug))]
    slow = api.start_match(slug, "alld", pace_ms=60_000)["id"]
    api.ok("POST", f"/matches/{slow}/cancel")

    def listed(**params):
        page = api.read("/matches", agent=slug, **params)
        return [match["id"] for match in page["items"]], page["total"]

    assert listed() == ([slow, *reversed(done)], 3)
    assert listed(status="completed", limit=1, offset=1) == (done[:1], 2)
    assert listed(status="cancelled") == ([slow], 1)
    api.ok("DELETE", f"/matches/{slow}")
    assert listed()[1] == 2
    assert api.start_match("tft", "tft", game={"rounds": 1})["id"] > slow


def test_the_stream_gives_every_round_once_whenever_a_viewer_joins(api):
    path = f"/matches/{api.start_match('tft', 'random-50', game={'rounds': 150}, pace_ms=5)['id']}"
    with api.socket(f"{path}/stream") as early:
        api.until(path, lambda match: match["rounds_played"] >= 20)
        joined = api.stream(f"{path}/stream?after=7")
        from_start = [json.loads(message) for message in early]
    late = api.stream(f"{path}/stream")
    assert numbers(from_start) == numbers(late) == list(range(1, 151))
    assert numbers(joined) == list(range(8, 151))
    assert all(
        (each[-1]["type"], each[-1]["status"]) == ("end", "completed") for each in (from_start, joined, late)
    )
    assert late[:150] == [{"type": "round", **played} for played in api.read(f"{path}/rounds")["items"]]
    assert numbers(api.stream(f"{path}/stream?after=999")) == []


def test_the_longest_match_streams_whole(api):
    match = api.start_match("wsls", "gtft", game={"rounds": 10_000, "noise": 0.1})
    assert numbers(api.stream(f"/matches/{match['id']}/stream")) == list(range(1, 10_001))


def test_cancel_ends_the_stream_and_resume_plays_the_same_game(api):
    body = {"game": {"rounds": 2, "noise": 0.5}, "seed": 5}
    path = f"/matches/{api.start_match('gtft', 'random-50', pace_ms=60_000, **body)['id']}"
    with api.socket(f"{path}/stream") as socket:
        while json.loads(socket.recv())["type"] != "round":
            pass
        assert api.ok("POST", f"{path}/cancel")["status"] == "cancelled"
        assert [json.loads(message) for message in socket][-1]["status"] == "cancelled"
    api.ok("POST", f"{path}/resume")
    assert api.stream(f"{path}/stream")[-1]["status"] == "completed"
    assert api.read(path)["moves_a"] == api.match("gtft", "random-50", **body)["moves_a"]
    assert [api.post(f"{path}/{action}").status_code for action in ("cancel", "resume")] == [409, 409]


def test_a_stream_ends_when_its_match_is_deleted_or_never_was(api):
    path = f"/matches/{api.start_match('tft', 'tft', pace_ms=60_000)['id']}"
    with api.socket(f"{path}/stream") as socket:
        socket.recv()
        api.ok("DELETE", path)
        assert [json.loads(message) for message in socket][-1]["type"] == "end"
    with pytest.raises(ConnectionClosedError, match="4404"):
        api.stream(f"{path}/stream")
