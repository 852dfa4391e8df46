import asyncio
import threading

import pytest

from pd_arena.db.tables.work import WorkerRow
from pd_arena.jobs.heartbeat import Heartbeat
from pd_arena.services.context import open_context
from tests.support.in_process import soon


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_nobody_is_dead_for_the_time_that_postgres_was_down(database_url, model):
    """A worker that waited out the outage holds paid replies, which one that starts now must not write off."""
    async with open_context(model.settings(database_url=database_url)) as ctx:
        await ctx.db.write(lambda session: session.add(WorkerRow(id="patient", shared=True, seen_at=0)))
        longer_than_postgres_has_run, shorter = 10**6, 0.001
        assert Heartbeat(ctx.db, shared=True, takeover_seconds=longer_than_postgres_has_run).dead() == []
        assert Heartbeat(ctx.db, shared=True, takeover_seconds=shorter).dead() == ["patient"]


@pytest.mark.parametrize("ctx_settings", [{"takeover_seconds": 0.5}])
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_a_heartbeat_does_not_queue_behind_estimates_and_reports(ctx):
    done, beats = threading.Event(), set()
    busy = asyncio.gather(*(asyncio.to_thread(done.wait) for _ in range(32)))  # every thread that asyncio has

    async def beaten_thrice():
        beats.add(await ctx.db.read(lambda session: session.get(WorkerRow, ctx.pinned_worker).seen_at))
        return len(beats) == 3

    try:
        await soon(beaten_thrice)
    finally:
        done.set()
        await busy
