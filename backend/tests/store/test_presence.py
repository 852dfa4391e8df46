import asyncio
import threading

import pytest

from pd_arena.runtime.lab import open_lab
from pd_arena.store.presence import Presence
from pd_arena.store.tables.work import WorkerRow
from tests.support.lab import soon


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_nobody_is_dead_for_the_time_that_postgres_was_down(database_url, model):
    """A worker that waited out the outage holds paid replies, which one that starts now must not write off."""
    async with open_lab(model.settings(database_url=database_url)) as lab:
        await lab.db.write(lambda session: session.add(WorkerRow(id="patient", shared=True, seen_at=0)))
        longer_than_postgres_has_run, shorter = 10**6, 0.001
        assert Presence(lab.db, shared=True, takeover_seconds=longer_than_postgres_has_run).dead() == []
        assert Presence(lab.db, shared=True, takeover_seconds=shorter).dead() == ["patient"]


@pytest.mark.parametrize("lab_settings", [{"takeover_seconds": 0.5}])
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_a_heartbeat_does_not_queue_behind_estimates_and_reports(lab):
    done, beats = threading.Event(), set()
    busy = asyncio.gather(*(asyncio.to_thread(done.wait) for _ in range(32)))  # every thread that asyncio has

    async def beaten_thrice():
        beats.add(await lab.db.read(lambda session: session.get(WorkerRow, lab.home).seen_at))
        return len(beats) == 3

    try:
        await soon(beaten_thrice)
    finally:
        done.set()
        await busy
