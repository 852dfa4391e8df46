"""1,000 viewers over 50 live model matches.

A trigger in the scratch database stamps each round as it is written, just before its commit.
"""

import asyncio
import gc
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing

import aiohttp

from benchmarks.measuring import SETTLE_SECONDS, Figure, percentile, provider, scratch
from tests.support.arena import Api

MATCHES, VIEWERS_EACH, ROUNDS, LATENCY = 50, 20, 60, 0.5

_STAMPS = """
CREATE TABLE stamp (match_id, round, time);
CREATE TRIGGER stamping AFTER INSERT ON turn BEGIN
    INSERT INTO stamp VALUES (new.match_id, new.round, (julianday('now') - 2440587.5) * 86400);
END;
"""

Viewing = tuple[
    int, float, list[tuple[int, float]]
]  # the match, when it was joined, and when each round came


async def _watch(session: aiohttp.ClientSession, api: Api, match_id: int) -> Viewing:
    async with session.ws_connect(f"{api.url}/api/v1/matches/{match_id}/stream") as socket:
        joined = time.time()
        messages = [(time.time(), json.loads(frame.data)) async for frame in socket]
    return match_id, joined, [(each["number"], at) for at, each in messages if each["type"] == "round"]


async def _audience(api: Api) -> list[Viewing]:
    viewers = []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        for _ in range(MATCHES):
            match = await asyncio.to_thread(api.start_match, "selfish", "tft", game={"rounds": ROUNDS})
            viewers += [asyncio.create_task(_watch(session, api, match["id"])) for _ in range(VIEWERS_EACH)]
        return await asyncio.gather(*viewers)


def measure() -> Iterator[Figure]:
    with provider(LATENCY) as env, scratch() as processes:
        api = processes.serve(**env, PD_ARENA_CONCURRENCY=str(MATCHES))
        api.match("selfish", "tft", game={"rounds": 1})
        time.sleep(SETTLE_SECONDS)
        with closing(sqlite3.connect(processes.folder / "pd-arena.db")) as database:
            database.executescript(_STAMPS)
            gc.disable()  # this process's own pauses are not the server's delay
            viewings = asyncio.run(_audience(api))
            gc.enable()
            written = {
                (match_id, number): at for match_id, number, at in database.execute("SELECT * FROM stamp")
            }
    all_in = max(joined for _, joined, _ in viewings)  # earlier rounds are a backlog for some
    delays = [
        1000 * (at - written[match_id, number])
        for match_id, _, rounds in viewings
        for number, at in rounds
        if written[match_id, number] > all_in
    ]
    lost = sum([number for number, _ in rounds] != list(range(1, ROUNDS + 1)) for *_, rounds in viewings)
    p50, p99 = percentile(delays, 50), percentile(delays, 99)
    yield Figure(
        f"{len(viewings):,} viewers",
        f"{lost} lost a round; commit to viewer p50 {p50:.0f} ms, p99 {p99:.0f} ms of {len(delays):,}",
        "none lost, p99 100 ms",
        not lost and p99 < 100,
    )
