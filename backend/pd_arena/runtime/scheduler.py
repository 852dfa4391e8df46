"""DBOS, which queues jobs and hands them to whichever worker has room. No other module imports it.

Our own tables say what is to be played and by whom, and a workflow carries nothing but job ids. So DBOS's
state can be lost, or be from another version, and no match is stranded. The methods here block.
"""

import asyncio
import hashlib
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from typing import Any, Literal

from pd_arena.runtime.pool import CORES
from pd_arena.store.database import Database
from pd_arena.store.engine import sibling

Lane = Literal["watched", "experiments", "shards"]

# Never change it: workers with different values do not take each other's workflows.
_VERSION = "1"
# Submitting wakes a queue at once. Only the lane that is limited must also poll briskly, to notice free room.
_QUEUES: dict[Lane, dict[str, Any]] = {
    "watched": {"polling_interval_sec": 0.5},
    "experiments": {"polling_interval_sec": 0.5},
    "shards": {"polling_interval_sec": 0.25, "worker_concurrency": 2 * CORES + 1},
}


class Scheduler:
    """DBOS is one per process, so only one of these can be open at a time."""

    def __init__(self, db: Database, play: Callable[[list[str]], Future[None]]) -> None:
        from dbos import DBOS

        config: Any = {
            "name": "pd-arena",
            "system_database_url": _system_database(db),
            "application_version": _VERSION,
            "executor_id": db.process_id,
            "max_executor_threads": 6,
            "sys_db_pool_size": 6,
            "sys_db_idle_transaction_timeout_sec": 10,
            "db_engine_kwargs": {"pool_pre_ping": True},
            "log_level": "ERROR",
        }
        DBOS(config=config)

        @DBOS.step(name="play_jobs")
        async def step(job_ids: list[str]) -> None:
            # DBOS has an event loop of its own. Matches play on the worker's, which also decides when they end.
            await asyncio.shield(asyncio.wrap_future(play(job_ids)))

        @DBOS.workflow(name="play")
        async def workflow(job_ids: list[str]) -> None:
            await step(job_ids)

        self._workflow = workflow
        try:
            DBOS.launch()
            self._queues = {lane: DBOS.register_queue(lane, **options) for lane, options in _QUEUES.items()}
            finished = DBOS.list_workflows(status="SUCCESS", limit=5000, load_input=False, load_output=False)
            DBOS.delete_workflows([each.workflow_id for each in finished])
        except Exception:
            self.close()
            raise

    def submit(self, lane: Lane, job_ids: list[str]) -> None:
        from dbos import DBOS, SetWorkflowID

        # Named by its jobs, so that workers who submit the same ones at once make one workflow.
        with SetWorkflowID(hashlib.sha256("".join(job_ids).encode()).hexdigest()[:32]):
            self._queues[lane].enqueue(self._workflow, job_ids)
        DBOS.wake_queue(lane)

    def close(self) -> None:
        from dbos import DBOS

        DBOS.destroy(destroy_registry=True)


def _system_database(db: Database) -> str:
    if not db.is_sqlite:
        return db.url.render_as_string(hide_password=False)
    path = sibling(db.url, "run") / "dbos.sqlite"
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return db.url.set(database=str(path)).render_as_string()
