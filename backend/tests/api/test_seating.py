"""`slug@model`, and personas that have `vars`."""

import pytest

from pd_arena.agents.definition import LlmAgent, ModelChoice
from pd_arena.agents.entrant import enter

WORDS = {"role": "a trader", "goal": "Earn", "backstory": "You trade."}
SHORT = {"rounds": 2}


def fork(api, match, **changes):
    return api.until(
        f"/matches/{api.ok('POST', f'/matches/{match}/fork', json={'round': 1, **changes})['id']}"
    )


def seated(match):
    return [(each["slug"], each["model"]["model"]) for each in match["players"].values()]


def test_the_slug_gives_the_models_name_and_nothing_else():
    own = ModelChoice(model="own", max_output_tokens=9, top_p=0.5)
    agent = LlmAgent(name="X", llm=own, temperature=0.3, **WORDS)
    seat = enter("x@hub/a@b:c", agent, default_llm="usual", llm=ModelChoice(model="asked", top_p=1))
    assert seat.model == ModelChoice(model="hub/a@b:c", max_output_tokens=9, top_p=1, temperature=0.3)
    assert (seat.slug, seat.agent_slug, seat.name) == ("x@hub/a@b:c", "x", "X (hub/a@b:c)")


def test_two_models_meet_as_one_agent_of_the_roster(api, model):
    model.script = lambda request: "D" if request.model == "two" else "C"
    slug = api.ok("POST", "/agents", json={"name": "Seated", **WORDS})["slug"]
    match = api.match(f"{slug}@one", f"{slug}@two", game=SHORT, llm="other")
    players = [(f"{slug}@one", "one"), (f"{slug}@two", "two")]
    assert (seated(match), match["moves_a"], match["moves_b"]) == (players, "CC", "DD")
    assert match["players"]["a"]["persona_slug"] == slug
    api.match("allc", f"{slug}@two", game=SHORT)
    record = api.read(f"/agents/{slug}/record")
    assert (record["matches"], record["wins"], record["draws"]) == (2, 1, 1)
    assert [api.read("/matches", agent=each)["total"] for each in (slug, f"{slug}@one")] == [2, 1]
    again = api.ok("POST", f"/matches/{match['id']}/rematch")
    assert seated(api.until(f"/matches/{again['id']}")) == players

    api.ok("PATCH", f"/agents/{slug}", json={"role": "a banker", "llm": "edited"})
    assert api.read(f"/matches/{match['id']}/versions") == {"a": "earlier", "b": "earlier"}
    current = fork(api, match["id"], current_agents=True)
    assert (seated(current), current["players"]["b"]["agent"]["role"]) == (players, "a banker")
    moved = fork(api, match["id"], llm="three", agent_b="selfish@two")
    assert seated(moved) == [(f"{slug}@three", "three"), ("selfish@two", "two")]


def test_an_experiment_tells_the_models_apart_and_seats_a_newcomer_as_it_was(api, model):
    slug = api.ok("POST", "/agents", json={"name": "Twice seated", **WORDS})["slug"]
    experiment = api.experiment(agents=[f"{slug}@one"], opponents=["tft"], replicates=1, game=SHORT)
    path = f"/experiments/{experiment['id']}"
    api.ok("PATCH", f"/agents/{slug}", json={"role": "a banker"})
    api.ok("POST", f"{path}/extend", json={"agents": [f"{slug}@two", f"{slug}"]})
    api.until(path)
    names = {each["slug"]: each["name"] for each in api.read(f"{path}/results")["players"]}
    assert (names[f"{slug}@two"], len(names)) == ("Twice seated (two)", 4)
    assert all("a trader" in each.system for each in model.requests)
    assert api.read("/matches", experiment=experiment["id"], agent=slug)["total"] == 1


def test_a_best_response_meets_a_persona_on_the_model_that_is_named(api, model):
    origin = {"probe": 10**9, "agent": "selfish@probed", "model": "probed"}
    slug = api.ok("POST", "/agents", json={"name": "Seated copy", "policy": "ALLC", "origin": origin})["slug"]
    for trial, played in (({}, "probed"), ({"llm": "one"}, "one"), ({"agent": "selfish@two"}, "two")):
        started = api.ok("POST", f"/agents/{slug}/best-response/play", json={"rounds": 1, **trial})
        assert api.until(f"/matches/{started['id']}")["agent_a"] == "best-response-to-selfish"
        assert model.requests[-1].model == played


def test_a_probe_asks_the_model_that_is_named(api, model):
    probe = api.ok("POST", "/probes", json={"agent": "selfish@one", "depth": 1})
    assert api.until(f"/probes/{probe['id']}")["status"] == "completed"
    assert {each.model for each in model.requests} == {"one"}


def test_a_definition_may_have_an_at_in_its_own_slug(api):
    definitions = {"ana@school.example": {"name": "Ana", "policy": "ALLD"}}
    experiment = api.experiment(agents=list(definitions), definitions=definitions, replicates=1, game=SHORT)
    (match,) = api.read("/matches", experiment=experiment["id"])["items"]
    assert fork(api, match["id"])["moves_a"] == "DD"


def test_a_simulated_persona_plays_its_rule(api, model):
    match = api.match("selfish@one", "tft", game=SHORT, simulate=True)
    assert (match["moves_a"], match["simulated"], model.requests) == ("DD", True, [])


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        ("tft@one", "'tft' is no persona"),
        ("human@one", "'human' is no persona"),
        ("selfish@", "names no model"),
        ("selfsh@one", "Did you mean 'selfish'"),
        ("selfish@olama/one", "not a known provider"),
    ],
)
def test_what_cannot_be_seated_on_a_model_is_refused(api, agent, words):
    for path, body in (
        ("/matches", {"agent_a": agent, "agent_b": "tft"}),
        ("/experiments", {"agents": [agent]}),
    ):
        answer = api.post(path, json=body)
        assert answer.status_code == 422 and words in answer.json()["detail"]


def test_vars_outlast_an_edit_and_an_export(api):
    values = {"Town": "Oslo", "age": 30, "none": None}
    for fields in ({}, {"policy": "TFT"}):
        slug = api.ok("POST", "/agents", json={"name": "With vars", "vars": values, **fields})["slug"]
        change = {"policy": "GRIM"} if fields else {"temperature": 1}
        assert api.ok("PATCH", f"/agents/{slug}", json=change)["vars"] == values
        (copy,) = api.ok("POST", "/agents/import", content=api.get(f"/agents/{slug}/yaml").content)["items"]
        assert (copy["vars"], copy.get("role")) == (values, None)


def test_a_template_that_cannot_be_rendered_is_refused_before_play(api, model):
    game = {"templates": {"round": "{{ histroy }}"}}
    match = api.post("/matches", json={"agent_a": "selfish", "agent_b": "tft", "game": game})
    design = api.post("/experiments", json={"agents": ["selfish"], "factors": {"wording": {"mine": game}}})
    for answer in (match, design):
        assert answer.status_code == 422 and "'history'" in answer.json()["detail"]
    assert not model.requests
