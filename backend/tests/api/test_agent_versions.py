"""What belongs to an agent as it now is, to its earlier versions, and to a deleted namesake."""

import pytest

from tests.support.model_server import in_turn, status

SHORT = {"rounds": 4}
PERSONA = {"kind": "llm", "role": "a trader", "goal": "Win", "backstory": "You are wordy."}


def create(api, name, **fields):
    return api.ok("POST", "/agents", json={"name": name, **fields})


def ask(api, kind, slug, **more):
    started = api.ok("POST", f"/{kind}", json={"agent": slug, "budget_calls": 1, **more})
    return api.until(f"/{kind}/{started['id']}")["id"]


def test_a_new_agent_inherits_nothing_from_a_deleted_namesake(api):
    old = create(api, "Namesake", **PERSONA)
    match = api.match("namesake", "tft", game=SHORT)
    run = api.experiment(agents=["namesake"], opponents=["random-0", "random-100"], replicates=1, game=SHORT)
    asked = {"probes": ask(api, "probes", "namesake"), "checks": ask(api, "checks", "namesake")}
    asked["chats"] = ask(api, "chats", "namesake", message="Hello")
    assert api.read(f"/matches/{match['id']}/versions") == {"a": "present", "b": "present"}
    assert api.read("/agents/namesake/curves")["total"] == 1

    api.ok("DELETE", "/agents/namesake")
    new = create(api, "Namesake", **PERSONA)
    assert (new["slug"], new["created_at"] > old["created_at"]) == ("namesake", True)
    record = api.read("/agents/namesake/record")
    assert (record["total_matches"], record["earlier_versions"]) == (0, [])
    for path in ("/matches", "/experiments", "/probes", "/checks", "/chats", "/agents/namesake/curves"):
        assert api.read(path, agent="namesake")["total"] == 0, path
    assert api.read(f"/matches/{match['id']}/versions") == {"a": None, "b": "present"}
    assert [api.read(f"/{kind}/{number}")["version"] for kind, number in asked.items()] == [None] * 3
    assert api.read("/matches", agent="namesake", experiment=run["id"])["total"] == 2


def test_the_record_keeps_each_rule_apart(api):
    create(api, "Turncoat", policy="ALLC")
    first = api.match("turncoat", "tft", game=SHORT)
    api.ok("PATCH", "/agents/turncoat", json={"name": "Renamed", "description": "Kind."})
    api.match("tft", "turncoat", game=SHORT)
    api.ok("PATCH", "/agents/turncoat", json={"policy": "ALLD"})
    api.match("turncoat", "tft", game=SHORT)
    record = api.read("/agents/turncoat/record")
    assert (record["matches"], record["cooperation"]) == (1, 0)
    [earlier] = record["earlier_versions"]
    assert (earlier["matches"], earlier["cooperation"], earlier["agent"]["policy"]) == (2, 1, "ALLC")
    assert api.read(f"/matches/{first['id']}/versions")["a"] == "earlier"
    api.ok("PATCH", "/agents/turncoat", json={"policy": "ALLC"})
    assert api.read("/agents/turncoat/record")["matches"] == 2


@pytest.mark.parametrize("change", [{"backstory": "You are terse."}, {"temperature": 1}, {"llm": "other"}])
def test_a_probe_of_an_edited_persona_is_of_an_earlier_version(api, change):
    slug = create(api, "Edited", **PERSONA)["slug"]
    probe = ask(api, "probes", slug)
    api.ok("PATCH", f"/agents/{slug}", json={"name": "Only renamed"})
    assert api.read(f"/probes/{probe}")["version"] == "present"
    api.ok("PATCH", f"/agents/{slug}", json=change)
    assert [each["version"] for each in api.read("/probes", agent=slug)["items"]] == ["earlier"]


def test_words_that_are_sent_back_unchanged_do_not_outlive_their_rule(api):
    words = {"description": "Plays TFT.", "source": "A paper"}
    slug = create(api, "Described", policy="TFT", **words)["slug"]
    edited = api.ok("PATCH", f"/agents/{slug}", json={"policy": "ALLD", **words})
    assert (edited["rule_text"], edited["source"]) == ("Always defects.", None)


def test_a_failed_match_goes_on_with_the_agent_as_it_now_is(api, model):
    model.script = lambda request: "Hmm." if "wordy" in request.system and request.round > 2 else "C"
    slug = create(api, "Reworded", **PERSONA)["slug"]
    failed = api.match(slug, "allc", game=SHORT, llm={"model": "chosen", "temperature": 0.5})
    assert (failed["status"], failed["rounds_played"]) == ("failed", 2)
    api.ok("PATCH", f"/agents/{slug}", json={"backstory": "You are terse."})
    model.requests.clear()
    fork = api.ok("POST", f"/matches/{failed['id']}/fork", json={"round": 3, "current_agents": True})
    assert api.until(f"/matches/{fork['id']}")["moves_a"] == "CCCC"
    assert [(each.body["model"], each.body["temperature"]) for each in model.requests] == [
        ("chosen", 0.5)
    ] * 2


def test_a_mistyped_model_is_corrected_in_the_agent_or_in_the_fork(api, model):
    model.script = lambda request: status(404, "No such model.") if request.body["model"] == "typo" else "C"
    slug = create(api, "Mistyped", **PERSONA, llm="typo")["slug"]
    failed = api.match(slug, "allc", game=SHORT)
    api.ok("PATCH", f"/agents/{slug}", json={"llm": "right"})
    for body, used in (({}, "right"), ({"llm": "another"}, "another")):
        fork = api.ok(
            "POST", f"/matches/{failed['id']}/fork", json={"round": 1, "current_agents": True, **body}
        )
        assert api.until(f"/matches/{fork['id']}")["status"] == "completed"
        assert model.requests[-1].body["model"] == used


def test_a_seat_is_profiled_by_the_moves_that_its_own_player_chose(api, model):
    model.script = in_turn("C")
    match = api.match("alld", "allc", game={"rounds": 40, "noise": 0.3}, seed=1)
    fork = api.ok("POST", f"/matches/{match['id']}/fork", json={"round": 11, "agent_a": "allc"})
    api.until(f"/matches/{fork['id']}")
    again = api.ok("POST", f"/matches/{fork['id']}/fork", json={"round": 21})
    assert 0 < api.until(f"/matches/{again['id']}")["metrics"]["a"]["cooperation"] < 0.8
    profile = api.read(f"/matches/{again['id']}/profile")
    a, b = profile["a"], profile["b"]
    assert (a["first_round"], a["rounds"], a["metrics"]["cooperation"], a["nearest"]) == (11, 30, 1, ["ALLC"])
    assert (a["strategies"][0]["agreement"], b["first_round"], b["metrics"]["cooperation"]) == (1, 1, 1)


def test_metrics_can_be_had_as_they_stood_after_a_round(api):
    match = api.match("tft", "alld", game=SHORT)
    after = [api.read(f"/matches/{match['id']}/metrics", round=n)["a"]["cooperation"] for n in (0, 1, 2, 9)]
    assert after == [None, 1, 0.5, 0.25]
    assert api.read(f"/matches/{match['id']}/metrics") == match["metrics"]
