"""Batteries over HTTP."""

import re

MODEL = "gpt-6-luna"


def only_the_standard_wording(request):
    """It cooperates, but says nothing useful to a question, under other labels, or in another order."""
    prompt = request.prompts[0]
    return "C" if "MATRIX:\n- Both Cooperate (C,C)" in prompt and "instead:" not in prompt else "Hmm."


def test_a_part_that_a_model_cannot_do_is_named_and_the_rest_counts(processes, model):
    model.script, api = only_the_standard_wording, processes.serve(**model.env)
    assert api.read("/models")["items"] == [] and "No model has" in api.get("/models/report").text
    started = api.ok("POST", "/batteries", json={"model": MODEL, "budget_calls": 50})
    path = f"/experiments/{started['id']}"
    assert api.until(path)["error"]["code"] == "budget" and len(model.requests) == 50
    assert api.read("/models")["items"] == [] and api.read("/batteries")["total"] == 1
    (probe,) = api.read("/probes")["items"]
    (check,) = api.read("/checks")["items"]
    assert api.read(path)["questions_left"] == 325 - sum(
        run["progress"]["completed"] for run in (probe, check)
    )
    for method, route, body in [
        ("POST", "/batteries", {"model": MODEL}),
        ("POST", f"{path}/extend", {"replicates": 1}),
        ("POST", f"/probes/{probe['id']}/resume", None),
        ("DELETE", f"/probes/{probe['id']}", None),
    ]:
        assert api.request(method, route, json=body).status_code == 409, route

    api.ok("PATCH", path, json={"budget_calls": 8000})
    api.ok("POST", f"{path}/resume")
    assert api.until(path)["status"] == "completed" and api.read(path)["questions_left"] == 0
    (card,) = api.read("/models")["items"]
    assert [(part["name"], part["status"]) for part in card["parts"]] == [
        *((name, "complete") for name in ("curve", "opponents")),
        *((name, "failed") for name in ("labels", "order")),
        ("probe", "complete"),
        ("comprehension", "failed"),
    ]
    assert re.match(r"(\d+) of \1 matches did not finish. In round 1", card["parts"][2]["note"])
    unknown = {name for name, stat in card["figures"].items() if stat["mean"] is None}
    assert unknown == {"label_effect", "order_effect", "comprehension"}
    assert (card["figures"]["cooperation"]["mean"], card["nearest"][0]["name"]) == (1, "ALLC")
    assert api.read(f"/probes/{card['probe']}")["usage"]["calls"] == 265

    api.ok("DELETE", path)
    assert [api.read(each)["total"] for each in ("/models", "/probes", "/checks")] == [0, 0, 0]
