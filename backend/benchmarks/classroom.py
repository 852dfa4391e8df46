"""A class whose students all move within the same second, with the projector open; and one person against a policy."""

import asyncio
import gc
import json
import os
import random
import time
from collections.abc import Iterator

import aiohttp

from benchmarks.measuring import SETTLE_SECONDS, Figure, percentile, scratch
from tests.support.arena import Api

STUDENTS, ROUNDS = int(os.environ.get("STUDENTS", 500)), 10

Times = dict[tuple[str, int], float]  # by nickname and round


async def _projector(session: aiohttp.ClientSession, room: str) -> None:
    while True:
        await (await session.get(room)).read()
        await asyncio.sleep(1)


async def _class(room: str) -> tuple[Times, Times]:
    """When each move was sent, and when its round came back on that student's socket."""
    sent: Times = {}
    seen: Times = {}
    chance, together = random.Random(1), asyncio.Barrier(STUDENTS)

    async def student(nickname: str) -> None:
        key = (await (await session.post(f"{room}/join", json={"nickname": nickname})).json())["key"]
        bearer = {"Authorization": f"Bearer {key}"}
        async with session.ws_connect(f"{room}/stream") as socket:
            await socket.send_json({"key": key})
            await socket.receive_json()
            if await together.wait() == 0:
                await session.post(f"{room}/next")
            await socket.receive_json()
            for number in range(1, ROUNDS + 1):
                await together.wait()
                await asyncio.sleep(chance.random())
                sent[nickname, number] = time.monotonic()
                move = {"stage": 1, "round": number, "move": chance.choice("CD")}
                sending = asyncio.create_task(session.post(f"{room}/moves", json=move, headers=bearer))
                while len((await socket.receive_json())["own"]) < number:
                    pass
                seen[nickname, number] = time.monotonic()
                await (await sending).read()

    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0), raise_for_status=True
    ) as session:
        projector = asyncio.create_task(_projector(session, room))
        await asyncio.gather(*(student(f"Student {n}") for n in range(STUDENTS)))
        projector.cancel()
    return sent, seen


def _alone(api: Api) -> list[float]:
    match, delays = api.start_match("human", "tft", game={"rounds": 100}), []
    with api.socket(f"/matches/{match['id']}/stream") as socket:
        for number in range(1, 101):
            started = time.monotonic()
            api.ok("POST", f"/matches/{match['id']}/moves", json={"round": number, "move": "C"})
            while '"type":"round"' not in socket.recv():
                pass
            delays.append(1000 * (time.monotonic() - started))
    return delays


def measure() -> Iterator[Figure]:
    with scratch() as processes:
        api = processes.serve()
        time.sleep(SETTLE_SECONDS)
        room = api.ok("POST", "/rooms", json={"schedule": ["peer"], "game": {"rounds": ROUNDS}})
        gc.disable()  # this process's own pauses are not the server's delay
        sent, seen = asyncio.run(_class(f"{api.url}/api/v1/rooms/{room['code']}"))
        gc.enable()
        table = api.get(
            f"/experiments/{room['experiment']}/export", params={"table": "matches", "format": "jsonl"}
        )
        alone = _alone(api)
    pairs = [(row["subject"], row["subject_b"]) for row in map(json.loads, table.text.splitlines())]
    delays = [
        1000 * (max(seen[each, number] for each in pair) - max(sent[each, number] for each in pair))
        for pair in pairs
        for number in range(1, ROUNDS + 1)
    ]
    for work, times in (
        (f"{STUDENTS:,} students, from a pair's second move to both phones", delays),
        ("One person against a policy, from a move to its round", alone),
    ):
        p50, p99 = percentile(times, 50), percentile(times, 99)
        yield Figure(
            work, f"p50 {p50:.0f} ms, p99 {p99:.0f} ms of {len(times):,}", "p99 1,000 ms", p99 < 1000
        )
