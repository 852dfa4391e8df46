import pytest


def fork(api, match, **changes):
    forked = api.ok("POST", f"/matches/{match['id']}/fork", json=changes)
    return api.until(f"/matches/{forked['id']}")


def test_one_changed_move_echoes_and_is_marked(api):
    match = api.match("tft", "tft", game={"rounds": 6})
    forked = fork(api, match, round=3, move_a="D")
    assert (forked["moves_a"], forked["moves_b"]) == ("CCDCDC", "CCCDCD")
    assert forked["fork"] == {"match": match["id"], "round": 3, "changed_moves": ["a"]}
    assert "set by hand" in forked["origin"]
    assert api.read(f"/matches/{match['id']}") == match
    assert [each["id"] for each in api.read("/matches", fork_of=match["id"])["items"]] == [forked["id"]]


def test_a_fork_that_changes_nothing_uses_the_same_random_draws(api):
    match = api.match("gtft", "random-50", game={"noise": 0.2, "stop_probability": 0.05}, seed=11)
    forked = fork(api, match, round=3)
    assert (forked["moves_a"], forked["moves_b"]) == (match["moves_a"], match["moves_b"])


def test_a_new_agent_knows_the_past(api):
    match = api.match("allc", "alld", game={"rounds": 4})
    assert fork(api, match, round=3, agent_a="grim")["moves_a"] == "CCDD"
    last = fork(api, match, round=4, move_b="C")
    assert (last["status"], last["moves_b"]) == ("completed", "DDDC")


def test_the_shared_past_costs_no_calls_and_outlives_its_match(api, model):
    model.script = lambda request: f"C\n{request.model} in round {request.round}"
    match = api.match("selfish", "tft", game={"rounds": 4}, llm={"model": "first", "temperature": 0.5})
    model.requests.clear()
    forked = fork(api, match, round=2, move_a="D", llm="second")
    assert [(each.model, each.round, each.body["temperature"]) for each in model.requests] == [
        ("second", 3, 0.5),
        ("second", 4, 0.5),
    ]
    assert (model.requests[0].history, forked["usage"]["calls"]) == ([("C", "C"), ("D", "C")], 2)
    api.ok("DELETE", f"/matches/{match['id']}")
    reasons = [played["a"]["reasoning"] for played in api.read(f"/matches/{forked['id']}/rounds")["items"]]
    assert reasons == ["first in round 1", None, "second in round 3", "second in round 4"]


def test_a_fork_stays_out_of_its_experiment_and_its_agents_record(api):
    experiment = api.experiment(agents=["forgiving"], opponents=["allc"], replicates=2, simulate=True)

    def figures():
        paths = (f"/experiments/{experiment['id']}/results", "/agents/forgiving/record")
        return [*map(api.read, paths), api.read("/matches", experiment=experiment["id"])]

    before = figures()
    forked = fork(api, before[2]["items"][0], round=1, agent_b="alld")
    assert (forked["experiment"], forked["simulated"], forked["moves_a"][:4]) == (None, True, "CCDD")
    assert figures() == before


@pytest.mark.parametrize(
    "changes", [{"round": 0}, {"round": 4}, {"round": 1, "agent_a": "nobody"}, {"round": 1, "move": "D"}]
)
def test_a_bad_fork_is_refused(api, changes):
    match = api.match("tft", "tft", game={"rounds": 3})
    assert api.post(f"/matches/{match['id']}/fork", json=changes).status_code == 422
    assert api.read("/matches", fork_of=match["id"])["total"] == 0


def test_the_origin_tells_who_made_the_past_through_a_line_of_forks(api, model):
    match = api.match("forgiving", "tft", game={"rounds": 3}, simulate=True)
    assert fork(api, match, round=2)["origin"] == f"A fork of match {match['id']} from round 2."
    real = fork(api, match, round=2, move_b="D", simulate=False)
    assert real["origin"].endswith("set by hand. In that match, A was Forgiving, simulated by its rule.")
    assert fork(api, real, round=3, agent_b="alld", llm="other")["origin"] == (
        f"A fork of match {real['id']} from round 3. In that match, A was Forgiving on gpt-6-luna at "
        f"temperature 0. In that match, B was TFT. Match {real['id']}: {real['origin']}"
    )


def test_the_recording_needs_a_model_of_this_servers_and_stays_credited(api):
    recording = api.ok("POST", "/matches/recorded")
    for action, fix in (("fork", "'llm'"), ("rematch", "new match")):
        detail = api.post(f"/matches/{recording['id']}/{action}", json={"round": 2}).json()["detail"]
        assert "is not set up here" in detail and fix in detail
    assert recording["origin"] in fork(api, recording, round=2, simulate=True)["origin"]
    api.ok("DELETE", f"/matches/{recording['id']}")


def test_a_round_that_failed_can_be_asked_again_but_has_no_move_to_change(api, model):
    model.script = lambda request: "Hmm."
    path = f"/matches/{api.match('selfish', 'tft')['id']}/fork"
    assert "no move to change" in api.post(path, json={"round": 1, "move_a": "C"}).json()["detail"]
    assert "up to round 1" in api.post(path, json={"round": 2}).json()["detail"]


def test_a_fork_that_is_told_of_earlier_matches_is_not_warned_that_identity_is_idle(api, model):
    game = {"rounds": 1, "identity": "persistent"}
    experiment = api.experiment(agents=["selfish"], opponents=["tft"], replicates=2, game=game)
    matches = api.read("/matches", experiment=experiment["id"])["items"]
    idle = ["changes nothing" in " ".join(fork(api, match, round=1)["warnings"]) for match in matches]
    assert idle == [False, True]
