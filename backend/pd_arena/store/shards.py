"""What a worker reads and writes to play a shard."""

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.experiments.batches import Span, SpanResult
from pd_arena.store.bulk import insert_matches
from pd_arena.store.dealing import advance
from pd_arena.store.rows import by_id, get
from pd_arena.store.tables.games import Cell, Experiment
from pd_arena.store.tables.work import Job, Shard


def read_shard(session: Session, shard_id: int) -> list[Span]:
    shard = session.get(Shard, shard_id)
    if shard is None:
        return []
    design = get(session, Experiment, shard.experiment_id).design
    assert design is not None and design.seed is not None
    cells = by_id(session, Cell, [cell_id for cell_id, _, _ in shard.spans])
    return [
        Span(
            shard.experiment_id,
            cell.id,
            cell.game,
            cell.a,
            cell.b,
            design.seed,
            range(first, first + matches),
        )
        for cell_id, first, matches in shard.spans
        for cell in [cells[cell_id]]
    ]


def save_shard(session: Session, job: Job, results: list[SpanResult]) -> None:
    current = session.get(Job, job.id)
    if current is None:
        return
    rows = [
        (result.cell_id, replicate, seed, "completed", rounds, moves)
        for result in results
        for replicate, seed, rounds, moves in zip(
            result.replicates, result.seeds, result.lengths, result.moves, strict=True
        )
    ]
    insert_matches(session, ("cell_id", "replicate", "seed", "status", "rounds_played", "moves"), rows)
    # Not through the rows, whose documents would take longer to load than the matches to store.
    added = sa.case({result.cell_id: len(result.replicates) for result in results}, value=Cell.id)
    played = col(Cell.id).in_([result.cell_id for result in results])
    session.exec(sa.update(Cell).where(played).values(completed=Cell.completed + added))
    shard = get(session, Shard, job.owner_id)
    session.delete(current)
    session.delete(shard)
    advance(session, shard.experiment_id)
