import json
import threading

import pytest

from tests.support.in_process import soon


def waiting(api, path, round_number):
    return api.until(path, lambda m: (m["status"], m["rounds_played"]) == ("waiting", round_number - 1))


def move(api, path, round_number, letter):
    return api.post(f"{path}/moves", json={"round": round_number, "move": letter})


@pytest.mark.parametrize("seat", ["a", "b"])
def test_a_person_plays_from_either_seat(api, seat):
    pair = ("human", "tft") if seat == "a" else ("tft", "human")
    path = f"/matches/{api.start_match(*pair, game={'rounds': 3}, seed=9)['id']}"
    letters = iter("DCC")
    with api.socket(f"{path}/stream") as socket:
        played = 0
        for message in map(json.loads, socket):
            played += message["type"] == "round"
            if message.get("status") == "waiting":
                assert api.read(path)["seed"] is None
                assert move(api, path, played + 1, next(letters)).status_code == 200
    match = api.read(path)
    assert (match["moves_a"], match["moves_b"]) == (("DCC", "CDC") if seat == "a" else ("CDC", "DCC"))
    assert (match["status"], match["seed"], match["open_round"]) == ("completed", 9, None)


def test_a_move_is_safe_to_repeat_and_cannot_be_taken_back(api):
    path = f"/matches/{api.start_match('human', 'allc', game={'rounds': 2})['id']}"
    assert [move(api, path, *given).status_code for given in ((1, "D"), (1, "D"), (1, "C"))] == [
        200,
        200,
        409,
    ]
    waiting(api, path, 2)
    assert [move(api, path, *given).status_code for given in ((1, "D"), (3, "C"), (2, "X"))] == [
        200,
        409,
        422,
    ]
    move(api, path, 2, "C")
    assert (api.until(path)["moves_a"], move(api, path, 2, "C").status_code) == ("DC", 200)


def test_a_failed_match_resumes_but_not_a_cancelled_one_whose_seed_is_out(api, model):
    model.script = lambda request: "Hmm."
    path = f"/matches/{api.start_match('human', 'selfish', game={'rounds': 2}, seed=4)['id']}"
    move(api, path, 1, "D")
    assert api.until(path).items() >= {"status": "failed", "seed": None}.items()
    assert "Resume" in move(api, path, 2, "C").json()["detail"]
    model.script = lambda request: "C"
    api.ok("POST", f"{path}/resume")
    assert waiting(api, path, 2)["moves_a"] == "D"
    assert api.ok("POST", f"{path}/cancel")["seed"] == 4
    for refused in (api.post(f"{path}/resume"), move(api, path, 2, "C")):
        assert (refused.status_code, "rematch" in refused.json()["detail"]) == (409, True)


def test_a_move_for_a_later_round_says_what_the_match_waits_for(api, model):
    answered = threading.Event()

    async def held(request):
        await soon(answered.is_set)
        return "C"

    model.script = held
    path = f"/matches/{api.start_match('human', 'selfish', game={'rounds': 2})['id']}"
    assert "Send the move" in move(api, path, 2, "C").json()["detail"]
    move(api, path, 1, "C")
    early = move(api, path, 2, "C").json()["detail"]
    answered.set()
    waiting(api, path, 2)
    assert "Your move is in" in early


def test_nothing_of_the_agents_move_can_be_seen_before_the_persons(api, model):
    model.script = lambda request: "D\nA secret plan."
    match_id = api.start_match("selfish", "human", game={"rounds": 2})["id"]
    path = f"/matches/{match_id}"
    waiting(api, path, 1)
    assert model.requests == []
    assert api.post(f"{path}/fork", json={"round": 1, "agent_b": "allc"}).status_code == 409
    assert api.read("/matches", limit=1)["items"][0].items() >= {"id": match_id, "seed": None}.items()
    move(api, path, 1, "C")
    waiting(api, path, 2)
    assert model.requests[0].history == []
    assert api.read(f"{path}/rounds")["items"][0]["a"]["reasoning"] == "A secret plan."
    assert api.read(f"{path}/calls")["total"] == len(model.requests) == 1


def test_with_chat_the_person_hears_the_message_and_sees_no_call(api, model):
    model.script = lambda request: "Let us both be kind." if len(model.requests) == 1 else "D"
    path = f"/matches/{api.start_match('selfish', 'human', game={'rounds': 1, 'chat': True})['id']}"
    assert waiting(api, path, 1)["open_round"]["message"] == "Let us both be kind."
    assert api.read(f"{path}/calls") == {"items": [], "total": 0}
    move(api, path, 1, "C")
    assert (api.until(path)["moves_a"], api.read(f"{path}/calls")["total"], len(model.requests)) == (
        "D",
        2,
        2,
    )


def test_only_one_seat_of_a_lone_match_takes_a_person(api):
    assert api.post("/matches", json={"agent_a": "human", "agent_b": "human"}).status_code == 422
    assert api.post("/experiments", json={"agents": ["human"]}).status_code == 422
    assert move(api, f"/matches/{api.match('tft', 'tft')['id']}", 1, "C").status_code == 409
