"""Policy tournaments beside Axelrod, at ten times the size, and reading while one runs."""

import os
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import (
    REPEATS,
    SETTLE_SECONDS,
    Figure,
    finish,
    memory_of,
    percentile,
    scratch,
    spread,
)
from tests.support.arena import Api

POLICIES = ["allc", "alld", "tft", "grim", "gtft", "wsls", *(f"random-{n}" for n in (0, 25, 50, 75, 100))]
DESIGN = {"agents": POLICIES, "game": {"rounds": 200, "noise": 0.05}}
ROUNDS_A_REPLICATE = 66 * 200
PEER_REPLICATES = int(os.environ.get("PEER_REPLICATES", 200))


def _ours(api: Api, replicates: int) -> tuple[float, str]:
    started = time.perf_counter()
    path = finish(api, **DESIGN, replicates=replicates)
    results = api.get(f"{path}/results")
    seconds = time.perf_counter() - started
    assert {group["matches"] for group in results.json()["groups"]} == {replicates}
    return seconds, path


def peer_rounds_a_second() -> float:
    command = [
        os.environ["PEER_PYTHON"],
        str(Path(__file__).with_name("axelrod_peer.py")),
        str(PEER_REPLICATES),
    ]
    return PEER_REPLICATES * ROUNDS_A_REPLICATE / float(subprocess.check_output(command, text=True))


def measure() -> Iterator[Figure]:
    peer = peer_rounds_a_second()
    with scratch() as processes:
        api = processes.serve()
        time.sleep(SETTLE_SECONDS)
        first, *later = (_ours(api, 1000)[0] for _ in range(1 + REPEATS))
        usual = statistics.median(later)
        ours = 1000 * ROUNDS_A_REPLICATE / usual
        yield Figure(
            "66,000 matches, request to results",
            f"{spread(later)}, {ours:,.0f} rounds/s, {ours / peer:.0f}× Axelrod's {peer:,.0f}",
            "100×",
            ours >= 100 * peer,
        )
        at_first = 1000 * ROUNDS_A_REPLICATE / first
        yield Figure(
            "66,000 matches, as a server's first experiment",
            f"{first:.2f} s, {at_first:,.0f} rounds/s, {at_first / peer:.0f}× Axelrod's",
            "150×",
            at_first >= 150 * peer,
        )
        with memory_of(api.process.pid) as megabytes:
            seconds, path = _ours(api, 10_000)
        yield Figure(
            "660,000 matches",
            f"{seconds:.1f} s, {seconds / usual:.1f}× the time, {max(megabytes):.0f} MB",
            "12×, 1,024 MB",
            seconds <= 12 * usual and max(megabytes) < 1024,
        )
        yield from _reading_beside_a_batch(api, path)


def _reading_beside_a_batch(api: Api, finished: str) -> Iterator[Figure]:
    stored = api.read("/matches")["total"]
    paths = [
        "/matches",
        "/matches?agent=tft",
        f"/matches?experiment={finished.rpartition('/')[2]}",
        "/matches?status=running",
        "/experiments",
        "/agents",
        f"{finished}/results",
    ]
    batch = f"/experiments/{api.start_experiment(**DESIGN, replicates=15_000)['id']}"
    times: defaultdict[str, list[float]] = defaultdict(list)
    while api.read(batch)["status"] == "running":
        for path in paths:
            started = time.perf_counter()
            api.get(path).raise_for_status()
            times[path].append(1000 * (time.perf_counter() - started))
    for path, taken in times.items():
        p95 = percentile(taken, 95)
        yield Figure(
            f"GET {path} beside a batch, {stored:,} stored",
            f"p95 {p95:.0f} ms of {len(taken)}",
            "200 ms",
            p95 < 200,
        )
