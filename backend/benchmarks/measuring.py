"""What the benchmarks share."""

import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


@contextmanager
def memory_of(pid: int) -> Iterator[list[float]]:
    """Samples of the resident megabytes of a process and its children together."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while True:
            table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
            rows = [[int(word) for word in line.split()] for line in table.splitlines()]
            samples.append(sum(rss for *family, rss in rows if pid in family) / 1024)
            if done.wait(0.5):
                return

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
