"""A class plays through a crash of its server."""

import os
import random
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from tests.support.arena import eventually
from tests.support.classes import Class

ROUNDS = 3


def choice(phone, stage, number):
    return random.Random(f"{phone.nickname} {stage} {number}").choice("CD")


def test_61_students_play_through_a_kill_with_every_move_stored_once(processes, database_url):
    env = {"PD_ARENA_DATABASE_URL": database_url}
    nicknames = [f"Student {n}" for n in range(61)]
    room = Class(processes.serve(**env), nicknames, rounds=ROUNDS, schedule=["peer"], seconds_per_round=600)
    room.act("next")
    sent, accepted = [], []

    def move_if_due(phone):
        """As a phone does when it cannot tell whether its move arrived."""
        try:
            seat = phone.seat()
            if seat["status"] == "playing" and not seat["moved"]:
                given = {"stage": 1, "round": seat["round"], "move": choice(phone, 1, seat["round"])}
                sent.append((phone, given))
                phone.send("POST", "moves", given).raise_for_status()
                accepted.append((phone, given))
                if len(accepted) >= 90:
                    os.kill(room.api.process.pid, signal.SIGKILL)
        except httpx.TransportError:
            pass

    with ThreadPoolExecutor(8) as pool:
        while room.api.process.poll() is None:
            list(pool.map(move_if_due, room.phones))
    room.api = processes.serve(**env)
    for phone, given in accepted:
        seat = phone.seat()
        assert (seat["own"] + (seat["move"] or ""))[given["round"] - 1] == given["move"]
    for phone, given in sent:
        assert phone.send("POST", "moves", given).status_code == 200
    room.play(lambda phone, seat: choice(phone, 1, seat["round"]))

    rows = room.matches()
    stored = [
        (row[name], row[f"moves_{seat}"])
        for row in rows
        for seat, name in zip("ab", ("subject", "subject_b"), strict=True)
        if row[name]
    ]
    assert sorted(stored) == sorted(
        (phone.nickname, "".join(choice(phone, 1, n) for n in range(1, ROUNDS + 1))) for phone in room.phones
    )
    assert [row["status"] for row in rows] == ["completed"] * 31


def test_a_timer_that_ran_out_while_the_server_was_down_ends_no_match(processes):
    room = Class(processes.serve(), "AB", rounds=1, seconds_per_round=600)
    room.act("next")
    room.phones[0].move("D")
    room.api.process.kill()
    room.api.process.wait()
    with closing(sqlite3.connect(processes.folder / "pd-arena.db")) as database, database:
        database.execute("UPDATE room_match SET opened_at = opened_at - 3600, due_at = due_at - 3600")
    room.api = processes.serve()
    eventually(lambda: room.phones[1].seat()["seconds_left"])
    assert room.phones[1].move("C").items() >= {"own": "C", "other": "D", "cut_short": None}.items()
