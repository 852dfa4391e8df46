"""The tournament of policies again, with each one written as a plain function, beside Axelrod."""

import contextlib
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator

import pd_arena as pa
from benchmarks.measuring import REPEATS, Figure, spread
from benchmarks.tournaments import DESIGN, PEER_REPLICATES, ROUNDS_A_REPLICATE, peer_rounds_a_second


def allc(view: pa.View) -> str:
    return "C"


def alld(view: pa.View) -> str:
    return "D"


def tft(view: pa.View) -> str:
    return view.other[-1:] or "C"


def grim(view: pa.View) -> str:
    return "D" if "D" in view.other else "C"


def gtft(view: pa.View) -> str:
    return "D" if view.other.endswith("D") and view.rng.random() >= 1 / 3 else "C"


def wsls(view: pa.View) -> str:
    return "C" if view.own[-1:] == view.other[-1:] else "D"


def coin(alpha: float) -> Callable[[pa.View], str]:
    return lambda view: "C" if view.rng.random() < alpha else "D"


def _seconds() -> float:
    agents = [allc, alld, tft, grim, gtft, wsls, *map(coin, (0, 0.25, 0.5, 0.75, 1))]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PD_ARENA_DATABASE_URL"] = f"sqlite:///{folder}/bench.db"
        started = time.perf_counter()
        run = pa.run(agents=agents, game=DESIGN["game"], replicates=PEER_REPLICATES)
        assert set(run.summary.query("metric == 'payoff'")["n"]) == {PEER_REPLICATES}
        return time.perf_counter() - started


def measure() -> Iterator[Figure]:
    peer, seconds = peer_rounds_a_second(), [_seconds() for _ in range(REPEATS)]
    ours = PEER_REPLICATES * ROUNDS_A_REPLICATE / statistics.median(seconds)
    yield Figure(
        f"{66 * PEER_REPLICATES:,} matches of functions, from pd_arena.run to its summary",
        f"{spread(seconds)}, {ours:,.0f} rounds/s, {ours / peer:.2f}× Axelrod's {peer:,.0f}",
        "1×",
        ours >= peer,
    )
