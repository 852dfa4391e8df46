"""A class plays in a room: its stages, its untidiness, and what is left afterwards."""

import asyncio
import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from tests.support.arena import eventually
from tests.support.classes import Class, Phone
from tests.support.model_server import bad_key


def moves_of(row):
    return row["moves_a"] or "", row["moves_b"] or ""


def run_down(processes, timer):
    """Let 600 seconds pass on one of the open rounds' timers."""
    with closing(sqlite3.connect(processes.folder / "pd-arena.db")) as database, database:
        database.execute(f"UPDATE room_match SET {timer} = {timer} - 600")


def test_stages_are_played_and_the_room_is_then_an_experiment(api):
    room = Class(api, ["Nice", "=1+1", "Copy", "Mean"], rounds=4, schedule=["peer", "peer", "grim"])
    assert (room.made["status"], room.made["stage"]) == ("lobby", 0)
    assert room.made["join_url"] == f"{api.url}/join/{room.made['code']}"
    assert room.phones[0].seat()["status"] == "lobby"
    rules = {"Mean": lambda other: "D", "Copy": lambda other: other[-1:] or "C"}
    for stage in (1, 2, 3):
        assert room.act("next")["stage"] == stage
        room.play(lambda phone, seat: rules.get(phone.nickname, lambda other: "C")(seat["other"]))
        assert room.shown()["status"] == "between"
    assert api.post(f"{room.path}/next").status_code == 409
    last = room.phones[3].seat()
    assert [last[name] for name in ("own", "other", "score", "other_score", "agent")] == [
        "DDDD",
        "CDDD",
        8,
        3,
        "GRIM",
    ]
    assert (last["standing"]["rank"], last["standing"]["nearest"]) == (1, ["ALLD"])

    closed, rows = room.act("close"), room.matches()
    assert room.phones[0].seat()["status"] == closed["status"] == "closed"
    peers = [frozenset((row["subject"], row["subject_b"])) for row in rows if row["agent_b"] == "human"]
    assert len(peers) == len(set(peers)) == 4
    assert [(row["factor.stage"], row["agent_a"], row["status"]) for row in rows] == [
        (stage, "human", "completed") for stage in (1, 1, 2, 2, 3, 3, 3, 3)
    ]
    for student in closed["students"]:
        seats = [
            (row, seat)
            for row in rows
            for seat in "ab"
            if row[{"a": "subject", "b": "subject_b"}[seat]] == student["nickname"]
        ]
        assert student["standing"]["score"] == sum(row[f"score_{seat}"] for row, seat in seats)
    assert [(each["cooperation"], each["n"]) for each in closed["stages"][2]["by_round"]] == [(0.75, 4)] * 4
    path = f"/experiments/{room.experiment}"
    assert "'=1+1" in api.get(f"{path}/export", params={"table": "matches"}).text
    assert {name: api.read(path)[name] for name in ("status", "imported", "room")} == {
        "status": "completed", "imported": False, "room": True
    }  # fmt: skip
    groups = api.read(f"{path}/results")["groups"]
    (against_grim,) = (each for each in groups if (each["agent"], each["opponent"]) == ("human", "grim"))
    assert against_grim["metrics"]["cooperation"]["mean"] == 0.75
    assert {each["units"] for each in api.read(f"{path}/strategies", agent="human")["fits"]} == {4}
    changed = api.read(f"{path}/compare", factor="stage", a=3, b=1)["overall"]
    assert (changed["first_mean"], changed["second_mean"]) == (0.75, closed["stages"][0]["cooperation"])
    assert "People" in api.get(f"{path}/report").text
    assert "A class played 3 stages" in api.read(f"{path}/methods")["text"]
    api.ok("DELETE", path)
    assert (api.get(room.path).status_code, room.phones[0].send("GET", "seat").status_code) == (404, 401)


def test_the_odd_seat_weighs_as_one_student_and_the_machine_has_its_own_row(api):
    room = Class(api, "ABCDE", rounds=1, schedule=["peer"])
    room.act("next")
    odd = next(row["subject"] for row in room.matches() if row["agent_b"] == "tft")
    room.play(lambda phone, seat: "D" if phone.nickname == odd else "C")
    results = api.read(f"/experiments/{room.experiment}/results")
    (people,) = (each for each in results["standings"] if each["agent"] == "human")
    (over_rounds,) = (each for each in results["timelines"] if each["agent"] == "human")
    assert people["metrics"]["cooperation"]["mean"] == over_rounds["mean"][0] == 0.8
    assert room.shown()["stages"][0]["cooperation"] == 0.8
    assert not any(each["opponent_only"] for each in results["players"])


