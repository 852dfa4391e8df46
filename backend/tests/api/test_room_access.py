"""What a seat's key allows, what a spectator sees of a room, and `serve --share`."""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

import ifaddr
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from pd_arena.cli.sharing import local_addresses
from tests.support.arena import Api, Processes
from tests.support.classes import Class


@pytest.fixture(scope="module")
def owner(tmp_path_factory, fork_server):
    """A shared server that lets spectators in, signed in by the link that it printed."""
    with Processes(tmp_path_factory.mktemp("shared"), fork_server) as processes:
        process = processes.start(
            "serve", "--share", "--host", "127.0.0.1", "--port", 0, PD_ARENA_SPECTATORS="true"
        )
        token = processes.printed(process, r"http://127.0.0.1:\d+/sign-in\S*#token=(\S+)")[1]
        api = processes.client(process, headers={"Authorization": f"Bearer {token}"})
        api.folder = processes.folder
        yield api


@pytest.fixture
def anyone(owner):
    with Api(owner.url) as api:
        yield api


def test_a_seat_key_is_refused_on_every_other_route_and_is_stored_hashed(owner, anyone):
    room, other = Class(owner, "AB"), Class(owner, "C")
    room.act("next")
    phone, reached = room.phones[0], set()
    for route, methods in owner.get(f"{owner.url}/openapi.json").json()["paths"].items():
        path = re.sub("{[^}]+}", "1", route.replace("{code}", room.made["code"]))
        for method in methods.keys() - ({"delete"} if route.endswith("/seat") else set()):
            if anyone.request(method, owner.url + path, headers=phone.bearer).status_code != 401:
                reached.add(route.removeprefix("/api/v1"))
    assert reached == {f"/rooms/{{code}}/{each}" for each in ("join", "seat", "moves")}
    assert anyone.get(f"{owner.url}/metrics", headers=phone.bearer).status_code == 401
    with pytest.raises(InvalidStatus):
        anyone.socket(f"/experiments/{other.experiment}/stream", additional_headers=phone.bearer)
    move = {"stage": 1, "round": 1, "move": "C"}
    for headers in ({}, other.phones[0].bearer, owner.headers):
        assert anyone.get(f"{room.path}/seat", headers=headers).status_code == 401
        assert anyone.post(f"{room.path}/moves", json=move, headers=headers).status_code == 401
    for greeting, code in ((json.dumps({"key": other.phones[0].key}), 4401), ("hello", 4422)):
        with anyone.socket(f"{room.path}/stream") as socket, pytest.raises(ConnectionClosed) as closed:
            socket.send(greeting)
            socket.recv()
        assert closed.value.rcvd.code == code
    with closing(sqlite3.connect(owner.folder / "pd-arena.db")) as database:
        assert phone.key not in "".join(database.iterdump())


def test_a_spectator_sees_nothing_of_a_room_until_the_reveal(owner, anyone):
    room = Class(owner, "AB", rounds=1, schedule=["wsls"])
    room.act("next")
    room.play(phones=room.phones[:1])
    match, run = room.matches()[0]["match"], f"/experiments/{room.experiment}"
    paths = [f"/matches/{match}", f"/matches/0{match}.0/rounds", f"{run}/export", f"{run}/results"]

    def seen():
        lists = [
            anyone.read("/matches", **only)["total"]
            for only in ({"agent": "wsls"}, {"experiment": room.experiment})
        ]
        return (
            [anyone.get(path).status_code for path in paths],
            lists,
            anyone.read("/agents/wsls/record")["total_matches"],
        )

    assert seen() == ([401] * 4, [0, 0], 0)
    with pytest.raises(InvalidStatus):
        anyone.socket(f"/matches/{match}/stream")
    room.act("reveal")
    assert seen() == ([200] * 4, [2, 2], 1)
    assert [anyone.get(path).status_code for path in ("/rooms", room.path, f"{room.path}/qr.svg")] == [
        401
    ] * 3
    assert room.made["code"] not in anyone.get("/experiments").text


def test_guessing_codes_is_slowed_and_the_class_at_that_address_still_joins(owner, anyone):
    room = Class(owner)

    def join(code, nickname="X"):
        return anyone.post(f"/rooms/{code}/join", json={"nickname": nickname}).status_code

    with ThreadPoolExecutor(90) as pool:
        guesses = [pool.submit(join, f"WRONG{n}") for n in range(150)]
        assert 429 in (each.result() for each in as_completed(guesses))
        assert {join(room.made["code"], f"Student {n}") for n in range(30)} == {201}


def test_the_address_for_a_class_is_a_real_networks():
    def adapter(name, *addresses):
        return ifaddr.Adapter(name, name, [ifaddr.IP(each, 24, name) for each in addresses])

    adapters = [adapter("lo", "127.0.0.1"), adapter("docker0", "172.17.0.1"), adapter("eth0", "169.254.3.4")]
    adapters.append(adapter("wlan0", ("fe80::1", 0, 3), "192.0.2.7"))
    assert local_addresses(adapters) == ["192.0.2.7", "172.17.0.1"]
