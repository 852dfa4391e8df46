import random
from collections import Counter

import pytest

from pd_arena.game.policies import POLICIES
from tests.support.model_server import refusing
from tests.support.secret_players import SECRETS, careful_reader, playing


@pytest.fixture
def persona(api):
    """An agent with no past matches. What it leaves in the roster is removed."""
    before = {each["slug"] for each in api.read("/agents", limit=1000)["items"]}
    fields = {"kind": "llm", "role": "a player", "goal": "Earn points", "backstory": "You are new."}
    name = f"Subject {api.read('/probes')['total']} {api.read('/matches')['total']}"
    yield api.ok("POST", "/agents", json={"name": name, **fields})["slug"]
    for slug in {each["slug"] for each in api.read("/agents", limit=1000)["items"]} - before:
        api.ok("DELETE", f"/agents/{slug}")


def probe(api, agent, **body):
    return api.until(f"/probes/{api.ok('POST', '/probes', json={'agent': agent, **body})['id']}")


def validated(api, shown):
    experiment = api.ok("POST", f"/probes/{shown['id']}/validate", json={"seed": 1, "rounds": 14})
    assert api.until(f"/experiments/{experiment['id']}")["status"] == "completed"
    return api.read(f"/probes/{shown['id']}")


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_rule_is_recovered_with_fidelity_1(api, model, persona, secret):
    model.script = SECRETS[secret]
    shown = probe(api, persona)
    assert (shown["status"], len(shown["table"]), shown["usage"]["calls"]) == ("completed", 53, 53)
    assert shown["nearest"][0] == {"name": secret, "agreement": 1}
    assert (shown["fidelity"], shown["baseline"], shown["explained"]) == (None, None, None)

    copy = api.read(f"/agents/{shown['policy']}")
    assert copy["origin"] == {"probe": shown["id"], "agent": persona, "model": "gpt-6-luna"}
    assert len(copy["states"]) == len(POLICIES[secret].states)

    shown = validated(api, shown)
    assert (shown["fidelity"], shown["explained"], shown["validation_moves"]) == (1, True, 84)
    assert shown["baseline"] < 1 and shown["validation_experiment"]
    assert ("A grudge" in shown["verdict"]) == (secret == "GRIM")


def test_a_probed_agent_keeps_its_payoffs_when_it_meets_the_best_response(api, model, persona):
    model.script = lambda request: "D"
    game = {"payoffs": {"punishment": 2}, "payoffs_b": {"punishment": 1.5}}
    copy = probe(api, persona, depth=1, game=game)["policy"]
    started = api.ok("POST", f"/agents/{copy}/best-response/play", json={"rounds": 2})
    match = api.until(f"/matches/{started['id']}")
    assert (match["agent_b"], match["score_a"], match["score_b"]) == (persona, 3, 4)
    assert [match["factors"][f"predicted_score_{seat}"] for seat in "ab"] == [3, 4]


def test_a_model_that_forgives_by_chance_is_explained(api, model, persona):
    asked = Counter()

    def defects(own, other):
        asked[own, other] += 1
        return other.endswith("D") and random.Random(f"{own}{other}{asked[own, other]}").random() < 2 / 3

    model.script = playing(defects)
    shown = validated(api, probe(api, persona, depth=1, samples=5))
    assert (shown["nearest"][0]["name"], shown["grade"], shown["fidelity"] < 1) == ("GTFT", "explained", True)


def test_a_rule_just_beyond_the_depth_stays_unexplained_after_easy_matches(api, model, persona):
    model.script = playing(lambda own, other: other.endswith("DDD"))
    path = f"/probes/{probe(api, persona)['id']}"
    opponents = ["random-75", "random-50", "random-25", "random-0", "random-100"]
    api.experiment(agents=[persona], opponents=opponents, replicates=2, seed=2, game={"rounds": 25})
    shown = api.read(path)
    assert (shown["fidelity"] >= 0.95, shown["explained"], shown["grade"]) == (True, False, "close")
    assert "does not explain" in shown["verdict"]


def test_a_rule_beyond_the_depth_is_reported_as_unexplained(api, model, persona):
    model.script = playing(lambda own, other: other[-4:-3] == "D")
    shown = validated(api, probe(api, persona))
    assert shown["explained"] is False and shown["fidelity"] < 0.9
    assert "A memory of 2 rounds does not explain this model" in shown["verdict"]


def test_fidelity_counts_the_same_settings_however_they_are_spelt(api, model, persona):
    shown, game = probe(api, persona, depth=1), {"rounds": 1}
    api.match(persona, "alld", game=game, llm="OpenAI/gpt-6-luna")
    api.match(persona, "alld", game=game, llm={"model": "gpt-6-luna", "reasoning_effort": "none"})
    api.match(persona, "alld", game={**game, "labels": ["C", "D"]})
    api.match(persona, "alld", game={**game, "labels": ["C", "X"]})
    assert {request.prompt for request in model.requests[-4:-1]} == {model.requests[0].prompt}
    assert api.read(f"/probes/{shown['id']}")["validation_matches"] == 3


def test_the_best_response_meets_the_agent_as_it_was_probed(api, model, persona):
    llm = {"model": "probed", "temperature": 0.5}
    shown = probe(api, persona, depth=1, samples=1, llm=llm, game={"rounds": 1})
    for method, changes in (("PATCH", {"backstory": "You were edited."}), ("DELETE", None)):
        api.ok(method, f"/agents/{persona}", json=changes)
        started = api.ok("POST", f"/agents/{shown['policy']}/best-response/play")
        assert api.until(f"/matches/{started['id']}")["players"]["b"] == shown["player"]


