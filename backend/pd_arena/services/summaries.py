"""Bringing stored matches to analysis, and caching what it makes of them."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.db.rows import by_id, get, remove, table
from pd_arena.db.tables.games import UNFINISHED, CellRow, Experiment, Match, as_analysed
from pd_arena.db.tables.summaries import AnswerRow, SummaryRow
from pd_arena.errors import NotFound, Unavailable
from pd_arena.experiments.precision import Sums
from pd_arena.experiments.results import cells as analysed
from pd_arena.experiments.results.cells import Cell, Played
from pd_arena.experiments.results.match_pages import apply
from pd_arena.experiments.results.stored import Digest, digest, join_digests, sums_of
from pd_arena.experiments.results.summary import SUMMARY_VERSION
from pd_arena.services.context import Context
from pd_arena.services.pool import CORES
from pd_arena.views.audits import audit_stamp
from pd_arena.views.experiments import cells_of
from pd_arena.views.match_pages import Cursor, newest_match, read_batch

T = TypeVar("T")
Args = TypeVarTuple("Args")

ROUNDS_A_CELL = 3_000  # handling one cell's summary takes about as long as playing this many rounds
_ROWS_A_WRITE = 100

_locks: WeakValueDictionary[tuple[str, int, str], asyncio.Lock] = WeakValueDictionary()
_ANSWERS_VERSION = 3  # raise it when the same summaries would give other results


def lock_of(ctx: Context, experiment_id: int, question: str) -> asyncio.Lock:
    """The lock that lets viewers who ask the same at once wait for one answer."""
    return _locks.setdefault((ctx.process_id, experiment_id, question), asyncio.Lock())


async def cached(
    ctx: Context, experiment_id: int, question: str, answer: Callable[[], Awaitable[str]]
) -> str:
    """The stored answer to a question about an experiment, or else a new one, which is then stored."""
    async with lock_of(ctx, experiment_id, question):
        found = await ctx.db.read(look_up, experiment_id, question)
        if found.body is not None:
            return found.body
        body = await answer()
        # This raises if it was deleted meanwhile, when the answer may be of a part of it.
        if (await ctx.db.read(look_up, experiment_id, question)).stamp == found.stamp and not found.running:
            with suppress(Unavailable):  # a full disk is no reason to withhold results
                await ctx.db.write(save_answer, experiment_id, question, found.stamp, body)
        return body


async def keep_up(ctx: Context, experiment_id: int, most_behind: int = 100_000) -> None:
    """Summarise a large experiment as it plays, so that its results are ready soon after it ends.

    Not after every shard: each holds a little of every cell, and the cost is mostly by the cell.
    """
    lock = lock_of(ctx, experiment_id, "results")
    with suppress(NotFound, Unavailable):
        if await ctx.db.read(unsummarised, experiment_id) > most_behind and not lock.locked():
            async with lock:
                await digests_of(ctx, await ctx.db.read(analysed_cells, experiment_id))


async def over_matches(
    ctx: Context, cells: Sequence[Cell], function: Callable[[Played, *Args], T], *args: *Args
) -> list[T]:
    """`function` of all the cells' matches, a bounded batch at a time."""
    until = await ctx.db.read(newest_match)
    return await _over(ctx, [Cursor(cell, until) for cell in cells], function, *args)


async def digests_of(ctx: Context, cells: Sequence[Cell]) -> dict[int, Digest]:
    """Each cell's summary. Only the matches that no stored summary covers are read."""
    backlog = await ctx.db.read(read_backlog, cells)
    parts: defaultdict[int, list[Digest]] = defaultdict(list)
    for batch in await _over(ctx, backlog.cursors, digest):
        for cell_id, part in batch:
            parts[cell_id].append(part)
    grown = [cell_id for cell_id, new in parts.items() if any(part.matches for part in new)]
    for cell_id in parts.keys() & backlog.digests.keys():
        parts[cell_id].append(backlog.digests[cell_id])
    merges = sum(len(each) - 1 for each in parts.values())
    digests = backlog.digests | await ctx.pool.run(merges * ROUNDS_A_CELL, join_digests, parts)
    unsaved = iter(grown)
    with suppress(Unavailable):
        while some := {cell_id: digests[cell_id] for cell_id in islice(unsaved, _ROWS_A_WRITE)}:
            await ctx.db.write(save_summaries, some, backlog.through)
    return digests


async def sums_so_far(ctx: Context, experiment_id: int, metric: str) -> dict[int, Sums]:
    """By cell, one metric over the matches that have completed."""
    cells = await ctx.db.read(analysed_cells, experiment_id)
    digests = await digests_of(ctx, cells)
    # Read again, so that `planned` covers every match in the digests, also if a cell has grown meanwhile.
    cells = await ctx.db.read(analysed_cells, experiment_id)
    return await ctx.pool.run(len(cells) * ROUNDS_A_CELL, sums_of, metric, cells, digests)


