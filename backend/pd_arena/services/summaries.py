"""Bringing stored matches to analysis, and caching what it makes of them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.db.rows import by_id, count, get, remove, table
from pd_arena.db.tables.games import UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.db.tables.summaries import AnswerRow, SummaryRow
from pd_arena.errors import NotFound, Unavailable
from pd_arena.experiments.precision import Sums
from pd_arena.experiments.results import cells as analysed
from pd_arena.experiments.results.cells import Cell, Played
from pd_arena.experiments.results.layout import Part
from pd_arena.experiments.results.match_pages import MatchPage, apply
from pd_arena.experiments.results.parts import on_pools
from pd_arena.experiments.results.pools import Pool
from pd_arena.experiments.results.stored import Digest, digest, join_digests, sums_of
from pd_arena.experiments.results.summary import SUMMARY_VERSION
from pd_arena.services.context import Context
from pd_arena.services.pool import CORES, in_order
from pd_arena.views.audits import audit_stamp
from pd_arena.views.match_pages import Cursor, newest_match, read_batch, require_whole

T = TypeVar("T")
Args = TypeVarTuple("Args")

ROUNDS_A_CELL = 3_000  # handling one cell's summary takes about as long as playing this many rounds
TOTALS = "totals"  # the question whose answer needs every cell's summary
_ROWS_A_WRITE = 100
_FEWEST_STORED = 5  # fewer matches are summarised again sooner than their summary is written and read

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
        if not found.running and (await ctx.db.read(look_up, experiment_id, question)).stamp == found.stamp:
            with suppress(Unavailable):  # a full disk is no reason to withhold results
                await ctx.db.write(save_answer, experiment_id, question, found.stamp, body)
        return body


async def keep_up(ctx: Context, experiment_id: int, most_behind: int = 100_000) -> None:
    """Summarise a large experiment as it plays, so that its results are ready soon after it ends.

    Not after every shard: each holds a little of every cell, and the cost is mostly by the cell.
    """
    lock = lock_of(ctx, experiment_id, TOTALS)
    with suppress(NotFound, Unavailable):
        if await ctx.db.read(unsummarised, experiment_id) > most_behind and not lock.locked():
            async with lock:
                cells = await ctx.db.read(analysed_cells, experiment_id)
                await digests_of(ctx, [cell for cell in cells if cell.planned >= _FEWEST_STORED])


async def over_matches(
    ctx: Context, cells: Sequence[Cell], function: Callable[[Played, *Args], T], *args: *Args
) -> list[T]:
    """`function` of all the cells' matches, a bounded batch at a time."""
    until = await ctx.db.read(newest_match)
    return await _over(ctx, [Cursor(cell, until) for cell in cells], function, *args)


def over_parts(
    ctx: Context, parts: Sequence[Part], function: Callable[[Part, list[Pool], *Args], T], *args: *Args
) -> AsyncGenerator[T, None]:
    """`function` of each part's pools, in order. Only a few parts are in memory at once."""

    async def work(part: Part) -> T:
        stored = [cell for cell in part.cells if cell.planned >= _FEWEST_STORED]
        digests = await digests_of(ctx, stored) if stored else {}
        few = [cell for cell in part.cells if cell.planned < _FEWEST_STORED]
        pages = await ctx.db.read(read_pages, few) if few else []
        size = ROUNDS_A_CELL * len(part.cells)
        return await ctx.pool.run(size, partial(on_pools, function, part, digests, pages, *args))

    return in_order(map(work, parts))


async def digests_of(ctx: Context, cells: Sequence[Cell]) -> dict[int, Digest]:
    """Each cell's summary. Only the matches that no stored summary covers are read."""
    digests, missed = await _brought_up(ctx, await ctx.db.read(read_backlog, cells))
    if missed:
        afresh, _ = await _brought_up(ctx, await ctx.db.read(read_backlog, missed, use_stored=False))
        digests |= afresh
    return digests


async def _brought_up(ctx: Context, backlog: "Backlog") -> tuple[dict[int, Digest], list[Cell]]:
    """The digests, and the cells of those that lack a match because its id committed after a higher one."""
    parts: defaultdict[int, list[Digest]] = defaultdict(list)
    for batch in await _over(ctx, backlog.cursors, digest):
        for cell_id, part in batch:
            parts[cell_id].append(part)
    grown = [cell_id for cell_id, new in parts.items() if any(part.matches for part in new)]
    for cell_id in parts.keys() & backlog.digests.keys():
        parts[cell_id].append(backlog.digests[cell_id])
    several = {cell_id: each for cell_id, each in parts.items() if len(each) > 1}
    merges = sum(len(each) - 1 for each in several.values())
    digests = backlog.digests | {cell_id: each[0] for cell_id, each in parts.items()}
    digests |= await ctx.pool.run(merges * ROUNDS_A_CELL, join_digests, several)
    missed = {
        cell.id: cell
        for cell in (cursor.cell for cursor in backlog.cursors)
        if cell.id in backlog.digests and digests[cell.id].matches < backlog.completed.get(cell.id, 0)
    }
    unsaved = (cell_id for cell_id in grown if cell_id not in missed)
    with suppress(Unavailable):
        while some := {cell_id: digests[cell_id] for cell_id in islice(unsaved, _ROWS_A_WRITE)}:
            await ctx.db.write(save_summaries, some, backlog.through)
    return digests, list(missed.values())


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
    completed: dict[int, int] = field(default_factory=dict)  # by cell: the count that its summary must reach


