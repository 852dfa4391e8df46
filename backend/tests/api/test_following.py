"""What a page needs in order to stay true: streams that stay, waits, refusals, and errors with a field."""

import asyncio
import json
import threading

import pytest

from tests.support.arena import eventually
from tests.support.model_server import bad_key, in_turn, status

ONE = {"agents": ["selfish"], "opponents": ["allc"], "replicates": 1, "game": {"rounds": 3}}


@pytest.fixture
def held(model):
    """The model fails once, and then does not answer until this is set."""
    release = threading.Event()

    async def script(request):
        if len(model.requests) == 1:
            return status(500, "Down.")
        await asyncio.to_thread(release.wait)
        return "C"

    model.script = script
    yield release
    release.set()


def until_status(socket, wanted):
    while (message := json.loads(socket.recv(90))).get("status") != wanted or message["type"] != "status":
        assert message["type"] != "end"
    return message


def test_a_stream_that_stays_sees_a_failed_match_resumed(api, model):
    model.script = in_turn("Hmm.", "Hmm.", "Hmm.", "C")
    match = api.match("selfish", "allc", game={"rounds": 2})
    with api.socket(f"/matches/{match['id']}/stream?stay=true") as socket:
        until_status(socket, "failed")
        api.ok("POST", f"/matches/{match['id']}/resume")
        rest = [json.loads(message) for message in socket]
    assert [each["number"] for each in rest if each["type"] == "round"] == [1, 2]
    assert (rest[-1]["type"], rest[-1]["status"]) == ("end", "completed")


def test_a_wait_shows_its_try_and_a_reply_after_a_cancel_reaches_the_stream(api, held):
    path = f"/experiments/{api.start_experiment(**ONE)['id']}"
    [pending] = api.until(
        f"{path}/pending-calls", lambda page: page["total"] and page["items"][0]["tries"] == 2
    )["items"]
    assert (pending["round"], pending["in_flight"], pending["error"]["code"]) == (1, True, "server_error")
    assert api.read(f"/matches/{pending['owner_id']}/pending-calls")["items"][0]["timeout_seconds"] == 120
    with api.socket(f"{path}/stream?stay=true") as socket:
        api.ok("POST", f"{path}/cancel")
        until_status(socket, "cancelled")
        held.set()
        assert json.loads(socket.recv(90))["usage"]["calls"] == 1
    assert api.read(f"{path}/pending-calls")["total"] == 0
    left = api.ok("POST", f"{path}/estimate", json={"replicates": 2})
    assert (left["matches"], left["unfinished_matches"]) == (3, 1)


def test_a_raised_budget_replaces_the_old_reason(api):
    run = api.experiment(**ONE, budget_calls=1)
    path = f"/experiments/{run['id']}"
    assert (run["error"]["field"], run["error"]["cause"]) == (
        "budget_calls",
        "The budget of 1 call is used up.",
    )
    assert api.ok("PATCH", path, json={"budget_calls": 1})["error"]["code"] == "budget"
    raised = api.ok("PATCH", path, json={"budget_calls": 9})
    assert (raised["status"], "has been raised" in raised["error"]["message"]) == ("paused", True)
    assert api.read("/matches", experiment=run["id"])["items"][0]["error"] == raised["error"]


def test_a_provider_that_refused_its_key_says_so_until_it_answers(api, model):
    def refusal():
        return next(each for each in api.read("/providers")["items"] if each["name"] == "openai")["refusal"]

    model.script = in_turn(bad_key(), "C")
    match = api.match("selfish", "allc", game={"rounds": 1})
    assert refusal()["code"] == "bad_key"
    api.ok("POST", f"/matches/{match['id']}/resume")
    api.until(f"/matches/{match['id']}")
    assert refusal() is None


def test_a_chat_is_logged_and_can_be_cancelled_without_losing_its_reply(api, model, held):
    path = f"/chats/{api.ok('POST', '/chats', json={'agent': 'selfish', 'message': 'Hello'})['id']}"
    eventually(lambda: len(model.requests) == 2)
    assert api.ok("POST", f"{path}/cancel")["status"] == "cancelled"
    held.set()
    chat = api.until(path, lambda shown: shown["answer"])
    assert (chat["answer"]["reply"], chat["messages"][0]["content"], chat["usage"]["calls"]) == (
        "C",
        "Hello",
        1,
    )
    assert [call["state"] for call in api.read(f"{path}/calls")["items"]] == ["failed", "answered"]


def test_a_chat_keeps_to_the_providers_limit_even_on_a_server_without_a_worker(processes, model):
    api, model.latency = processes.serve("--no-worker", **model.env, PD_ARENA_CONCURRENCY="1"), 0.1
    chats = [api.ok("POST", "/chats", json={"agent": "selfish", "message": "Hello"}) for _ in range(4)]
    assert [api.until(f"/chats/{chat['id']}")["status"] for chat in chats] == ["completed"] * 4
    assert model.peak_in_flight == 1
    model.script = in_turn(status(500, "Down."))
    assert api.post("/agents/selfish/chat", json={"message": "Hello"}).status_code == 424
    assert len(model.requests) == 4 + 3


def test_a_wrong_field_is_named_apart_from_what_is_wrong_with_it(api):
    problem = api.post("/matches", json={"agent_a": "tft", "agent_b": "tft", "game": {"rounds": 0}}).json()
    assert (problem["field"], problem["cause"]) == ("game.rounds", "It should be greater than or equal to 1.")
    assert problem["detail"].startswith("'game.rounds' should")


@pytest.mark.parametrize(
    ("path", "ignored"),
    [
        ("/matches?agnet=tft&limit=1&x%0D%0Ay=1", "agnet, x%0D%0Ay"),
        ("/agents/tft/yaml?slug=1", "slug"),
        ("/agents/tft/best-response?rounds=3", None),
        ("/matches?agent=tft&status=failed&offset=0", None),
    ],
)
def test_an_unknown_query_parameter_is_accepted_and_named(api, path, ignored):
    response = api.get(path)
    assert (response.status_code, response.headers.get("Ignored-Parameters")) == (200, ignored)
