"""200 model matches of 20 rounds, beside a bare loop over the same SDK that stores nothing."""

import asyncio
import statistics
import time
from collections.abc import Iterator

from openai import AsyncOpenAI, DefaultAioHttpClient

from benchmarks.measuring import REPEATS, SETTLE_SECONDS, Figure, finish, provider, scratch, spread
from tests.support.arena import Api

MATCHES, ROUNDS, LATENCY = 200, 20, 0.5


async def _bare(env: dict[str, str], system: str, prompt: str) -> float:
    async def match() -> None:
        for _ in range(ROUNDS):
            await client.chat.completions.create(
                model="gpt-6-luna",
                messages=[{"role": "system", "content": system}, {"role": "user", "content": prompt}],
                max_completion_tokens=512,
            )

    address = {"base_url": env["OPENAI_BASE_URL"], "api_key": env["OPENAI_API_KEY"]}
    async with AsyncOpenAI(**address, max_retries=0, http_client=DefaultAioHttpClient()) as client:
        started = time.perf_counter()
        await asyncio.gather(*(match() for _ in range(MATCHES)))
        return time.perf_counter() - started


def play_matches(api: Api, matches: int, rounds: int) -> float:
    """The seconds that an experiment of a model against a policy takes."""
    started = time.perf_counter()
    path = finish(api, agents=["selfish"], opponents=["tft"], replicates=matches, game={"rounds": rounds})
    seconds = time.perf_counter() - started
    assert api.read(path)["usage"]["calls"] == matches * rounds
    return seconds


def measure() -> Iterator[Figure]:
    with provider(LATENCY) as env, scratch() as processes:
        api = processes.serve(**env, PD_ARENA_CONCURRENCY=str(MATCHES))
        api.match("selfish", "tft", game={"rounds": 1})  # the SDK is imported, as it is for the bare loop
        time.sleep(SETTLE_SECONDS)
        prompts = api.ok(
            "POST", "/agents/selfish/prompt", json={"moves": "C" * 10, "opponent_moves": "C" * 10}
        )
        pairs = [
            (
                asyncio.run(_bare(env, prompts["system"], prompts["prompt"])),
                play_matches(api, MATCHES, ROUNDS),
            )
            for _ in range(REPEATS)
        ]
    bare, ours = zip(*pairs, strict=True)
    ratio = statistics.median(ours) / statistics.median(bare)
    yield Figure(
        "4,000 model calls",
        f"{spread(ours)}, {ratio:.2f}× a bare loop's {spread(bare)}",
        "1.15×",
        ratio <= 1.15,
    )
