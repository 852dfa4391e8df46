"""Agent files through the API. The reader's own tests cover each form in detail."""

from pathlib import Path

import pytest

CLEAN = (
    "name: Zoë\nrole: No\ngoal: Earn {points}\nbackstory: Café owner\nllm: gpt-4.1-mini\ntemperature: 0.7\n"
)
CREW = (
    "base: &base\n  llm: {model: gpt-4.1-mini, temperature: 0.7}\n"
    "Zoë:\n  <<: *base\n  role: No\n  goal: Earn {points}\n  backstory: Café owner\n"
)
FIELDS = {"name": "Zoë", "role": "No", "goal": "Earn {points}", "backstory": "Café owner"}
FIELDS |= {"llm": "gpt-4.1-mini", "temperature": 0.7, "persona_type": "custom"}


def upload(api, data, **params):
    return api.ok("POST", "/agents/import", content=data, params=params)


FORMS = {
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "case": CLEAN.replace("role", "ROLE"),
    "quoted": CLEAN.replace("0.7", '"0.7"'),
    "comma": CLEAN.replace("0.7", "0,7"),
    "crewai": CREW,
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_read_as_the_clean_file(api, form):
    imported = upload(api, FORMS[form])
    assert [{name: agent[name] for name in FIELDS} for agent in imported["items"]] == [FIELDS]
    assert imported["warnings"] == []


def test_an_export_imports_back_under_a_new_slug(api):
    for slug in ("forgiving", "random-25"):
        (copy,) = upload(api, api.get(f"/agents/{slug}/yaml").content)["items"]
        assert copy["slug"] != slug
        assert copy | {"slug": slug, "created_at": 0} == api.read(f"/agents/{slug}")


def test_the_files_name_names_the_agent_and_unused_keys_warn(api):
    imported = upload(api, "role: r\ngoal: g\nbackstory: b\nverbose: true", filename="Night owl.yaml")
    assert imported["items"][0]["name"] == "Night owl"
    assert "'verbose'" in imported["warnings"][0]


def test_a_crews_models_are_warned_of_at_import_and_refused_only_at_play(api, model):
    imported = upload(api, (Path(__file__).parents[1] / "data" / "imports" / "crew.yaml").read_bytes())
    scout, clerk, critic, _ = imported["items"]
    assert (clerk["llm"], clerk["temperature"]) == ("gpt-6-luna", 0.2)
    for parts in (
        ("'scout'", "line 1", "'groq', which is not a known provider"),
        ("'clerk'", "'model' on line 2"),
        ("'clerk'", "'llm_temperature' on line 2"),
        ("'critic'", "line 3", "'gemini/gemini-3.5-flash-lite'"),
        ("'hermit'", "would go to OpenAI", "will not reach the 'base_url' on line 4"),
    ):
        assert any(all(part in warning for part in parts) for warning in imported["warnings"]), parts

    for path, body in (
        ("/matches", {"agent_a": "tft", "agent_b": critic["slug"]}),
        ("/experiments", {"name": "Crew", "agents": [clerk["slug"], critic["slug"]]}),
    ):
        refusal = api.post(path, json=body).json()["detail"]
        assert refusal.startswith("'critic' cannot play")
        assert "'gemini/gemini-3.5-flash-lite'" in refusal
    assert model.requests == []
    assert api.match(scout["slug"], "tft", game={"rounds": 1}, llm="gpt-4.1-mini")["status"] == "completed"
    api.ok("PATCH", f"/agents/{scout['slug']}", json={"goal": "Rest", "llm": scout["llm"]})
    assert api.patch(f"/agents/{scout['slug']}", json={"llm": "nowhere/m"}).status_code == 422


@pytest.mark.parametrize(("name", "meant"), [("gemini-3-pro", "gemini/"), ("llama3.2", "ollama/")])
def test_a_bare_name_that_is_not_openais_is_warned_of(api, name, meant):
    (warning,) = upload(api, CLEAN.replace("gpt-4.1-mini", name))["warnings"]
    assert warning.startswith(f"Agent 'Zoë': the model '{name}' on line 5 names no provider")
    assert f"'{meant}{name}'" in warning


BAD = {
    "Did you mean 'temperature'": CLEAN.replace("temperature", "temprature"),
    "line 7 is repeated": CLEAN + "role: again",
    "broken on line 2": "role: r\ngoal: a: b",
    "Agent 'second'": CREW + "second: {role: r}",
    "20 levels": "[" * 100,
    "10,000 nodes": "- a\n" * 10_001,
    "1 MB": "#" * 2**21,
    "binary": b"\0\1\2",
    "empty": "",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_cause_and_stores_nothing(api, cause):
    before = api.read("/agents")["total"]
    response = api.post("/agents/import", content=BAD[cause])
    assert response.status_code == (413 if cause == "1 MB" else 422)
    assert cause in response.json()["detail"]
    assert api.read("/agents")["total"] == before
