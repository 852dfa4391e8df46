"""Users' own policies and the library, through the API."""

TABLE = {"name": "Patient", "kind": "policy", "lookup": {"xD xD": 0, "default": 1}}


def test_a_policy_is_previewed_saved_and_played(api):
    preview = api.ok("POST", "/policies/preview", json=TABLE)
    agent = api.ok("POST", "/agents", json=TABLE)
    assert (agent["policy"], agent["rule"], len(preview["rule"]["states"])) == ("CUSTOM", preview["rule"], 3)
    assert api.match(agent["slug"], "alld", game={"rounds": 4})["moves_a"] == "CCDD"


def test_a_bad_draft_gets_a_sentence(api):
    draft = {
        "name": "Lost",
        "kind": "policy",
        "states": [{"name": "a", "cooperate": 1, "next": ["a", "b", "a", "a"]}],
    }
    for path in ("/policies/preview", "/agents"):
        response = api.post(path, json=draft)
        assert (response.status_code, "'a' leads to 'b'" in response.json()["detail"]) == (422, True)


def test_a_new_rule_replaces_the_old_and_what_was_said_of_it(api):
    about = {"description": "Copied.", "origin": {"probe": 1, "agent": "selfish", "model": "m"}}
    path = f"/agents/{api.ok('POST', '/agents', json=TABLE | about)['slug']}"
    renamed = api.ok("PATCH", path, json={"name": "Other", "lookup": TABLE["lookup"]})
    assert {name: renamed[name] for name in about} == about
    changed = api.ok("PATCH", path, json={"memory_one": {"cc": 1, "cd": "1/2", "dc": 1, "dd": 0}})
    assert (changed["lookup"], changed["origin"], changed["description"]) == (None, None, None)
    assert changed["memory_one"]["cd"] == 0.5
    assert api.ok("PATCH", path, json={"policy": "grim"})["memory_one"] is None
    assert api.ok("PATCH", path, json={"states": {"a": "D -> a"}})["policy"] == "CUSTOM"


def added(api):
    return {entry["slug"] for entry in api.read("/library")["items"] if entry["added"]}


def test_adding_from_the_library_is_safe_to_repeat_and_overwrites_nothing(api):
    mine = api.ok("POST", "/agents", json={"name": "Bully", "kind": "policy", "policy": "ALLD"})
    assert "bully" not in added(api)
    first = api.ok("POST", "/library/bully")
    assert (first["slug"], api.ok("POST", "/library/bully")) == ("bully-2", first)
    assert (api.read("/agents/bully"), "bully" in added(api)) == (mine, True)
    assert "Did you mean 'prober'" in api.post("/library/probr").json()["detail"]


def test_a_library_strategy_joins_the_roster_when_it_plays(api):
    assert api.match("periodic-ccd", "tft", game={"rounds": 4})["moves_b"] == "CCCD"
    assert api.read("/agents/periodic-ccd")["source"].startswith("Mittal")


def test_a_bundled_agent_shows_its_prompt_before_it_has_played(api):
    assert "points" in api.ok("POST", "/agents/strategy-free/prompt")["system"]
