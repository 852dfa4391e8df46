"""Model matches on Postgres across a network: their time, and how long each call holds the write lock."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from benchmarks.measuring import REPEATS, SETTLE_SECONDS, Figure, helper, provider, repeated, scratch, spread
from benchmarks.model_calls import LATENCY, MATCHES, ROUNDS, play_matches
from pd_arena.db.pipeline import WRITE_LOCK
from tests.support.arena import Api
from tests.support.postgres import HOW_TO_GET, Postgres, find_programs

DELAY = 0.002  # each way
BUSY_MATCHES = 1000  # at 0.5 s a call, they ask for 2,000 calls a second
_SAMPLE = """
    SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND objid = %s)
"""
_MOST_IN_FLIGHT = """
    SELECT max(flying) FROM (
        SELECT sum(change) OVER (ORDER BY time) AS flying FROM (
            SELECT sent_at AS time, 1 AS change FROM call
            UNION ALL SELECT sent_at + latency_ms / 1000, -1 FROM call
        ) AS changes
    ) AS counts
"""


@contextmanager
def _cluster(url: str, env: dict[str, str], workers: int, matches: int) -> Iterator[Api]:
    """A server and further workers, each with room for a little more than its share of `matches`."""
    with scratch() as processes:
        processes.env |= env | {
            "PD_ARENA_DATABASE_URL": url,
            "PD_ARENA_CONCURRENCY": str(matches),
            "PD_ARENA_MATCHES_PER_WORKER": str(matches * 6 // 5 // workers),
        }
        api = processes.serve()
        for _ in range(workers - 1):
            processes.worker()
        time.sleep(SETTLE_SECONDS)
        play_matches(api, matches, 1)  # every worker has imported the SDK
        yield api


@contextmanager
def _lock_held(url: str) -> Iterator[list[float]]:
    """Samples of whether anyone holds the write lock, taken in Postgres itself."""

    def is_held() -> float:
        [(held,)] = connection.execute(_SAMPLE, [WRITE_LOCK % 2**32])
        return float(held)

    with psycopg.connect(url, autocommit=True) as connection, repeated(is_held, 0.007) as samples:
        yield samples


def measure() -> Iterator[Figure]:
    if (programs := find_programs()) is None:
        raise SystemExit(HOW_TO_GET)
    with (
        provider(LATENCY) as env,
        Postgres(programs) as postgres,
        helper("network", postgres.port, DELAY) as port,
    ):

        def far(url: str) -> str:
            return url.replace(f":{postgres.port}/", f":{port}/")

        with _cluster(postgres.new_database(), env, 1, MATCHES) as api:
            near = [play_matches(api, MATCHES, ROUNDS) for _ in range(REPEATS)]
        url = postgres.new_database()
        with _cluster(far(url), env, 1, MATCHES) as api, psycopg.connect(url, autocommit=True) as connection:
            connection.execute("DELETE FROM call")  # those of the first matches
            distant = [play_matches(api, MATCHES, ROUNDS) for _ in range(REPEATS)]
            [(most,)] = connection.execute(_MOST_IN_FLIGHT)
        ratio = statistics.median(distant) / statistics.median(near)
        yield Figure(
            "4,000 model calls on Postgres 2 ms away",
            f"{spread(distant)}, {ratio:.2f}× a local one's {spread(near)}; {most} in flight at most",
            f"1.2×, {MATCHES} in flight",
            ratio <= 1.2 and most >= MATCHES,
        )
        for workers in (1, 2, 4):
            url = postgres.new_database()
            with _cluster(far(url), env, workers, BUSY_MATCHES) as api, _lock_held(url) as samples:
                seconds = play_matches(api, BUSY_MATCHES, ROUNDS)
            calls = BUSY_MATCHES * ROUNDS
            held = statistics.mean(samples) * seconds / calls
            yield Figure(
                f"The write lock with {workers} worker{'s' * (workers > 1)}",
                f"held {1000 * held:.2f} ms a call at {calls / seconds:.0f} calls/s, a ceiling of {1 / held:,.0f}",
                "2,000 calls/s",
                1 / held >= 2000,
            )