def test_a_move_is_safe_to_repeat_and_the_partner_learns_nothing_of_it(api):
    room = Class(api, ["A", "B"], rounds=1, schedule=["peer", "peer"])
    a, b = room.phones
    assert a.send("POST", "moves", {"stage": 1, "round": 1, "move": "C"}).status_code == 409
    room.act("next")
    with api.socket(f"{room.path}/stream") as socket:
        socket.send(json.dumps({"key": b.key}))
        before = json.loads(socket.recv())
        assert before == {"type": "seat", **b.seat()}
        assert a.move("D")["moved"] and {"type": "seat", **b.seat()} == before
        assert [each["state"] for each in room.shown()["students"]] == ["moved", "thinking"]
        for number, move, status in [(1, "D", 200), (1, "C", 409), (2, "C", 409)]:
            assert a.send("POST", "moves", {"stage": 1, "round": number, "move": move}).status_code == status
        b.move("C")
        assert json.loads(socket.recv()).items() >= {"status": "between", "own": "C", "other": "D"}.items()
    for _ in range(2):
        assert api.ok("POST", f"{room.path}/next", params={"stage": 2})["stage"] == 2
    assert a.send("POST", "moves", {"stage": 1, "round": 1, "move": "D"}).json()["moved"] is False
    assert [moves_of(row) for row in room.matches()] in ([("D", "C"), ("", "")], [("C", "D"), ("", "")])
    room.act("close")


@pytest.mark.parametrize("how", ["leaves", "is removed", "times out"])
def test_when_someone_goes_the_partner_plays_the_rest_against_the_filler(api, processes, how):
    timer = 600 if how == "times out" else None
    api = processes.serve() if timer else api
    room = Class(
        api, ["Goes", "Stays"], rounds=3, filler="alld", seconds_per_round=timer, schedule=["peer"] * 2
    )
    goes, stays = room.phones
    room.act("next")
    late = Phone(room, "Late")
    assert late.seat()["status"] == "between"
    goes.move("C"), stays.move("C"), stays.move("D")
    if how == "leaves":
        assert goes.send("DELETE", "seat").status_code == 204
    elif how == "is removed":
        api.ok("DELETE", f"{room.path}/students/{room.shown()['students'][0]['id']}")
    else:
        run_down(processes, "due_at")
    assert stays.until(new_partner_from=2).items() >= {"round": 2, "own": "C", "moved": False}.items()
    stays.move("C")
    assert stays.until(round=3).items() >= {"own": "CC", "other": "CD", "score": 3, "agent": None}.items()
    if timer:
        assert goes.seat().items() >= {"status": "between", "cut_short": "timer", "own": "C"}.items()
    else:
        assert goes.send("GET", "seat").status_code == 401
    room.act("next")  # in the middle of a match
    assert late.seat()["status"] == "playing"
    cut, rest, *_ = room.matches()
    assert (moves_of(cut), cut["status"]) == (("C", "C"), "cancelled") and "ended here" in cut["error"]
    assert "alld" in (rest["agent_a"], rest["agent_b"]) and sorted(moves_of(rest)) == ["C", "D"]
    assert api.post(f"/matches/{cut['match']}/resume").status_code == 409
    room.act("close")


def test_a_hidden_machine_looks_like_a_person_until_the_reveal(api):
    room = Class(api, "ABCD", rounds=2, schedule=[{"mixed": "allc", "share": 0.5}])
    room.act("next")
    seats = [{**phone.seat(), "nickname": None} for phone in room.phones]
    assert all(seat == seats[0] for seat in seats)
    hidden = {row["subject"] for row in room.matches() if row["agent_b"] == "allc"}
    first = next(phone for phone in room.phones if phone.nickname in hidden)
    moved_at = time.monotonic()
    first.move("C")
    first.until(round=2)
    assert len(hidden) == 2 and time.monotonic() - moved_at > 0.9  # no classmate has answered yet
    room.play()
    for phone in room.phones:
        assert phone.send("PATCH", "seat", {"stage": 1, "guess": "machine"}).json()["partners"] == []
    assert first.send("PATCH", "seat", {"stage": 1, "guess": "person"}).json()["guess"] == "person"
    assert room.shown()["stages"][0].items() >= {"reveal": None, "guesses": 4}.items()

    reveal = room.act("reveal")["stages"][0]["reveal"]
    said = [
        [reveal[f"met_{kind}"][f"said_{each}"] for each in ("person", "machine")]
        for kind in ("person", "machine")
    ]
    assert said == [[0, 2], [1, 1]]
    assert first.seat()["partners"] == [{"stage": 1, "machine": True, "agent": "ALLC", "guess": "person"}]
    assert first.send("PATCH", "seat", {"stage": 1, "guess": "machine"}).status_code == 409