async def _over(ctx: Context, cursors: Sequence[Cursor], function: Callable[..., T], *args: Any) -> list[T]:
    """Reads ahead of the pool, but only so far that memory stays bounded."""
    tasks: list[asyncio.Task[T]] = []
    try:
        while cursors:
            if len(tasks) > CORES:
                await tasks[-CORES - 1]
            batch = await ctx.db.read(read_batch, cursors)
            size = batch.rounds + ROUNDS_A_CELL * len(batch.pages)
            tasks.append(asyncio.create_task(ctx.pool.run(size, apply, function, batch.pages, *args)))
            cursors = batch.rest
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()


@dataclass(frozen=True, slots=True)
class Backlog:
    """What is summarised of some cells, and where the rest is, up to the match `through`."""

    digests: dict[int, Digest]
    cursors: list[Cursor]
    through: int


@dataclass(frozen=True, slots=True)
class Lookup:
    stamp: str  # it changes whenever any result could
    body: str | None
    running: bool


def analysed_cells(session: Session, experiment_id: int) -> list[analysed.Cell]:
    get(session, Experiment, experiment_id)
    return [as_analysed(cell) for cell in cells_of(session, experiment_id)]


def read_backlog(session: Session, cells: Sequence[analysed.Cell]) -> Backlog:
    ids, through = [cell.id for cell in cells], newest_match(session)
    completed = dict(
        session.exec(select(CellRow.id, CellRow.completed).where(col(CellRow.id).in_(ids))).all()
    )
    open_cells = set(
        session.exec(select(Match.cell_id).where(col(Match.cell_id).in_(ids), UNFINISHED).distinct())
    )
    rows = {
        key: row for key, row in by_id(session, SummaryRow, ids).items() if row.version == SUMMARY_VERSION
    }
    cursors = [
        Cursor(cell, through, row.through, row.pending) if row else Cursor(cell, through)
        for cell in cells
        for row in [rows.get(cell.id)]
        if cell.id in open_cells or completed.get(cell.id, 0) != (row.matches if row else 0)
    ]
    return Backlog({key: Digest(row.matches, row.summary) for key, row in rows.items()}, cursors, through)


def unsummarised(session: Session, experiment_id: int) -> int:
    """How many completed matches no summary covers."""
    behind = sa.func.sum(CellRow.completed - sa.func.coalesce(SummaryRow.matches, 0))
    query = (
        select(behind)
        .select_from(CellRow)
        .outerjoin(SummaryRow)
        .where(CellRow.experiment_id == experiment_id)
    )
    return int(session.exec(query).one() or 0)


def save_summaries(session: Session, digests: Mapping[int, Digest], through: int) -> None:
    present = session.exec(select(CellRow.id).where(col(CellRow.id).in_(list(digests)))).all()
    remove(session, SummaryRow, col(SummaryRow.cell_id).in_(present))
    rows = [
        {
            "cell_id": cell_id,
            "version": SUMMARY_VERSION,
            "matches": digests[cell_id].matches,
            "through": through,
            "pending": digests[cell_id].pending,
            "summary": digests[cell_id].completed,
        }
        for cell_id in present
    ]
    if rows:
        session.connection().execute(sa.insert(table(SummaryRow)).values(rows))


def look_up(session: Session, experiment_id: int, question: str) -> Lookup:
    """The stored answer to a question, if no match has changed since."""
    experiment = get(session, Experiment, experiment_id)
    own = CellRow.experiment_id == experiment_id
    sizes = session.exec(
        select(sa.func.sum(CellRow.replicates), sa.func.sum(CellRow.completed)).where(own)
    ).one()
    # Weighted by id, so that one match failing as another is resumed is still a change.
    others = select(Match.status, sa.func.sum(Match.id), sa.func.sum(Match.rounds_played)).join(CellRow)
    states = session.exec(
        others.where(own, UNFINISHED).group_by(col(Match.status)).order_by(col(Match.status))
    )
    versions = f"{__version__}/{_ANSWERS_VERSION}", SUMMARY_VERSION
    asked = audit_stamp(session, experiment_id), experiment.design and experiment.design.precision
    stamp = " ".join(map(str, [*versions, *asked, *sizes, *(part for row in states for part in row)]))
    body = select(AnswerRow.body).where(
        AnswerRow.experiment_id == experiment_id, AnswerRow.question == question, AnswerRow.stamp == stamp
    )
    return Lookup(stamp, session.exec(body).first(), experiment.status == "running")


def save_answer(session: Session, experiment_id: int, question: str, stamp: str, body: str) -> None:
    if session.get(Experiment, experiment_id):
        remove(session, AnswerRow, AnswerRow.experiment_id == experiment_id, AnswerRow.question == question)
        session.add(AnswerRow(experiment_id=experiment_id, question=question, stamp=stamp, body=body))
