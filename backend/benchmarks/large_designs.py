"""A design of 20,000 cells beside other requests, and the strategies of one of 2,000."""

import itertools
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.measuring import SETTLE_SECONDS, Figure, finish, memory_of, repeated, scratch, timed
from tests.support.arena import Api

AGENTS = ["tft", "grim", "gtft", "wsls"]
OPPONENTS = [f"random-{n}" for n in (0, 25, 50, 75, 100)]
PLAYERS = len(AGENTS) + len(OPPONENTS)


def design_of(levels: int) -> dict[str, Any]:
    noise = [level / (2 * levels) for level in range(levels)]
    return {"agents": AGENTS, "opponents": OPPONENTS, "factors": {"noise": noise}, "replicates": 2, "seed": 1}


@contextmanager
def _beside_others(api: Api, other: str, work: str, figures: list[Figure]) -> Iterator[None]:
    """Adds the longest waits of another client, which reads the experiment `other` and changes its budget."""
    budgets = itertools.count(1)
    with (
        Api(api.url) as client,
        repeated(lambda: timed(lambda: client.read(other)), 0.05) as reads,
        repeated(
            lambda: timed(lambda: client.ok("PATCH", other, json={"budget_calls": next(budgets)})), 0.05
        ) as writes,
    ):
        yield
    waits = f"a read {max(reads):.2f} s, a write {max(writes):.2f} s"
    figures.append(Figure(f"20,000 cells: longest wait during {work}", waits, "1 s", max(reads + writes) < 1))


def _megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def _large_design(api: Api) -> list[Figure]:
    figures: list[Figure] = []
    other, pid = finish(api, agents=["tft"], replicates=1), api.process.pid
    with memory_of(pid) as family, repeated(lambda: _megabytes(pid), 0.2) as server:
        with _beside_others(api, other, "creation", figures):
            path = f"/experiments/{api.start_experiment(**design_of(1000))['id']}"
        api.stream(f"{path}/stream")
        with _beside_others(api, other, "/results", figures):
            started = time.perf_counter()
            answer = api.get(f"{path}/results").raise_for_status()
            seconds = time.perf_counter() - started
        with _beside_others(api, other, "/report", figures):
            api.get(f"{path}/report").raise_for_status()
    assert answer.content.count(b'"matches":2,"distinct_trajectories"') == 40_000
    memory = f"{max(server):.0f} MB, and {max(family):.0f} MB with its children"
    return [
        *figures,
        Figure(
            "20,000 cells: /results",
            f"{seconds:.1f} s for {len(answer.content) / 1e6:.0f} MB",
            "15 s",
            seconds <= 15,
        ),
        Figure(
            "20,000 cells: the server's peak memory",
            memory,
            "500 MB, 1,024 MB",
            max(server) <= 500 and max(family) <= 1024,
        ),
    ]


def _strategies(api: Api) -> Figure:
    path = finish(api, **design_of(100))
    started = time.perf_counter()
    fits = api.read(f"{path}/strategies")["fits"]
    seconds = time.perf_counter() - started
    assert len(fits) == 100 * PLAYERS
    return Figure("2,000 cells: /strategies", f"{seconds:.1f} s", "5 s", seconds <= 5)


def measure() -> Iterator[Figure]:
    with scratch() as processes:
        api = processes.serve()
        api.timeout = 300
        time.sleep(SETTLE_SECONDS)
        yield from _large_design(api)
        yield _strategies(api)
