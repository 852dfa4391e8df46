"""Audits of the reader, through a real server."""

import json
import re

import pytest

from tests.support.audits import DESIGN, REPLIES, fill, rows_of, script
from tests.support.model_server import Say


@pytest.fixture
def path(api, model):
    model.script = script
    return f"/experiments/{api.experiment(**DESIGN)['id']}"


def test_nothing_that_a_labeller_gets_tells_how_a_reply_was_read(api, path):
    sample = api.ok("POST", f"{path}/audit", json={})
    assert sample["warnings"] == [
        f"The experiment has too few replies for 200, so the sample is all {REPLIES}."
    ]
    item, sheet = f"{path}/audit/items/{sample['items'][0]['code']}", api.get(f"{path}/audit/sheet").content
    assert set(api.read(item)) == {"code", "round", "cooperate", "defect", "reply", "label"}
    assert list(rows_of(sheet)[0]) == ["item", "audit", "round", "word_for_c", "word_for_d", "reply", "move"]
    assert {row["move"] for row in rows_of(sheet)} == {""}
    answers = [
        api.ok("PUT", item, json={"label": "N"}),
        api.ok("POST", f"{path}/audit/sheet", content=fill(sheet, plain="D")),
        api.read(f"{path}/audit"),
    ]
    assert not re.search("rule|strat|reading|error|call|match", json.dumps(answers))


def test_scoring_reaches_the_results_and_the_report_and_rewrites_no_move(api, path):
    def played():
        return [api.get(f"{path}/export", params={"table": table}).content for table in ("rounds", "calls")]

    before, unaudited = played(), api.read(f"{path}/results")
    api.ok("POST", f"{path}/audit", json={"sample": 6})
    sheet = api.get(f"{path}/audit/sheet").content
    api.ok("POST", f"{path}/audit/sheet", content=fill(sheet, worded="C", vague="D"))
    results = api.read(f"{path}/results")
    audit = results["audit"]
    assert [audit[kind]["rate"] for kind in ("wrong", "invented", "missed")] == pytest.approx(
        [1 / 6, 0, 1 / 6]
    )
    assert {(each["round"], each["error"]) for each in audit["disagreements"]} == {
        (2, "wrong"),
        (3, "missed"),
    }
    assert (played(), results | {"audit": None}) == (before, unaudited)
    methods = api.read(f"{path}/methods")["text"]
    assert "weighted by stratum, was 33.3% (95% interval" in methods
    report = api.get(f"{path}/report").text
    assert "weighted by stratum, was 33.3%" in report
    assert "says what it plays" in report
    assert f"Match {audit['disagreements'][0]['match']}, round" in report

    assert (
        api.ok("POST", f"{path}/audit/sheet", content=fill(sheet, vague=""))["changed"]
        == audit["wrong"]["count"]
    )
    assert api.read(f"{path}/results")["audit"]["revised"] == audit["wrong"]["count"]
    api.ok("DELETE", f"{path}/audit")
    assert api.read(f"{path}/results") == unaudited


def test_a_refused_sheet_stores_nothing(api, path):
    api.ok("POST", f"{path}/audit", json={"seed": 1})
    earlier = fill(api.get(f"{path}/audit/sheet").content)
    assert "drawn with seed 1" in api.post(f"{path}/audit", json={"seed": 2}).json()["detail"]
    api.ok("DELETE", f"{path}/audit")
    api.ok("POST", f"{path}/audit", json={"seed": 2})
    sheet = api.get(f"{path}/audit/sheet").content
    for data, message in ((earlier, "(seed 1)"), (fill(sheet, vague="x"), "has 'x'"), (sheet, "no labels")):
        assert message in api.post(f"{path}/audit/sheet", content=data).json()["detail"]
    assert {each["label"] for each in api.read(f"{path}/audit")["items"]} == {None}


def test_drawing_again_keeps_every_label_and_can_cover_an_extension(api, path):
    api.ok("POST", f"{path}/audit", json={"sample": 6})
    api.ok("POST", f"{path}/audit/sheet", content=fill(api.get(f"{path}/audit/sheet").content))
    labelled = api.read(f"{path}/audit")["items"]
    api.ok("POST", f"{path}/extend", json={"replicates": 1})
    api.until(path)
    again = api.ok("POST", f"{path}/audit", json={"sample": 4})
    assert again["items"] == labelled
    assert "covers 12 of the experiment's 18 replies" in again["warnings"][0]
    assert "from the first 12 replies (of 18)" in api.read(f"{path}/methods")["text"]
    assert api.ok("POST", f"{path}/audit", json={"sample": 12})["items"][:6] == labelled
    audit = api.read(f"{path}/results")["audit"]
    assert (audit["population"], audit["later"], audit["unchecked"]) == (18, 0, 6)
    assert audit["error"]["ci_high"] > 6 / 18


def test_only_replies_that_were_read_for_a_move_are_drawn(api, model):
    def talkative(request):
        wants_a_tool = request.body.get("tools") and request.body["messages"][-1]["role"] == "user"
        return Say("Let me look.", tools=[("look", {})]) if wants_a_tool else "J"

    model.script = talkative
    game = {"rounds": 1, "chat": True, "tools": True, "framing": "neutral"}
    played = api.experiment(**DESIGN | {"game": game, "replicates": 1})
    path = f"/experiments/{played['id']}/audit"
    api.ok("POST", path, json={})
    rows = rows_of(api.get(f"{path}/sheet").content)
    assert played["usage"]["calls"] == 3
    assert [(row["reply"], row["word_for_c"], row["word_for_d"]) for row in rows] == [("J", "J", "F")]
    simulated = api.experiment(agents=["tft"], replicates=1)
    assert (
        "No model has answered" in api.post(f"/experiments/{simulated['id']}/audit", json={}).json()["detail"]
    )
