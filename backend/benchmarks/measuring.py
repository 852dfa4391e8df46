"""What the benchmarks share."""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.arena import Api, Processes

REPEATS = 3
SETTLE_SECONDS = 6  # a server starts its scheduler and its pool of processes in its first seconds


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    met: bool


@contextmanager
def scratch() -> Iterator[Processes]:
    with tempfile.TemporaryDirectory() as folder, Processes(Path(folder)) as processes:
        yield processes


@contextmanager
def helper(module: str, *arguments: object) -> Iterator[str]:
    """One of this package's servers in a process of its own. Gives the first line that it prints."""
    command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        yield process.stdout.readline().strip()


@contextmanager
def provider(latency: float) -> Iterator[dict[str, str]]:
    """A loopback model. Gives the settings that point at it."""
    with helper("provider", latency) as url:
        yield {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "sk-loopback"}


def finish(api: Api, **design: object) -> str:
    """Run an experiment to its end. Gives its path."""
    path = f"/experiments/{api.start_experiment(**design)['id']}"
    api.stream(f"{path}/stream")
    shown = api.read(path)
    assert shown["progress"]["completed"] == shown["progress"]["total"], shown
    return path


def percentile(values: Sequence[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def spread(seconds: Sequence[float]) -> str:
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def timed(request: Callable[[], object]) -> float:
    started = time.perf_counter()
    request()
    return time.perf_counter() - started


@contextmanager
def repeated(look: Callable[[], float], pause: float) -> Iterator[list[float]]:
    """What `look` gives again and again, on a thread of its own. If it fails, so does the benchmark."""
    done = threading.Event()

    def repeat() -> None:
        seen.append(look())
        while not done.wait(pause):
            seen.append(look())

    seen: list[float] = []
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(repeat)
        try:
            yield seen
        finally:
            done.set()
        running.result()


def memory_of(pid: int) -> AbstractContextManager[list[float]]:
    """Samples of the resident megabytes of a process and its children together."""

    def megabytes() -> float:
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        rows = [[int(word) for word in line.split()] for line in table.splitlines()]
        return sum(rss for *family, rss in rows if pid in family) / 1024

    return repeated(megabytes, 0.5)
