import pytest

from tests.support.model_server import bad_key, refusing

PERSONA = {"kind": "llm", "role": "a trader", "goal": "Earn points", "backstory": "You keep {accounts}."}
DEFAULTS = (
    "cooperative tit-for-tat selfish forgiving random allc alld tft grim gtft wsls "
    "random-0 random-25 random-50 random-75 random-100"
)


def test_a_new_database_has_the_sixteen_defaults(api):
    agents = api.read("/agents")["items"][:16]
    assert [agent["slug"] for agent in agents] == DEFAULTS.split()
    assert [agent["analog"] for agent in agents[:5]] == ["Generous TFT", "TFT", "ALLD", "GTFT", "Random(0.5)"]
    assert [agent["alpha"] for agent in agents[11:]] == [0, 0.25, 0.5, 0.75, 1]


def test_create_edit_and_delete(api):
    created = api.post("/agents", json={"name": "Édith 2", **PERSONA})
    assert created.status_code == 201
    assert created.json().items() >= {"slug": "edith-2", "temperature": 0, "persona_type": "custom"}.items()
    edited = api.ok("PATCH", "/agents/edith-2", json={"name": "Edie", "temperature": 0.7})
    assert edited.items() >= {"slug": "edith-2", "name": "Edie", "temperature": 0.7, **PERSONA}.items()
    assert api.delete("/agents/edith-2").status_code == 204
    assert api.get("/agents/edith-2").status_code == 404


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"role": "a miller", "goal": "Earn", "backstory": "None."}, {"kind": "llm", "name": "a miller"}),
        ({"name": "Thirty", "policy": "Random(0.3)"}, {"kind": "policy", "policy": "RANDOM", "alpha": 0.3}),
    ],
)
def test_a_request_may_leave_out_what_a_file_may(api, body, expected):
    created = api.ok("POST", "/agents", json=body)
    api.ok("DELETE", f"/agents/{created['slug']}")
    assert created.items() >= expected.items()


def test_a_name_in_use_gets_a_new_slug(api):
    again = api.ok("POST", "/agents", json={"name": "TFT", "kind": "policy", "policy": "alld"})
    assert again["slug"] != "tft"
    assert api.read("/agents/tft")["policy"] == "TFT"


def test_random_takes_any_alpha_and_loses_it_with_its_policy(api):
    slug = api.ok(
        "POST", "/agents", json={"name": "Coin", "kind": "policy", "policy": "RANDOM", "alpha": 0.9}
    )["slug"]
    assert api.match(slug, "allc", game={"rounds": 2000}, seed=1)["metrics"]["a"][
        "cooperation"
    ] == pytest.approx(0.9, abs=0.03)
    assert api.ok("PATCH", f"/agents/{slug}", json={"policy": "GRIM"})["alpha"] is None


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"name": "x", **PERSONA, "temprature": 1}, "'temprature'"),
        ({"name": "x", **PERSONA, "temperature": 3}, "temperature"),
        ({"name": "x", **PERSONA, "role": " "}, "role"),
        ({"name": "x", **PERSONA, "role": "a\x00b"}, "U+0000"),
        ({"name": "x", **PERSONA, "goal": "x" * 20_001}, "20000"),
        ({"name": "x", **PERSONA, "llm": "nowhere/model"}, "nowhere"),
        ({"name": "x", **PERSONA, "llm": {"model": "m", "base_url": "http://127.0.0.1:1"}}, "base_url"),
        ({"name": "x", "kind": "policy", "policy": "RANDOM", "alpha": 2}, "'alpha'"),
        ({"name": "x", "policy": "Random(0.3)", "alpha": 0.4}, "keep one"),
        ({"name": "x", "policy": "Random(3)"}, "'alpha'"),
        ({"name": "x", "kind": "policy", "policy": "NOPE"}, "TFT"),
        ({"name": "x", "kind": "robot"}, "kind"),
    ],
)
def test_a_bad_agent_is_refused_by_name_and_not_stored(api, body, named):
    before = api.read("/agents")["total"]
    response = api.post("/agents", json=body)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert named in response.json()["detail"]
    assert api.read("/agents")["total"] == before


@pytest.mark.parametrize(
    "changes", [{"role": None}, {"alpha": 0.5}, {"kind": "policy"}, {"llm": "nowhere/m"}, {"slug": "x"}]
)
def test_a_bad_edit_changes_nothing(api, changes):
    before = api.read("/agents/selfish")
    assert api.patch("/agents/selfish", json=changes).status_code == 422
    assert api.read("/agents/selfish") == before


def test_editing_or_deleting_an_agent_never_changes_history(api):
    slug = api.ok("POST", "/agents", json={"name": "Fickle", "kind": "policy", "policy": "ALLC"})["slug"]
    match = api.match(slug, "tft", game={"rounds": 3})
    api.ok("PATCH", f"/agents/{slug}", json={"name": "Other", "policy": "ALLD"})
    api.ok("DELETE", f"/agents/{slug}")
    assert api.read(f"/matches/{match['id']}") == match
    again = api.ok("POST", f"/matches/{match['id']}/rematch")
    assert api.until(f"/matches/{again['id']}")["moves_a"] == "CCC"


def test_the_preview_is_what_a_match_sends(api, model):
    api.match("selfish", "alld", game={"rounds": 3})
    shown = api.ok("POST", "/agents/selfish/prompt", json={"moves": "cc", "opponent_moves": "DD"})
    assert (shown["system"], shown["prompt"]) == (model.requests[-1].system, model.requests[-1].prompt)
    assert api.post("/agents/selfish/prompt", json={"moves": "C"}).status_code == 422
    assert api.post("/agents/tft/prompt").status_code == 422


def test_a_history_may_be_given_by_round(api):
    def ask(**body):
        return api.post("/agents/selfish/prompt", json=body)

    expected = ask(moves="CD", opponent_moves="DD").json()
    assert ask(history=["CD", "dd"]).json() == ask(history=[["C", "D"], ["D", "D"]]).json() == expected
    assert ask(history=[]).json() == ask().json()
    assert ask(history=[["C"]]).status_code == 422
    assert ask(history=["CD"], moves="C", opponent_moves="D").status_code == 422


def test_a_chat_may_be_one_message(api, model):
    api.ok("POST", "/agents/selfish/chat", json={"message": "Hello"})
    assert model.requests[-1].prompts == ["Hello"]
    assert "'message'" in api.post("/agents/selfish/chat", json={}).json()["detail"]


def test_chat_is_in_character_and_names_a_providers_error(api, model):
    said = {"messages": [{"role": "user", "content": "Hello"}], "llm": "chatty"}
    model.script = refusing("temperature", then="Trust no one.")
    reply = api.ok("POST", "/agents/selfish/chat", json=said)
    assert (reply["reply"], reply["refused_parameters"]) == ("Trust no one.", ["temperature"])
    assert model.requests[-1].system == api.ok("POST", "/agents/selfish/prompt")["system"]
    model.script = lambda request: bad_key()
    assert "OPENAI_API_KEY" in api.post("/agents/selfish/chat", json=said).json()["detail"]


def test_the_record_counts_both_seats(api):
    slug = api.ok("POST", "/agents", json={"name": "Veteran", "kind": "policy", "policy": "TFT"})["slug"]
    api.match(slug, "allc", game={"rounds": 4})
    api.match("alld", slug, game={"rounds": 4})
    expected = {
        "matches": 2,
        "wins": 0,
        "draws": 1,
        "losses": 1,
        "payoff": (3 + 0.75) / 2,
        "cooperation": 0.625,
    }
    assert api.read(f"/agents/{slug}/record").items() >= expected.items()
