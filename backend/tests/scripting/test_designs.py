"""Named levels and `slug@model`, from Python."""

from pathlib import Path

import pytest

import pd_arena as pa
from pd_arena.scripting.agents import split_word


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("selfish@hub/a@b:c", ("selfish", "hub/a@b:c")),
        ("Tit for Tat @ llama3.2", ("Tit for Tat", "llama3.2")),
        ("me@uni/ana.yaml@ollama/llama3.2", ("me@uni/ana.yaml", "ollama/llama3.2")),
        ("class/*.yaml@m", ("class/*.yaml", "m")),
        ("mine.py:patient@m", ("mine.py:patient", "m")),
        ("ana@uni.edu.yaml", ("ana@uni.edu.yaml", None)),
        ("ana@uni/mine.py:patient", ("ana@uni/mine.py:patient", None)),
    ],
)
def test_a_path_and_a_models_name_may_both_hold_an_at(word, parts):
    assert split_word(word) == parts


@pytest.mark.filterwarnings("ignore:.*own text is sent")
def test_named_levels_are_one_label_from_the_design_to_an_import(model):
    model.script = lambda request: "D" if request.prompt == "Harsh" else "C"
    Path("plain.yaml").write_text("vars: {}")
    levels = {1: {"templates": {"round": "Mild"}}, "no": {"templates": {"round": "Harsh"}, "temperature": 1}}
    design = {
        "pairs": [["plain.yaml@one", "strategy-free@two"]],
        "replicates": 2,
        "factors": {"tone": levels},
    }
    design["game"] = {"rounds": 1, "answer": "exact", "templates": {"system": "", "reask": "Again"}}
    expected, run = pa.estimate(design), pa.run(design)
    assert expected.calls == len(model.requests) == 8
    assert {(each.model, each.prompt, each.body["temperature"]) for each in model.requests} == {
        (name, *asked) for name in ("one", "two") for asked in (("Mild", 0), ("Harsh", 1))
    }
    assert run.compare("1", "no", factor="tone", agent="plain@one")["mean"][0] == 1

    folder = run.extend(factors={"tone": {"1.0": {}}}).save("out")
    assert pa.estimate(folder / "design.yaml").calls == 12
    for each in (run, pa.import_games(folder)):
        assert set(each.standings["factor.tone"]) == set(each.rounds["factor.tone"]) == {"1", "no", "1.0"}
        assert set(each.standings.agent) == {"plain@one", "strategy-free@two"}
    assert pa.play("strategy-free@two", "tft", game={"rounds": 1}).agent_a == "strategy-free@two"


def test_a_persistent_identity_in_a_level_keeps_replicates_in_order(model):
    model.latency = 0.02
    factors = {"past": {"known": {"identity": "persistent"}}}
    with pytest.warns(UserWarning, match="not independent"):
        pa.run(pairs=[["selfish", "tft"]], replicates=3, game={"rounds": 1}, factors=factors)
    assert (model.peak_in_flight, len({each.prompt for each in model.requests})) == (1, 3)
