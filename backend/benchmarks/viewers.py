"""1,000 viewers over 50 live matches.

The clock starts when the model answers, before its reply and then the round are committed, so the figure is an
upper bound on the time from commit to viewer.
"""

import asyncio
import gc
import json
import time
from collections.abc import Iterator

import aiohttp

from benchmarks.measuring import Figure, percentile, provider, scratch
from tests.support.arena import Api

MATCHES, VIEWERS_EACH, ROUNDS, LATENCY = 50, 20, 60, 0.5


async def _watch(
    session: aiohttp.ClientSession, url: str, seen: list[tuple[float, float]], joined: list[float]
) -> bool:
    numbers = []
    async with session.ws_connect(url) as socket:
        joined.append(time.time())
        async for frame in socket:
            now, message = time.time(), json.loads(frame.data)
            if message["type"] == "round":
                numbers.append(message["number"])
                seen.append((float(message["a"]["reasoning"].split()[-1]), now))
    return numbers == list(range(1, ROUNDS + 1))


async def _audience(api: Api) -> tuple[list[bool], list[float]]:
    seen: list[tuple[float, float]] = []
    joined: list[float] = []
    viewers = []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        for _ in range(MATCHES):
            match = await asyncio.to_thread(api.start_match, "selfish", "tft", game={"rounds": ROUNDS})
            url = f"{api.url}/api/v1/matches/{match['id']}/stream"
            viewers += [asyncio.create_task(_watch(session, url, seen, joined)) for _ in range(VIEWERS_EACH)]
        whole = await asyncio.gather(*viewers)
    # Rounds played before everyone had joined are a backlog for some.
    return whole, [1000 * (arrived - answered) for answered, arrived in seen if answered > joined[-1]]


def measure() -> Iterator[Figure]:
    with provider(LATENCY) as env, scratch() as processes:
        api = processes.serve(**env, PD_ARENA_CONCURRENCY=str(MATCHES))
        api.match("selfish", "tft", game={"rounds": 1})
        gc.disable()  # this process's own pauses are not the server's delay
        whole, delays = asyncio.run(_audience(api))
        gc.enable()
    p99 = percentile(delays, 99)
    yield Figure(
        f"{len(whole):,} viewers",
        f"{whole.count(False)} lost a round; "
        f"reply to viewer p50 {percentile(delays, 50):.0f} ms, p99 {p99:.0f} ms of {len(delays):,}",
        "none lost, p99 100 ms",
        all(whole) and p99 < 100,
    )
