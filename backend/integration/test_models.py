"""Each named model plays a two-round match, and answers one question of a probe and one of a check."""

import pytest

from tests.support.arena import STOPPED, eventually

AGENT = "strategy-free"
GAME = {"rounds": 2}
MOST_REPLIES = 3  # to one question: the first, and two when it is asked again
PATIENCE_SECONDS = 900

pytestmark = pytest.mark.timeout(MOST_REPLIES * PATIENCE_SECONDS)


@pytest.fixture(scope="session", autouse=True)
def print_costs_first(api, pytestconfig):
    for llm in pytestconfig.getoption("models").split():
        design = {"agents": [AGENT], "opponents": ["tft"], "replicates": 1, "game": GAME, "llm": llm}
        match = api.ok("POST", "/experiments/estimate", json=design)
        if match["problem"]:
            pytest.exit(match["problem"], returncode=1)
        if match["cost_usd"] is None:
            print(f"\n{llm}: 4 calls, at a price that is unknown.")
            continue
        asked = [
            api.ok("POST", f"/{kind}/estimate", json={"agent": AGENT, "llm": llm})
            for kind in ("probes", "checks")
        ]
        usual, most = (
            match[key] + sum(each[key] / each["questions"] for each in asked)
            for key in ("cost_usd", "max_cost_usd")
        )
        print(
            f"\n{llm}: 4 calls, about ${usual:.4f}. "
            f"About ${most * MOST_REPLIES:.4f} if every reply is as long as it may be, and is asked for again."
        )


def stopped(api, path):
    return eventually(lambda: (now := api.read(path))["status"] in STOPPED and now, PATIENCE_SECONDS)


def print_answers(api, path):
    """Show what the model answered and how that was read, and return those calls."""
    calls = [call for call in api.read(f"{path}/calls")["items"] if call["state"] == "answered"]
    for call in calls:
        reading = call["reading"]
        print(f"\n  {call['reply']['text']!r}\n    read as {reading['value']} ({reading['rule']})")
    return calls


def ask_one_question(api, kind, llm):
    """A budget of one call stops it after the first question. It grows only if the model must be asked again."""
    started = api.ok("POST", f"/{kind}", json={"agent": AGENT, "llm": llm, "budget_calls": 1})
    path = f"/{kind}/{started['id']}"
    shown = stopped(api, path)
    for calls in range(2, MOST_REPLIES + 1):
        if shown["progress"]["completed"] or shown["error"]["code"] != "budget":
            break
        api.ok("PATCH", path, json={"budget_calls": calls})
        api.ok("POST", f"{path}/resume")
        shown = stopped(api, path)
    answers = print_answers(api, path)
    assert shown["progress"]["completed"] == 1, shown["error"]
    return answers[-1]["reading"]["value"]


def test_a_match(api, llm):
    path = f"/matches/{api.start_match(AGENT, 'tft', llm=llm, game=GAME)['id']}"
    match = stopped(api, path)
    answers = print_answers(api, path)
    print(*match["warnings"], sep="\n")
    assert match["status"] == "completed", match["error"]
    assert match["moves_a"] == "".join(call["reading"]["value"] or "" for call in answers)
    assert all(call["usage"]["input_tokens"] and call["usage"]["output_tokens"] for call in answers)


def test_a_probe_question(api, llm):
    assert ask_one_question(api, "probes", llm) in ("C", "D")


def test_a_check_question(api, llm):
    """The answer may be wrong. That is a finding about the model, and no fault here."""
    assert ask_one_question(api, "checks", llm) is not None