@dataclass(frozen=True, slots=True)
class Lookup:
    """A stored answer if it is current, and the state of the experiment for which it must hold."""

    stamp: str  # it changes whenever any result could
    body: str | None
    running: bool


def analysed_cells(session: Session, experiment_id: int) -> list[analysed.Cell]:
    """Cells repeat a few agents, games and factors, so each text is parsed once and its value shared."""
    get(session, Experiment, experiment_id)
    cell, connection = table(CellRow).c, session.connection()
    documents: list[Any] = [cell.a, cell.b, cell.game, cell.factors]
    a, b, game, factors = (cache(each.type.load) for each in documents)
    texts: list[Any] = [sa.type_coerce(each, sa.Text) for each in documents]
    query = sa.select(cell.id, *texts, cell.replicates)
    query = query.where(cell.experiment_id == experiment_id).order_by(cell.id)
    return [
        Cell(row[0], a(row[1]), b(row[2]), game(row[3]), factors(row[4]), planned=row[5])
        for rows in connection.execute(query).partitions(500)
        for row in rows
    ]


def count_cells(session: Session, experiment_id: int) -> int:
    return count(session, CellRow, CellRow.experiment_id == experiment_id)


def read_pages(session: Session, cells: Sequence[Cell]) -> list[MatchPage]:
    """All the matches of some small cells."""
    until, pages = newest_match(session), []
    cursors: Sequence[Cursor] = [Cursor(cell, until) for cell in cells]
    while cursors:
        batch = read_batch(session, cursors)
        pages += batch.pages
        cursors = batch.rest
    return pages


def read_backlog(session: Session, cells: Sequence[analysed.Cell], use_stored: bool = True) -> Backlog:
    """The cells' stored summaries, and where the matches begin that those do not cover."""
    require_whole(session, cells)
    ids, through = [cell.id for cell in cells], newest_match(session)
    completed = dict(
        session.exec(select(CellRow.id, CellRow.completed).where(col(CellRow.id).in_(ids))).all()
    )
    unfinished = col(MatchRow.cell_id).in_(ids), UNFINISHED
    open_cells = set(session.exec(select(MatchRow.cell_id).where(*unfinished).distinct()))
    stored = by_id(session, SummaryRow, ids) if use_stored else {}
    rows = {key: row for key, row in stored.items() if row.version == SUMMARY_VERSION}
    pending = {key: set(row.pending) for key, row in rows.items()}
    if open_cells & rows.keys():  # a match that committed late is below `through`, and in no row's `pending`
        below = (col(SummaryRow.cell_id) == MatchRow.cell_id) & (col(MatchRow.id) <= SummaryRow.through)
        for cell_id, match_id in session.exec(
            select(MatchRow.cell_id, MatchRow.id).join(SummaryRow, below).where(*unfinished)
        ):
            pending.get(cell_id, set()).add(match_id)
    cursors = [
        Cursor(cell, through, row.through, sorted(pending[cell.id])) if row else Cursor(cell, through)
        for cell in cells
        for row in [rows.get(cell.id)]
        if cell.id in open_cells or completed.get(cell.id, 0) != (row.matches if row else 0)
    ]
    digests = {key: Digest(row.matches, row.summary) for key, row in rows.items()}
    return Backlog(digests, cursors, through, completed)


def unsummarised(session: Session, experiment_id: int) -> int:
    """How many completed matches no summary covers, in cells whose summaries are stored."""
    behind = sa.func.sum(CellRow.completed - sa.func.coalesce(SummaryRow.matches, 0))
    query = (
        select(behind)
        .select_from(CellRow)
        .outerjoin(SummaryRow)
        .where(CellRow.experiment_id == experiment_id, CellRow.replicates >= _FEWEST_STORED)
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
    others = select(MatchRow.status, sa.func.sum(MatchRow.id), sa.func.sum(MatchRow.rounds_played)).join(
        CellRow
    )
    states = session.exec(
        others.where(own, UNFINISHED).group_by(col(MatchRow.status)).order_by(col(MatchRow.status))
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
