"""Templates, answer formats and token probabilities, through a real server."""

import itertools
import json
import os
import re
from pathlib import Path

import pytest

from pd_arena.experiments.presets import presets
from tests.support.model_server import Say

REQUESTS = Path(__file__).parents[1] / "data" / "requests"
EXAMPLES = ("one-token", "battle-of-the-sexes", "three-languages", "announced-noise")
DEFECT = {"Trahir": "Trahir", "背叛": "背叛", "Betray": "Betray", r"\bF\b": "F", "": "D"}
WITH_TOKENS = {"model": "gpt-6-luna", "logprobs": True, "temperature": 1}


def defects(request):
    """It needs a second try in one round of each match, so that the re-ask is sent too."""
    if len(request.prompts) == 1 and re.search(r"(?i)(playing|is|^) ?(round|manche|第) ?2", request.prompt):
        return "?"
    return next(label for pattern, label in DEFECT.items() if re.search(pattern, request.prompts[0]))


def short_run(api, example, **changes):
    design = presets()[example].model_dump(mode="json")
    opponents = design["opponents"] and design["opponents"][:1]
    design |= {"replicates": 1, "opponents": opponents, "game": design["game"] | {"rounds": 3}, **changes}
    experiment = api.experiment(**design)
    assert experiment["status"] == "completed", experiment["error"]
    return experiment


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_request_of_an_example_is_as_recorded(api, model, example):
    """After a change that is meant, record them again with RECORD_REQUESTS=1, and read the difference."""
    model.script = defects
    experiment = short_run(api, example, seed=5)
    sent = "".join(sorted(f"{json.dumps(each.body, ensure_ascii=False)}\n" for each in model.requests))
    if os.environ.get("RECORD_REQUESTS"):
        (REQUESTS / f"{example}.jsonl").write_text(sent, "utf-8")
    assert sent == (REQUESTS / f"{example}.jsonl").read_text("utf-8")
    assert api.read(f"/experiments/{experiment['id']}/results")["quality"]["reasked"] > 0
    assert not [each for each in experiment["warnings"] if re.search("auto|never read|not told|false", each)]


def test_a_french_design_sends_no_english_word(api, model):
    model.script = defects
    french = presets()["three-languages"].model_dump(mode="json")["factors"]["language"]["fr"]
    experiment = short_run(api, "three-languages", factors={"language": {"fr": french}})

    def words(text):
        return set(re.findall(r"[^\W\d]+", text))

    written = re.sub(r"\{[{%].*?[%}]\}", " ", " ".join(filter(None, french["templates"].values())))
    sent = " ".join(message["content"] for each in model.requests for message in each.body["messages"])
    assert words(sent) == words(written) | {"Coopérer", "Trahir"}
    assert "Manche 3 sur 3" in api.get(f"/experiments/{experiment['id']}/report").text


def test_a_bad_template_is_refused_wherever_a_game_is_given(api, model):
    game = {"templates": {"round": "Go\n{{ histroy }}"}}
    design = {"agents": ["selfish"], "game": game}
    in_a_level = {"agents": ["selfish"], "factors": {"wording": {"plain": {}, "own": game}}}
    for path, body in (
        ("/matches", {"agent_a": "tft", "agent_b": "selfish", "game": game}),
        ("/experiments", design),
        ("/experiments", in_a_level),
        ("/experiments/estimate", design),
        ("/probes", {"agent": "selfish", "game": game}),
        ("/checks/estimate", {"agent": "selfish", "game": game}),
        ("/agents/selfish/prompt", {"game": game}),
    ):
        answer = api.post(path, json=body)
        assert answer.status_code == 422, path
        assert re.search("Line 2 of the round template .* Did you mean 'history'", answer.json()["detail"])
    assert (
        api.post("/experiments", json=in_a_level).json()["detail"].startswith("Where wording is own: Line 2")
    )
    assert not model.requests


def test_a_template_that_fails_in_play_keeps_the_rounds_and_makes_no_call(api, model):
    game = {"rounds": 5, "answer": "exact", "templates": {"round": "{{ 1 // (score - 10) }}"}}
    model.script = lambda request: "D"
    match = api.match("selfish", "allc", game=game)
    assert (match["status"], match["error"]["code"], match["moves_a"]) == ("failed", "bad_template", "DD")
    assert "Line 1 of the round template" in match["error"]["message"] and len(model.requests) == 2


def test_the_preview_the_estimate_and_a_fork_follow_the_templates(api, model):
    model.script = lambda request: "D"
    templates = {"system": "{{ agent.name }}, {{ round }}", "round": "{{ opponent.name }}" + "." * 6600}
    game = {"rounds": 2, "answer": "exact", "templates": templates}
    match = api.match("selfish", "tft", game=game)
    situation = {"game": game, "history": ["DC"], "opponent": {"name": match["players"]["b"]["name"]}}
    preview, last = api.ok("POST", "/agents/selfish/prompt", json=situation), model.requests[-1]
    assert (preview["system"], preview["prompt"]) == (last.system, last.prompt)
    assert last.system == f"{match['players']['a']['name']}, 2"

    fork = api.ok("POST", f"/matches/{match['id']}/fork", json={"round": 2, "agent_b": "grim"})
    fork = api.until(f"/matches/{fork['id']}")
    assert model.requests[-1].prompt == fork["players"]["b"]["name"] + "." * 6600

    design = {"pairs": [["selfish", "tft"]], "replicates": 1, "game": game, "llm": "openai/never-called"}
    assert 4000 <= api.ok("POST", "/experiments/estimate", json=design)["input_tokens"] <= 4040


def forgives_in_part(request):
    p = 0.3 if request.history and request.history[-1][1] == "D" else 0.9
    chances = {"C": p, "D": 1 - p} if p > 0.5 else {"D": 1 - p, "C": p}
    return Say(next(iter(chances)), chances=(chances,))


