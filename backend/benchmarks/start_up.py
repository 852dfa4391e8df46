"""How long the command takes to answer, and the server to become healthy on a new database."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.measuring import Figure, scratch, spread


def _help() -> float:
    with scratch() as processes:
        started = time.perf_counter()
        assert processes.start("--help").wait() == 0
        return time.perf_counter() - started


def _serve() -> float:
    with scratch() as processes:
        started = time.perf_counter()
        processes.serve().read("/health")
        return time.perf_counter() - started


def measure() -> Iterator[Figure]:
    for work, run, target in (("pd-arena --help", _help, 0.5), ("pd-arena serve until healthy", _serve, 3)):
        seconds = [run() for _ in range(5)]
        yield Figure(work, spread(seconds), f"{target} s", statistics.median(seconds) < target)
