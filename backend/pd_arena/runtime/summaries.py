"""Bringing stored matches to analysis, and caching what it makes of them."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from pd_arena.errors import NotFound, Unavailable
from pd_arena.experiments.results.cells import Cell, Played
from pd_arena.experiments.results.parcels import apply
from pd_arena.experiments.results.stored import Digest, digest, join_digests
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.pool import CORES
from pd_arena.store import results as store
from pd_arena.store.parcels import Cursor, newest_match, read_batch

T = TypeVar("T")
Args = TypeVarTuple("Args")

ROUNDS_A_CELL = 3_000  # handling one cell's summary takes about as long as playing this many rounds
_ROWS_A_WRITE = 100

_locks: WeakValueDictionary[tuple[str, int, str], asyncio.Lock] = WeakValueDictionary()


def lock_of(lab: Lab, experiment_id: int, question: str) -> asyncio.Lock:
    """Viewers who ask at once wait for one answer."""
    return _locks.setdefault((lab.db.process_id, experiment_id, question), asyncio.Lock())


async def cached(lab: Lab, experiment_id: int, question: str, answer: Callable[[], Awaitable[str]]) -> str:
    async with lock_of(lab, experiment_id, question):
        found = await lab.db.read(store.look_up, experiment_id, question)
        if found.body is not None:
            return found.body
        body = await answer()
        if (
            not found.running
            and (await lab.db.read(store.look_up, experiment_id, question)).stamp == found.stamp
        ):
            with suppress(Unavailable):  # a full disk is no reason to withhold results
                await lab.db.write(store.save_answer, experiment_id, question, found.stamp, body)
        return body


async def keep_up(lab: Lab, experiment_id: int, most_behind: int = 100_000) -> None:
    """Summarise a large experiment as it plays, so that its results are ready soon after it ends.

    Not after every shard: each holds a little of every cell, and the cost is mostly by the cell.
    """
    lock = lock_of(lab, experiment_id, "results")
    with suppress(NotFound, Unavailable):
        if await lab.db.read(store.unsummarised, experiment_id) > most_behind and not lock.locked():
            async with lock:
                await digests_of(lab, await lab.db.read(store.analysed_cells, experiment_id))


async def over_matches(
    lab: Lab, cells: Sequence[Cell], function: Callable[[Played, *Args], T], *args: *Args
) -> list[T]:
    """`function` of all the cells' matches, a bounded batch at a time."""
    until = await lab.db.read(newest_match)
    return await _over(lab, [Cursor(cell, until) for cell in cells], function, *args)


async def digests_of(lab: Lab, cells: Sequence[Cell]) -> dict[int, Digest]:
    """Only the matches that no stored summary covers are read."""
    backlog = await lab.db.read(store.read_backlog, cells)
    parts: defaultdict[int, list[Digest]] = defaultdict(list)
    for batch in await _over(lab, backlog.cursors, digest):
        for cell_id, part in batch:
            parts[cell_id].append(part)
    grown = [cell_id for cell_id, new in parts.items() if any(part.matches for part in new)]
    for cell_id in parts.keys() & backlog.digests.keys():
        parts[cell_id].append(backlog.digests[cell_id])
    merges = sum(len(each) - 1 for each in parts.values())
    digests = backlog.digests | await lab.pool.run(merges * ROUNDS_A_CELL, join_digests, parts)
    unsaved = iter(grown)
    with suppress(Unavailable):
        while some := {cell_id: digests[cell_id] for cell_id in islice(unsaved, _ROWS_A_WRITE)}:
            await lab.db.write(store.save_summaries, some, backlog.through)
    return digests


async def _over(lab: Lab, cursors: Sequence[Cursor], function: Callable[..., T], *args: Any) -> list[T]:
    """Reads ahead of the pool, but only so far that memory stays bounded."""
    tasks: list[asyncio.Task[T]] = []
    try:
        while cursors:
            if len(tasks) > CORES:
                await tasks[-CORES - 1]
            batch = await lab.db.read(read_batch, cursors)
            size = batch.rounds + ROUNDS_A_CELL * len(batch.parcels)
            tasks.append(asyncio.create_task(lab.pool.run(size, apply, function, batch.parcels, *args)))
            cursors = batch.rest
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()
