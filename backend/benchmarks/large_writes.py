"""How long other requests wait beside the largest import, deletion and design that the limits allow."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.large_designs import AGENTS, OPPONENTS
from benchmarks.measuring import SETTLE_SECONDS, Figure, finish, repeated, scratch, timed
from pd_arena.experiments.design import MAX_CELLS, MAX_MATCHES
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from tests.support.arena import Api
from tests.support.postgres import Postgres, find_programs

SHARE = float(os.environ.get("LARGE_WRITES_SHARE", 1))  # of the largest sizes
LONGEST_WAIT = 1


def _beside(api: Api, small: str, work: str, do: Callable[[], object]) -> Figure:
    """Time a small write and a read of the lists, each again and again, until `do` returns."""

    def change() -> float:
        return timed(partial(other.ok, "PATCH", small, json={"budget_calls": 5}))

    def look() -> float:
        return max(timed(partial(other.read, path)) for path in ("/experiments", "/matches"))

    with Api(api.url) as other, repeated(change, 0.02) as writes, repeated(look, 0.02) as reads:
        seconds = timed(do)
    write, read = max(writes), max(reads)
    measured = f"a write {write:.2f} s, a read {read:.2f} s; it took {seconds:.1f} s"
    return Figure(
        f"Longest wait beside {work}", measured, f"{LONGEST_WAIT} s", max(write, read) < LONGEST_WAIT
    )


def _largest_file() -> bytes:
    """As many matches and cells as a file may have, and as many rounds of each as then fit."""
    matches, cells = int(MAX_MATCHES * SHARE), int(MAX_CELLS * SHARE)
    lines = (
        f"{match},{number},{match % cells},b,C,D\n" for match in range(matches) for number in range(1, 6)
    )
    data = ("match,round,agent_a,agent_b,move_a,move_b\n" + "".join(lines)).encode()
    assert len(data) <= MAX_CSV_BYTES
    return data


def _import(api: Api, small: str) -> Iterator[Figure]:
    data = _largest_file()
    work = f"importing {int(MAX_MATCHES * SHARE):,} matches ({len(data) / 2**20:.0f} MB)"
    yield _beside(api, small, work, partial(api.ok, "POST", "/experiments/import", content=data))


def _deletion(api: Api, small: str) -> Iterator[Figure]:
    replicates = int(MAX_MATCHES * SHARE) // 20
    path = finish(api, agents=AGENTS, opponents=OPPONENTS, replicates=replicates, game={"rounds": 200})
    yield _beside(api, small, f"deleting {20 * replicates:,} matches", partial(api.ok, "DELETE", path))


def _design(api: Api, small: str) -> Iterator[Figure]:
    levels = [n / 2000 for n in range(int(MAX_CELLS * SHARE) // 20)]
    design = {"agents": AGENTS, "opponents": OPPONENTS, "replicates": 2, "game": {"rounds": 20}}
    size = f"{20 * len(levels):,} cells"
    yield _beside(
        api, small, f"creating {size}", partial(api.start_experiment, **design, factors={"noise": levels})
    )
    path = f"/experiments/{api.read('/experiments')['items'][0]['id']}"
    for work, method, suffix, body in (
        ("pausing", "POST", "/pause", None),
        ("changing the budget of", "PATCH", "", {"budget_usd": 1}),
        ("adding replicates to", "POST", "/extend", {"replicates": 1}),
        ("resuming", "POST", "/resume", None),
    ):
        yield _beside(api, small, f"{work} {size}", partial(api.ok, method, path + suffix, json=body))
    yield _beside(api, small, f"playing and following {size}", partial(api.stream, f"{path}/stream"))
    yield _beside(api, small, f"deleting {size}", partial(api.ok, "DELETE", path))
    path = finish(api, **design, factors={"noise": levels[:1]})
    extend = partial(api.ok, "POST", f"{path}/extend", json={"factors": {"noise": levels}})
    yield _beside(api, small, f"extending 20 cells to {size}", extend)
    api.stream(f"{path}/stream")


def _measure_on(database: str, **env: str) -> Iterator[Figure]:
    with scratch() as processes:
        api = processes.serve(**env)
        api.timeout = 900
        time.sleep(SETTLE_SECONDS)
        small = finish(api, agents=["tft"], replicates=1)
        for part in (_design, _deletion, _import):
            for figure in part(api, small):
                yield Figure(f"{figure.work}, {database}", figure.measured, figure.target, figure.met)


def measure() -> Iterator[Figure]:
    yield from _measure_on("SQLite")
    if programs := find_programs():
        with Postgres(programs) as server:
            yield from _measure_on("Postgres", PD_ARENA_DATABASE_URL=server.new_database())
