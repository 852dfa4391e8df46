"""Matches of 1,000 rounds with `memory: full`: the database that they take, and the memory to read their calls."""

import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import SETTLE_SECONDS, Figure, finish, scratch
from tests.support.arena import Api
from tests.support.model_server import ModelServer

ROUNDS = 1000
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
        yield from _match(model.env, "one model", "random-50", ROUNDS)
        yield from _match(model.env, "two models", "forgiving", ROUNDS, read=True)
        yield from _match(model.env, "two models with chat", "forgiving", ROUNDS // 4, chat=True)


def _match(
    env: dict[str, str], seats: str, opponent: str, rounds: int, *, chat: bool = False, read: bool = False
) -> Iterator[Figure]:
    game = {"rounds": rounds, "memory": "full", "chat": chat}
    with scratch() as processes:
        processes.env |= env
        api, database = processes.serve(), processes.folder / "pd-arena.db"
        empty = _size(database)
        path = finish(api, agents=["selfish"], opponents=[opponent], replicates=1, game=game)
        size = (_size(database) - empty) / MB
        yield Figure(f"Database for {rounds:,} rounds, {seats}", f"{size:.1f} MB", "10 MB", size <= 10)
        if not read:
            return
        calls = f"/matches/{api.read('/matches')['items'][0]['id']}/calls"
        for name, address in {
            "A page of 1,000 calls": f"{calls}?limit=1000&offset={max(0, 2 * rounds - 1000)}",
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