def test_a_model_plays_from_the_students_history_and_its_calls_are_kept(api, model):
    model.script = lambda request: f"{request.history[-1][1] if request.history else 'C'}\nAs they did."
    room = Class(api, "AB", rounds=3, schedule=["strategy-free"] * 2)
    room.act("next")
    room.play(lambda phone, seat: "DCD"[seat["round"] - 1])
    assert [moves_of(row) for row in room.matches()] == [("DCD", "CDC")] * 2
    assert room.shown()["usage"]["calls"] == len(model.requests) == 6
    assert (
        api.read(f"/matches/{room.matches()[0]['match']}/rounds")["items"][2]["b"]["reasoning"]
        == "As they did."
    )
    room.act("next")
    api.until(room.path, lambda shown: shown["usage"]["calls"] == 8)
    room.act("close")  # on a move that was paid for and never played
    saved = api.get(f"/experiments/{room.experiment}/saved-run").content
    verified = api.ok(
        "POST", "/saved-runs/verify", content=saved, headers={"Content-Type": "application/zip"}
    )
    assert verified["differences"] == [] and verified["checked"]["replies"] >= 6


@pytest.mark.parametrize("code", ["budget", "unreadable_reply", "bad_key"])
def test_a_model_that_stops_ends_only_its_own_matches(processes, model, code):
    model.script = lambda request: {"budget": "C", "unreadable_reply": "Hmm.", "bad_key": bad_key()}[code]
    schedule = [{"mixed": "strategy-free", "share": 0.5}]
    room = Class(
        processes.serve(**model.env),
        "ABCD",
        rounds=2,
        schedule=schedule,
        budget_calls=1 + 99 * (code != "budget"),
    )
    room.act("next")
    room.play()
    assert [phone.seat()["own"] for phone in room.phones] == ["CC"] * 4
    assert not any(phone.seat()["new_partner_from"] for phone in room.phones)
    assert sorted((row["agent_b"], row["status"]) for row in room.matches()) == [
        ("human", "completed"), *[("strategy-free", "failed")] * 2, *[("tft", "completed")] * 2
    ]  # fmt: skip
    (stopped,) = room.shown()["stopped"]
    assert (stopped["matches"], stopped["reason"]["code"]) == (2, code)


def test_a_silent_model_is_given_up_on_and_the_move_in_a_mixed_stage_stands(processes, model):
    released = threading.Event()

    async def silent(request):
        await asyncio.to_thread(released.wait, 60)
        return "D"

    model.script, schedule = silent, [{"mixed": "strategy-free"}]
    room = Class(processes.serve(**model.env), "A", rounds=1, schedule=schedule, seconds_per_round=600)
    room.act("next")
    eventually(lambda: model.requests)
    room.phones[0].move("D")
    run_down(processes, "agent_due_at")
    assert room.phones[0].until(status="between").items() >= {"own": "D", "other": "C"}.items()
    assert "did not answer in time" in room.shown()["stopped"][0]["reason"]["message"]
    released.set()
    room.api.until(room.path, lambda shown: shown["usage"]["calls"] == 1)  # the late reply is still recorded
    assert [moves_of(row) for row in room.matches()] == [("", ""), ("D", "C")]


def test_the_lecturer_locks_and_renames(api):
    room = Class(api, ["Ann", "Bo"], rounds=1)
    join = lambda nickname: api.post(f"{room.path.lower()}/join", json={"nickname": nickname}).status_code  # noqa: E731
    assert [join(each) for each in (" ANN ", "", "a\u202eb", "x" * 41)] == [409, 422, 422, 422]
    api.ok("PATCH", room.path, json={"locked": True})
    assert join("Cy") == 409
    room.act("next")
    room.play()
    ann = f"{room.path}/students/{room.shown()['students'][0]['id']}"
    assert api.patch(ann, json={"nickname": "bo"}).status_code == 409
    api.ok("PATCH", ann, json={"nickname": "<b>Anna</b>"})
    (row,) = room.matches()
    assert (
        {row["subject"], row["subject_b"]}
        == {room.phones[0].seat()["nickname"], "Bo"}
        == {"<b>Anna</b>", "Bo"}
    )
    assert api.get(f"{room.path}/qr.svg").text.startswith("<svg")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"schedule": ["pear"]}, "pear"),
        ({"schedule": ["human"]}, "name the stage 'peer'"),
        ({"schedule": []}, "schedule"),
        ({"game": {"chat": True}}, "no 'chat'"),
        ({"game": {"rounds": 201}}, "200 rounds"),
        ({"schedule": ["strategy-free"], "simulate": True}, "no rule to simulate"),
    ],
)
def test_a_room_that_cannot_be_played_is_refused(api, changes, words):
    refused = api.post("/rooms", json={"schedule": ["peer"], **changes})
    assert refused.status_code in (404, 422) and words in refused.json()["detail"]
