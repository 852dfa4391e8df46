"""The queue of jobs, which is DBOS. No other module imports that.

Our own tables say what is to be played and by whom, and a workflow carries nothing but job ids. So DBOS's
state can be lost, or be from another version, and no match is stranded.
"""

import asyncio
import hashlib
import logging
import sqlite3
from collections.abc import Callable, Collection, Coroutine, Iterator
from contextlib import closing, suppress
from typing import Any, Literal, get_args

from pd_arena.db.database import Database
from pd_arena.db.engine import sibling
from pd_arena.db.tables.work import Job

log = logging.getLogger(__name__)

Lane = Literal["watched", "experiments", "shards"]
Play = Callable[[list[str], Lane], Coroutine[Any, Any, None]]

# DBOS starts only a hundred or two workflows a second, so an experiment's matches start in groups.
SMALLEST_GROUP = 4
MOST_GROUPS = 10
# Never change it: workers with different values do not take each other's workflows.
_VERSION = "1"
# For what other workers submit: submitting or recovering wakes our own queue at once. SQLite seldom has others.
_POLL_SECONDS = 0.5
_SQLITE_POLL_SECONDS = 3


class JobQueue:
    """Delivers submitted jobs to `play`, here or on another worker. A process can have only one open.

    It opens in the background, because importing DBOS is slow. `faults` is told while it is out of order.
    """

    def __init__(
        self, db: Database, play: Play, is_full: Callable[[Lane], bool], faults: dict[str, str]
    ) -> None:
        self._db, self._play, self._is_full, self._faults = db, play, is_full, faults
        self._closing = asyncio.Event()
        self._opening = asyncio.create_task(self._open())

    async def submit(self, jobs: list[Job]) -> bool:
        """Queue jobs. False if that failed: they are safe in the database, so the caller just tries again."""
        if not jobs and self._opening.done():
            self._faults.pop("scheduler", None)  # the jobs that a failure held up are gone
        return bool(jobs) and await asyncio.shield(self._opening) and await self._try(self._enqueue, jobs)

    async def recover(self, living: Callable[[], Collection[str]]) -> bool:
        """Queue again whatever was delivered to a worker that is not among the `living`. False if that failed."""
        return self._opening.done() and await self._try(_recover, living)

    async def close(self) -> None:
        self._closing.set()
        if await self._opening:
            await asyncio.to_thread(_destroy)

    async def _open(self) -> bool:
        """It tries until it works, so that a cause that was removed needs no restart."""
        while not self._closing.is_set():
            if await self._try(self._launch, asyncio.get_running_loop()):
                return True
        return False

    async def _try(self, work: Callable[[Any], None], argument: object) -> bool:
        try:
            await asyncio.to_thread(work, argument)
        except Exception as error:
            if self._faults.get("scheduler") != (fault := why_unavailable(error)):
                log.warning(fault)
            self._faults["scheduler"] = fault
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), 1)
            return False
        self._faults.pop("scheduler", None)
        return True

    def _launch(self, loop: asyncio.AbstractEventLoop) -> None:
        from dbos import DBOS

        config: Any = {
            "name": "pd-arena",
            "system_database_url": _system_database(self._db),
            "application_version": _VERSION,
            "executor_id": self._db.process_id,
            "max_executor_threads": 6,
            "sys_db_pool_size": 6,
            "sys_db_idle_transaction_timeout_sec": 10,
            "db_engine_kwargs": {"pool_pre_ping": True},
            "log_level": "ERROR",
        }
        DBOS(config=config)

        @DBOS.workflow(name="play", max_recovery_attempts=None)
        async def workflow(job_ids: list[str], lane: Lane = "watched") -> None:
            # DBOS has an event loop of its own. Matches play on the worker's, which also decides when they end.
            playing = asyncio.run_coroutine_threadsafe(self._play(job_ids, lane), loop)
            await asyncio.shield(asyncio.wrap_future(playing))

        self._workflow = workflow
        pause = _SQLITE_POLL_SECONDS if self._db.is_sqlite else _POLL_SECONDS
        try:
            DBOS.launch()
            self._lanes = {
                lane: DBOS.register_queue(lane, polling_interval_sec=pause) for lane in get_args(Lane)
            }
            finished = DBOS.list_workflows(status="SUCCESS", limit=5000, load_input=False, load_output=False)
            DBOS.delete_workflows([each.workflow_id for each in finished])
        except Exception:
            _destroy()
            raise

    def _enqueue(self, jobs: list[Job]) -> None:
        from dbos import DBOS, SetWorkflowID

        for lane, job_ids in _groups(jobs):
            # Named by its jobs, so that workers who submit the same ones at once make one workflow.
            with SetWorkflowID(hashlib.sha256("".join(job_ids).encode()).hexdigest()[:32]):
                self._lanes[lane].enqueue(self._workflow, job_ids, lane)
            if not self._is_full(lane):  # else we would take them from a worker that has room
                DBOS.wake_queue(lane)


def prepare_tables(db: Database) -> None:
    """Create or update DBOS's own tables, as opening the queue does, and take no jobs."""
    from dbos import DBOS

    DBOS.migrate(_system_database(db))


def why_unavailable(error: Exception) -> str:
    """An error of DBOS as a sentence. Only its first line is quoted: the rest is SQL."""
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0][:300].rstrip(".")
    return f"Matches stay queued, because the scheduler (DBOS, in the schema dbos) is not available: {cause}."


def _recover(living: Callable[[], Collection[str]]) -> None:
    from dbos import DBOS

    pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
    # The living are listed second, so that a worker that has just started is among them.
    DBOS.recover_workflows(list({str(each.executor_id) for each in pending}.difference(living())))
    for lane in get_args(Lane):
        DBOS.wake_queue(lane)


def _destroy() -> None:
    from dbos import DBOS

    DBOS.destroy(destroy_registry=True)


def _system_database(db: Database) -> str:
    if not db.is_sqlite:
        return db.url.render_as_string(hide_password=False)
    path = sibling(db.url, "run") / "dbos.sqlite"
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return db.url.set(database=str(path)).render_as_string()


def _groups(jobs: list[Job]) -> Iterator[tuple[Lane, list[str]]]:
    if watched := [job.id for job in jobs if job.urgent]:
        yield "watched", watched
    matches = [job.id for job in jobs if not job.urgent and job.kind != "shard"]
    size = max(SMALLEST_GROUP, -(-len(matches) // MOST_GROUPS))
    for start in range(0, len(matches), size):
        yield "experiments", matches[start : start + size]
    for job in jobs:
        if job.kind == "shard":
            yield "shards", [job.id]
