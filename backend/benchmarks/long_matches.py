"""Matches of 1,000 rounds with `memory: full`: the database that they take, and the memory to read their calls."""

import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.measuring import SETTLE_SECONDS, Figure, finish, scratch
from tests.support.arena import Api, Processes
from tests.support.model_server import ModelServer

ROUNDS = 1000
CHAT_ROUNDS = 250
MB = 10**6
_WORDS = (
    "we both gain if you and I keep to cooperating but last round was a mistake so trust me now or else "
    "my next move will punish that since points matter more than promises in this long game"
)


def measure() -> Iterator[Figure]:
    chance = random.Random(1)  # moves by a coin, which pack worst
    with ModelServer() as model:

        def script(_: object) -> str:
            model.requests.clear()
            return f"{chance.choice('CD')}\n{' '.join(chance.choices(_WORDS.split(), k=15))}."

        model.script = script
        with _played(model.env, "random-50", ROUNDS) as (*_, one):
            yield Figure(f"Database for {ROUNDS:,} rounds, one model", f"{one:.1f} MB", "10 MB", one <= 10)
        # Messages pack far worse than moves, and a round has four calls. The target is not for them.
        with _played(model.env, "forgiving", CHAT_ROUNDS, chat=True) as (*_, chat):
            beside = f"with chat, {CHAT_ROUNDS} rounds take {chat:.1f} MB"
        with _played(model.env, "forgiving", ROUNDS) as (processes, api, path, two):
            measured = f"{two:.1f} MB; {beside}"
            yield Figure(f"Database for {ROUNDS:,} rounds, two models", measured, "10 MB", two <= 10)
            yield from _downloads(processes, api, path)


@contextmanager
def _played(
    env: dict[str, str], opponent: str, rounds: int, *, chat: bool = False
) -> Iterator[tuple[Processes, Api, str, float]]:
    """A server that has played one match, with the experiment's path and the megabytes that it added."""
    game = {"rounds": rounds, "memory": "full", "chat": chat}
    with scratch() as processes:
        processes.env |= env
        api, database = processes.serve(), processes.folder / "pd-arena.db"
        empty = _size(database)
        path = finish(api, agents=["selfish"], opponents=[opponent], replicates=1, game=game)
        yield processes, api, path, (_size(database) - empty) / MB


def _downloads(processes: Processes, api: Api, path: str) -> Iterator[Figure]:
    calls = f"/matches/{api.read('/matches')['items'][0]['id']}/calls"
    for name, address in {
        "A page of the 1,000 longest calls": f"{calls}?limit=1000&offset={max(0, 2 * ROUNDS - 1000)}",
        **{
            f"The calls as {format}": f"{path}/export?table=calls&format={format}"
            for format in ("csv", "jsonl", "parquet")
        },
        "The rounds as csv": f"{path}/export",
        "The saved run": f"{path}/saved-run",
    }.items():
        api.process.terminate()  # or memory that one download freed would serve the next
        api.process.wait()
        api = processes.serve()
        time.sleep(SETTLE_SECONDS)
        yield _download(api, name, address)


def _size(database: Path) -> int:
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(connection.execute(query).fetchone()[0])


def _download(api: Api, name: str, address: str) -> Figure:
    """By the peak that Linux keeps for each process, which samples could miss."""
    folder = Path(f"/proc/{api.process.pid}")

    def megabytes(field: str) -> float:
        return int((folder / "status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / MB

    idle, started = megabytes("VmRSS"), time.perf_counter()
    with super(Api, api).stream("GET", address) as response:
        size = sum(map(len, response.raise_for_status().iter_bytes())) / MB
    seconds, more = time.perf_counter() - started, megabytes("VmHWM") - idle
    measured = f"{more:.0f} MB above the idle server, for {size:.1f} MB in {seconds:.1f} s"
    return Figure(name, measured, "100 MB", more <= 100)
