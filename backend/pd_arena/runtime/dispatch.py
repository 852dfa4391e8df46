"""Handing new jobs to the scheduler."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

from pd_arena.runtime.scheduler import Lane, Scheduler
from pd_arena.store.database import Database
from pd_arena.store.tables.work import Job

log = logging.getLogger(__name__)

# DBOS starts only a hundred or two workflows a second, so an experiment's matches start in groups.
SMALLEST_GROUP = 4
MOST_GROUPS = 10


class Dispatcher:
    """Opens the scheduler in the background, because importing DBOS takes seconds."""

    def __init__(self, db: Database, play: Callable[[list[str]], Coroutine[Any, Any, None]]) -> None:
        self._db, self._play = db, play
        self._opening = self._open()

    def _open(self) -> asyncio.Task[Scheduler]:
        loop = asyncio.get_running_loop()
        return asyncio.create_task(
            asyncio.to_thread(
                Scheduler, self._db, lambda ids: asyncio.run_coroutine_threadsafe(self._play(ids), loop)
            )
        )

    async def submit(self, jobs: list[Job]) -> bool:
        """False if the scheduler failed. The jobs are safe in the database, so the caller just tries again."""
        try:
            scheduler = await asyncio.shield(self._opening)
            for lane, job_ids in _groups(jobs):
                await asyncio.to_thread(scheduler.submit, lane, job_ids)
        except Exception as error:
            log.warning("The scheduler is not available: %s", str(error).partition("\n")[0])
            await asyncio.sleep(1)
            if self._opening.exception():
                self._opening = self._open()
            return False
        return True

    async def close(self) -> None:
        await asyncio.wait([self._opening])
        if not self._opening.exception():
            await asyncio.to_thread(self._opening.result().close)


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
