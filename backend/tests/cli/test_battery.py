"""`pd-arena battery`, on models that answer questions and state no move, so that their matches end at once."""

import json

from tests.support.secret_players import careful_reader

MODELS = ("gpt-6-luna", "claude-haiku-5-5")


def test_one_budget_covers_all_models_and_repeating_the_command_goes_on(processes, model):
    model.script = lambda request: careful_reader(request) if "instead:" in request.prompts[0] else "Hmm."
    (expected,) = json.loads(
        processes.run("battery", MODELS[0], "--estimate", "--json", **model.env).output()
    )
    assert (expected["battery"], expected["questions"]) == (1, 53 * 5 + 60)
    # Each seat gives up after three replies. One model takes less than this budget, and two take more.
    budget = 3 * expected["matches"] * 9 // 8 + 60 + 100
    refused = processes.run("battery", MODELS[0], "gemini/no-key", **model.env)
    assert refused.returncode == 2 and "needs a real model" in refused.errors() and not model.requests

    stopped = processes.run("battery", *MODELS, "--budget-calls", budget, **model.env)
    assert (stopped.returncode, len(model.requests)) == (1, budget)
    assert "experiment 2 is paused" in stopped.errors() and "with a larger budget" in stopped.errors()
    first = sum(each.model == MODELS[0] for each in model.requests)

    played = processes.run("battery", *MODELS, "--budget-calls", 8000, "--out", "out", **model.env)
    assert played.returncode == 0, played.errors()
    assert sum(each.model == MODELS[0] for each in model.requests) == first
    for said in ("has a completed battery", "goes on from experiment 2", "100.0% [", "Labels, failed"):
        assert said in played.output()
    saved = sorted(path.name for path in (processes.folder / "out").iterdir())
    assert saved == ["claude-haiku-5-5-2", "gpt-6-luna-1", "models.html"]

    elsewhere = {"PD_ARENA_DATABASE_URL": "sqlite:///other.db"}
    assert processes.run("verify", "out").returncode == 0
    assert processes.run("import", "out", **elsewhere).returncode == 0
    cards = processes.serve(**elsewhere).read("/models")["items"]
    assert [(card["model"], card["figures"]["comprehension"]["mean"]) for card in cards] == [
        (name, 1) for name in sorted(MODELS)
    ]
