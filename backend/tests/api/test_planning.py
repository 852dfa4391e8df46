import re
from pathlib import Path

import pytest
import yaml

from tests.support.model_server import Say

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.yaml"))
DESIGN = {"agents": ["selfish"], "opponents": ["tft"], "replicates": 2, "game": {"rounds": 5}}


def estimate(api, **design):
    return api.ok("POST", "/experiments/estimate", json=DESIGN | design)


@pytest.mark.parametrize("llm", ["gpt-4o-2024-08-06", "claude-3-haiku-20240307"])
def test_an_estimate_plays_nothing_and_learns_from_recorded_calls(api, model, llm):
    before = api.read("/experiments")["total"]
    assumed = estimate(api, llm=llm)
    assert (assumed["calls"], assumed["models"][0]["basis"], assumed["problem"]) == (10, "assumed", None)
    assert (model.requests, api.read("/experiments")["total"]) == ([], before)
    model.script, model.latency = lambda request: Say(usage=(2 * len(request.prompt), 7)), 0.02
    api.match("selfish", "tft", llm=llm, game={"rounds": 4})
    recorded = estimate(api, llm=llm, game={"rounds": 20})
    assert recorded["models"][0]["basis"] == "recorded"
    assert recorded["models"][0]["seconds_per_call"] >= 0.02
    model.latency = 0
    usage = api.experiment(**DESIGN | {"llm": llm, "game": {"rounds": 20}})["usage"]
    for name in ("calls", "input_tokens", "output_tokens", "cost_usd"):
        assert recorded[name] == pytest.approx(usage[name], rel=0.01)


@pytest.mark.parametrize(
    ("design", "told"),
    [
        ({"llm": "gemini/gemini-2.5-flash"}, "GEMINI_API_KEY"),
        ({"llm": "unheard-of", "budget_usd": 1}, "PRICES"),
    ],
)
def test_an_estimate_says_what_would_refuse_the_run(api, design, told):
    expected = estimate(api, **design)
    assert expected["calls"] == 10 and told in expected["problem"]
    assert api.post("/experiments", json=DESIGN | design).json()["detail"] == expected["problem"]


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.stem)
def test_every_example_is_a_preset_that_runs_on_rules_and_on_a_model(api, model, file):
    preset = next(each for each in api.read("/presets")["items"] if each["slug"] == file.stem)
    assert preset["runnable"] == "design" and preset["description"]
    simulated = api.experiment(**preset["simulated_design"] | {"replicates": 2})
    assert simulated["simulated"] and simulated["progress"]["completed"] == simulated["progress"]["total"]
    assert model.requests == []

    model.script = lambda request: (re.findall(r"\bJ\b|Betray|Trahir|背叛", request.prompt) or ["C"])[0]
    document = yaml.safe_load(file.read_text("utf-8"))
    short = document | {"replicates": 1, "game": document["game"] | {"rounds": 1}}
    calls = api.ok("POST", "/experiments/estimate", json=short)["calls"]
    real = api.experiment(**short)
    assert (real["progress"]["completed"], real["usage"]["calls"]) == (real["progress"]["total"], calls)
    api.delete("/agents/strategy-free")  # it joined the shared server's roster


def test_the_recorded_match_is_labelled_and_loaded_once(api, model):
    api.ok("DELETE", f"/matches/{api.ok('POST', '/matches/recorded')['id']}")  # whoever asked for it before
    first, again = api.post("/matches/recorded"), api.post("/matches/recorded")
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    match = first.json()
    assert "recording" in match["origin"] and "SmolLM2-360M-Instruct" in match["origin"]
    assert (match["status"], match["simulated"], model.requests) == ("completed", False, [])
    calls = api.read(f"/matches/{match['id']}/calls")["items"]
    rounds = api.read(f"/matches/{match['id']}/rounds")["items"]
    assert "".join(call["reading"]["value"] for call in calls) == match["moves_a"]
    assert len(rounds) == match["usage"]["calls"] == 8 and all(each["a"]["reasoning"] for each in rounds)
    api.ok("DELETE", f"/matches/{match['id']}")


def test_a_checks_re_asks_are_not_expected_of_matches(api, model):
    model.script = lambda request: "Hard to say."
    design = {"agents": ["selfish"], "opponents": ["tft"], "llm": "vague"}
    check = api.ok("POST", "/checks", json={"agent": "selfish", "llm": "vague", "samples": 1})
    api.until(f"/checks/{check['id']}")
    assert "asked again" not in str(api.ok("POST", "/experiments/estimate", json=design)["warnings"])
    failed = api.match("selfish", "tft", llm="vague")
    assert 'The last was "Hard to say." Resume' in failed["error"]["message"]
    assert "67% of the recorded" in str(api.ok("POST", "/experiments/estimate", json=design)["warnings"])


def test_agents_beside_pairs_are_said_to_be_idle(api):
    estimate = api.ok("POST", "/experiments/estimate", json={"agents": ["tft"], "pairs": [["tft", "alld"]]})
    assert estimate["warnings"] == ["'agents' changes nothing beside 'pairs': only the listed pairs play."]