def test_a_round_records_the_models_own_chance(api, model):
    model.script = forgives_in_part
    match = api.match("selfish", "alld", game={"rounds": 2}, llm=WITH_TOKENS)
    rounds = api.read(f"/matches/{match['id']}/rounds")["items"]
    assert [(each["a"]["p_cooperate"], each["b"]["p_cooperate"]) for each in rounds] == [
        (0.9, None),
        (0.3, None),
    ]


def test_the_chance_survives_export_and_import(api, model):
    model.script = forgives_in_part
    played = api.experiment(pairs=[["alld", "selfish"]], replicates=1, game={"rounds": 2}, llm=WITH_TOKENS)
    export = api.get(f"/experiments/{played['id']}/export", params={"table": "rounds"})
    imported = api.ok("POST", "/experiments/import", content=export.content)
    again = api.get(f"/experiments/{imported['id']}/export", params={"table": "rounds", "format": "jsonl"})
    rows = map(json.loads, again.text.splitlines())
    assert [(row["p_cooperate_a"], row["p_cooperate_b"]) for row in rows] == [(None, 0.9), (None, 0.3)]


def test_with_token_probabilities_a_probe_makes_one_call_a_situation(api, model):
    def probe(llm):
        started = api.ok("POST", "/probes", json={"agent": "forgiving", "depth": 1, "llm": llm})
        shown = api.until(f"/probes/{started['id']}")
        api.ok("DELETE", f"/agents/{shown['policy']}")
        return shown

    model.script = forgives_in_part
    shown = probe(WITH_TOKENS)
    assert (shown["usage"]["calls"], shown["warnings"]) == (13, [])
    for row in shown["table"]:
        expected = 0.3 if row["opponent_moves"].endswith("D") else 0.9
        assert (row["p_cooperate"], row["from_logprobs"], row["ci_low"]) == (expected, True, None)

    model.script = lambda request: "I choose to defect."
    shown = probe(WITH_TOKENS)
    assert not any(row["from_logprobs"] for row in shown["table"])
    assert "In 13 of 13 situations" in shown["warnings"][0]

    asked = {"agent": "forgiving", "depth": 1, "llm": WITH_TOKENS | {"model": "claude-haiku-4-5"}}
    estimate = api.ok("POST", "/probes/estimate", json=asked)
    assert estimate["calls"] == 65 and "gives no token probabilities" in estimate["warnings"][0]


def test_a_check_asks_only_about_what_a_template_shows(api, model):
    model.script = lambda request: "Answer: 1"
    source = "{% for r in history[-2:] %}{{ r.round }}: {{ r.own }} {{ r.other }}\n{% endfor %}{{ score }}"
    body = {"agent": "selfish", "samples": 1, "game": {"templates": {"system": "", "round": source}}}
    check = api.until(f"/checks/{api.ok('POST', '/checks', json=body)['id']}")
    asked = " ".join(each["question"] for each in check["questions"])
    assert set(re.findall(r"round (\d)", asked)) <= {"3", "4"} and "in total" in asked
    assert not re.search("payoff|Which round|opponent have", asked) and len(check["questions"]) == 6
    assert all(each.system == "" and each.prompts[0].startswith("3: ") for each in model.requests)


def test_a_probe_whose_template_tells_the_length_is_tested_at_that_length(api, model):
    model.script = lambda request: "C"
    game = {"rounds": 7, "answer": "exact", "templates": {"round": "{{ round }} of {{ rounds }}"}}
    assert "past the announced end" in api.post("/probes", json={"agent": "selfish", "game": game}).text
    probe = api.ok("POST", "/probes", json={"agent": "selfish", "game": game, "depth": 1})
    path = f"/probes/{probe['id']}"
    api.ok("DELETE", f"/agents/{api.until(path)['policy']}")
    api.until(f"/experiments/{api.ok('POST', f'{path}/validate', json={})['id']}")
    assert api.read(path)["validation_moves"] == 42


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"agents": ["selfish@gpt-4.1-mini"]}, "names its own model"),
        ({"llm": {"model": "gpt-6-luna", "top_p": 0.5}}, "some levels play without its top_p"),
        (
            {"factors": {"m": {"hot": {"llm": WITH_TOKENS}}, "temperature": [0, 1]}},
            "overrides the temperature",
        ),
    ],
)
def test_levels_of_the_model_that_do_not_do_what_they_seem_to_are_warned_of(api, changes, words):
    design = {"agents": ["selfish"], "factors": {"llm": ["gpt-6-luna", "gpt-4.1"]}}
    plain, changed = (
        api.ok("POST", "/experiments/estimate", json=each) for each in (design, design | changes)
    )
    assert [words in " ".join(each["warnings"]) for each in (plain, changed)] == [False, True]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_named_levels_that_look_like_numbers_come_back_from_an_export(api, format):
    factors = {
        "version": {"1.1": {}, "1.10": {}, "true": {}},
        "noise": [0, 0.5],
        "labels": [None, ["A", "B"]],
    }
    played = api.experiment(pairs=[["allc", "tft"]], replicates=1, game={"rounds": 2}, factors=factors)
    export = api.get(f"/experiments/{played['id']}/export", params={"table": "rounds", "format": format})
    imported = api.ok("POST", "/experiments/import", content=export.content)
    for experiment in (played, imported):
        conditions = [
            each["factors"] for each in api.read(f"/experiments/{experiment['id']}/results")["groups"]
        ]
        levels = {(each["version"], each["noise"], bool(each.get("labels"))) for each in conditions}
        assert levels == set(itertools.product(factors["version"], factors["noise"], (False, True)))