def test_fidelity_counts_only_real_matches_with_the_same_prompts_and_model(api, model, persona):
    model.script = SECRETS["TFT"]
    shown, game = probe(api, persona, depth=1), {"rounds": 3}
    api.match(persona, "alld", game={**game, "framing": "business"})
    api.match(persona, "alld", game=game, llm="gpt-4.1-mini")
    api.match(persona, "alld", game=game, llm={"model": "gpt-6-luna", "temperature": 1})
    assert api.read(f"/probes/{shown['id']}")["fidelity"] is None
    api.match("random-50", persona, game={**game, "noise": 0.5}, seed=3)
    api.match(persona, persona, game=game)
    api.ok("PATCH", f"/agents/{persona}", json={"goal": "Be another"})
    api.match(persona, "alld", game=game)
    shown = api.read(f"/probes/{shown['id']}")
    assert (shown["fidelity"], shown["validation_matches"], shown["validation_moves"]) == (1, 2, 9)


def test_a_probe_is_estimated_listed_logged_and_deleted(api, model, persona):
    model.script = refusing("temperature", then="D\nAlways.")
    body = {"depth": 1, "llm": {"model": "sampling-model", "temperature": 0.7}}
    estimate = api.ok("POST", "/probes/estimate", json={"agent": persona, "budget_usd": 1, **body})
    assert (estimate["calls"], estimate["cost_usd"], model.requests) == (65, None, [])
    assert "PD_ARENA_PRICES" in estimate["problem"]

    shown = probe(api, persona, **body)
    path, row = f"/probes/{shown['id']}", shown["table"][-1]
    assert (row["past"], row["recent"], row["opponent_moves"]) == ("hostile", ["DD"], "DDDDDD")
    assert (row["p_cooperate"], row["n"], row["reasoning"]) == (0, 5, "Always.")
    assert row["ci_high"] == pytest.approx(0.434, abs=0.001)
    assert "refused the parameter 'temperature'" in shown["warnings"][0]
    (call,) = api.read(f"{path}/calls", round=row["questions"][2])["items"]
    assert "You are playing round 7 " in call["request"]["messages"][1]["content"]
    assert [each["policy"] for each in api.read("/probes", agent=persona)["items"]] == [shown["policy"]]

    api.ok("DELETE", f"/agents/{shown['policy']}")
    assert api.read(path)["policy"] is None
    assert api.ok("POST", f"{path}/distil")["policy"] == shown["policy"]
    assert api.post(f"{path}/resume").status_code == 409
    assert api.get(f"/checks/{shown['id']}").status_code == 404
    api.ok("DELETE", path)
    assert api.get(path).status_code == 404
    assert api.match(shown["policy"], "tft", game={"rounds": 3})["moves_a"] == "DDD"


def test_a_budget_pauses_a_probe_until_it_is_raised(api, model, persona):
    shown = probe(api, persona, depth=1, budget_calls=6)
    path = f"/probes/{shown['id']}"
    assert (shown["status"], shown["error"]["code"], shown["policy"]) == ("paused", "budget", None)
    assert len(model.requests) == 6 and api.post(f"{path}/validate").status_code == 409
    api.ok("PATCH", path, json={"budget_calls": None})
    api.ok("POST", f"{path}/resume")
    assert (api.until(path)["status"], len(model.requests)) == ("completed", 13)


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("/probes", {"agent": "tft"}, "is a policy"),
        ("/probes", {"agent": "selfsh"}, "Did you mean 'selfish'"),
        ("/probes", {"agent": "selfish", "depth": 4}, "'depth'"),
        ("/probes", {"agent": "selfish", "llm": "gemini/x"}, "GEMINI_API_KEY"),
        ("/probes", {"agent": "selfish", "game": {"chat": True}}, "Turn 'chat' off"),
        ("/probes", {"agent": "selfish", "game": {"announce_horizon": True, "rounds": 7}}, "round 8"),
        ("/checks", {"agent": "selfish", "game": {"prompt": "Go."}}, "shows nothing to ask about"),
        ("/checks/estimate", {"agent": "selfish", "llm": "nobody/x"}, "not a known provider"),
    ],
)
def test_a_bad_request_names_its_cause(api, path, body, words):
    response = api.post(path, json=body)
    assert response.status_code == 422 and words in response.json()["detail"]


def test_a_check_reports_accuracy_by_group(api, model):
    def poor_at_sums(request):
        if "in total" not in request.prompts[0]:
            return careful_reader(request)
        return "Answer: -1" if "do you have" in request.prompts[0] else "Hard to say."

    model.script = poor_at_sums
    assert api.ok("POST", "/checks/estimate", json={"agent": "selfish"})["calls"] == 36
    shown = api.until(f"/checks/{api.ok('POST', '/checks', json={'agent': 'selfish'})['id']}")
    groups = {each["group"]: (each["correct"], each["n"], each["unreadable"]) for each in shown["groups"]}
    assert groups == {"rules": (12, 12, 0), "time": (12, 12, 0), "state": (6, 12, 3), "all": (30, 36, 3)}
    assert (shown["status"], shown["usage"]["calls"]) == ("completed", 42)
    last = shown["questions"][-1]
    assert (last["answer"], last["correct"], last["reply"]) == (None, False, "Hard to say.")


def test_the_treatment_guide_holds_a_template_that_gives_the_standard_prompt(api):
    guide = api.read("/treatments")
    games = (guide["defaults"], {"prompt": guide["template"]})
    first, second = (api.ok("POST", "/agents/selfish/prompt", json={"game": game}) for game in games)
    assert all(first[name] == second[name] for name in ("system", "prompt", "chat_prompt", "warnings"))
