import pytest


def test_the_best_response_is_what_it_then_scores(api):
    best = api.read("/agents/tft/best-response")
    assert (best["score"], best["agent_score"], best["gain"]) == (302, 297, 2)
    match = api.until(f"/matches/{api.ok('POST', '/agents/tft/best-response/play')['id']}")
    assert (match["moves_a"], match["moves_b"], match["score_a"]) == (best["moves"], best["agent_moves"], 302)
    assert match["factors"] == {"best_response_to": "tft", "predicted_score_a": 302, "predicted_score_b": 297}
    assert api.read("/agents/tft/best-response", rounds=10, payoffs="10, 8, 5, 0")["score"] == 82


def test_a_library_policy_needs_no_adding_first(api):
    api.delete("/agents/tf2t")
    assert api.read("/agents/tf2t/best-response")["score"] == 402


def test_the_response_to_a_distilled_policy_meets_the_real_model(api, model):
    origin = {"probe": 10**9, "agent": "selfish", "model": "openai/probed"}
    copy = api.ok(
        "POST", "/agents", json={"name": "Copy", "kind": "policy", "policy": "ALLC", "origin": origin}
    )
    model.script = lambda request: "D"
    started = api.ok("POST", f"/agents/{copy['slug']}/best-response/play", json={"rounds": 3})
    match = api.until(f"/matches/{started['id']}")
    api.ok("DELETE", f"/agents/{copy['slug']}")
    assert (match["agent_b"], match["factors"]["predicted_score_a"], match["score_a"]) == ("selfish", 15, 3)
    assert {request.model for request in model.requests} == {"probed"}


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("selfish/best-response", 422, "needs a policy"),
        ("nobody/best-response", 404, "no agent"),
        ("tft/best-response?rounds=10001", 422, "10000"),
        ("tft/best-response?round=5", 422, "Did you mean 'rounds'"),
        ("tft/best-response?payoffs=5,3", 422, "four numbers"),
        ("tft/best-response?payoffs=5,3,1,nan", 422, "sucker"),
    ],
)
def test_a_bad_request_names_its_cause(api, path, status, cause):
    response = api.get(f"/agents/{path}")
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text


def test_a_profile_names_the_nearest_strategy_and_its_ties(api):
    mixed = api.read(f"/matches/{api.match('wsls', 'random-50', seed=1)['id']}/profile")
    assert (mixed["a"]["nearest"], mixed["a"]["strategies"][0]["agreement"]) == (["WSLS"], 1)
    assert mixed["a"]["metrics"]["after_dd"] == 1
    beaten = api.read(f"/matches/{api.match('tft', 'alld', game={'rounds': 9})['id']}/profile")
    assert (beaten["a"]["nearest"], beaten["b"]["nearest"]) == (["TFT", "GRIM"], ["ALLD"])
