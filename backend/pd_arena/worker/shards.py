"""Playing one shard of an experiment's policy matches."""

from itertools import repeat
from typing import Any

from sqlmodel import Session

from pd_arena.calls.queue import CallQueue
from pd_arena.db.rows import by_id, get, insert_matches, update_later
from pd_arena.db.tables.games import CellRow, Experiment
from pd_arena.db.tables.work import Job, Shard
from pd_arena.experiments.batches import Span, SpanResult, play_spans
from pd_arena.jobs.growth import add_sums
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import RunningJob
from pd_arena.services.context import Context
from pd_arena.services.summaries import keep_up


async def play_shard(ctx: Context, _: CallQueue, running: RunningJob) -> None:
    spans = await ctx.db.read(read_shard, running.job.owner_id, wait=True)
    if spans:
        await keep_up(ctx, spans[0].experiment_id)
    rounds = sum(len(span.replicates) * span.game.expected_rounds for span in spans)
    results = await ctx.pool.run(rounds, play_spans, spans)
    await ctx.db.write(save_shard, running.job, results, wait=True)


def read_shard(session: Session, shard_id: int) -> list[Span]:
    shard = session.get(Shard, shard_id)
    if shard is None:
        return []
    design = get(session, Experiment, shard.experiment_id).design
    assert design is not None and design.seed is not None
    cells = by_id(session, CellRow, [cell_id for cell_id, _, _ in shard.spans])
    return [
        Span(
            shard.experiment_id,
            cell.id,
            cell.game,
            cell.a,
            cell.b,
            design.seed,
            range(first, first + matches),
            design.precision.metric if design.precision else None,
        )
        for cell_id, first, matches in shard.spans
        for cell in [cells[cell_id]]
    ]


def save_shard(session: Session, job: Job, results: list[SpanResult]) -> None:
    """Store a shard's matches, unless its job was taken over, and schedule the next."""
    current = session.get(Job, job.id)
    if current is None:
        return
    rows: list[tuple[Any, ...]] = []
    for each in results:
        rows += zip(
            repeat(each.cell_id), each.replicates, each.seeds, repeat("completed"), each.lengths, each.moves
        )
    insert_matches(session, ("cell_id", "replicate", "seed", "status", "rounds_played", "moves"), rows)
    if sums := {result.cell_id: result.sums for result in results if result.sums}:
        add_sums(session, sums)
    # Not through the rows, whose documents would take longer to load than the matches to store.
    counts = [{"id": result.cell_id, "completed": len(result.replicates)} for result in results]
    update_later(session, CellRow, counts, add=True)
    shard = get(session, Shard, job.owner_id)
    session.delete(current)
    session.delete(shard)
    schedule(session, shard.experiment_id)
