"""Keeping an experiment supplied with matches.

A design is expanded only as play makes room, replicate by replicate across its cells, so that a run
stopped early is balanced. `schedule` runs in each transaction that starts or ends some of its work.
"""

import heapq
from collections.abc import Sequence
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.db.database import announce, topic
from pd_arena.db.pipeline import Query, fetch
from pd_arena.db.rows import add, among, get, table, update_later
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import UNDEALT, UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.db.tables.work import Shard
from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import varied_settings
from pd_arena.game.draws import match_seed
from pd_arena.game.players import PriorMatches
from pd_arena.jobs.growth import grow_cells
from pd_arena.jobs.status import add_jobs, probes_of, set_status
from pd_arena.schema import ACTIVE

Select = TypeVar("Select", bound="sa.Select[*tuple[Any, ...]]")

SHARD_MATCHES = 17_000
SHARD_ROUNDS = 3_400_000
SHARD_CELLS = 200  # each is updated under the write lock, and several shards can share a commit
OPEN_SHARDS = 8

_INSERT = sa.insert(table(MatchRow)).returning(table(MatchRow).c.id)
# These four share one round trip, since the write lock is held meanwhile.
_HOME = sa.select(col(Ledger.home)).where(among(Ledger.id))
_ACTIVE = (
    sa.select(col(MatchRow.cell_id))
    .join(CellRow)
    .where(among(CellRow.experiment_id), UNFINISHED, col(MatchRow.status).in_(ACTIVE))
)
_SHARDS = sa.select(col(Shard.id)).where(among(Shard.experiment_id))
_UNDEALT = sa.select(
    *(
        sa.exists().where(among(CellRow.experiment_id), col(CellRow.live) == live, UNDEALT)
        for live in (True, False)
    )
)


def schedule(session: Session, experiment_id: int) -> None:
    """Add as many matches and shards as an experiment has room for, or mark it completed."""
    experiment = get(session, Experiment, experiment_id)
    announce(session, topic("experiment", experiment_id))
    if experiment.status != "running" or experiment.design is None or experiment.elsewhere:
        return
    if experiment.design.precision:
        grow_cells(session, experiment_id, experiment.design, experiment.design.precision)
    own = (experiment_id,)
    [(pinned_worker,)], active, open_shards, undealt = fetch(
        session,
        [
            Query(_HOME, (experiment.ledger_id,)),
            Query(_ACTIVE, own),
            Query(_SHARDS, own),
            Query(_UNDEALT, own),
        ],
    )
    [(has_live, has_batch)], busy_cells = undealt, [cell_id for (cell_id,) in active]
    added = _next_matches(session, experiment, experiment.design, busy_cells) if has_live else []
    add_jobs(session, "match", added, urgent=False, pinned_worker=pinned_worker)
    shards = [shard_id for (shard_id,) in open_shards]
    while has_batch and len(shards) < OPEN_SHARDS and (shard := _next_shard(session, experiment_id)):
        shards.append(shard.id)
    add_jobs(session, "shard", shards, urgent=False, pinned_worker=pinned_worker)
    if not (active or added or shards or probes_of(session, experiment, ACTIVE)):
        set_status(session, experiment, "completed")


def _furthest_behind(query: Select, experiment_id: int, live: bool, limit: int) -> Select:
    chosen = query.where(col(CellRow.experiment_id) == experiment_id, col(CellRow.live) == live, UNDEALT)
    return chosen.order_by(col(CellRow.dealt), col(CellRow.id)).limit(limit)


def _next_matches(
    session: Session, experiment: Experiment, design: Design, active: Sequence[int]
) -> list[int]:
    """Insert as many matches as there is room for, and give their ids. `active` has the cell of each under way."""
    room = experiment.matches_at_once - len(active)
    if room <= 0:
        return []
    busy = set(active) if _may_persist(design) else set()
    behind = _furthest_behind(select(CellRow), experiment.id, True, room + len(busy))
    cells = {cell.id: cell for cell in session.exec(behind)}
    turns = [(cell.dealt, cell.id) for cell in cells.values() if not (cell.id in busy and _in_order(cell))]
    rows: list[dict[str, Any]] = []
    while turns and len(rows) < room:  # they come sorted, and so are a heap
        cell = cells[heapq.heappop(turns)[1]]
        rows.append(_next_match(session, cell, design.seed or 0))
        if cell.dealt < cell.replicates and not _in_order(cell):
            heapq.heappush(turns, (cell.dealt, cell.id))
    return sorted(session.connection().scalars(_INSERT, rows)) if rows else []


def _may_persist(design: Design) -> bool:
    return design.game.identity == "persistent" or "identity" in varied_settings(design.factors)


def _in_order(cell: CellRow) -> bool:
    """Whether each replicate waits for the one before, to be told how it went."""
    return cell.game.identity == "persistent"


def _prior_matches(session: Session, cell: CellRow) -> PriorMatches | None:
    """What the latest replicate was told, and that match itself if it was completed."""
    latest = session.exec(
        select(MatchRow).where(MatchRow.cell_id == cell.id, MatchRow.replicate == cell.dealt)
    ).first()
    if latest is None or latest.status != "completed":
        return latest.acquaintance if latest else None
    return (latest.acquaintance or PriorMatches()).after(latest.record.moves_a, latest.record.moves_b)


def _next_match(session: Session, cell: CellRow, seed: int) -> dict[str, Any]:
    prior = _prior_matches(session, cell) if _in_order(cell) else None
    cell.dealt = replicate = cell.dealt + 1
    drawn = match_seed(seed, cell.agent_b, replicate)
    new = {"status": "queued", "rounds_played": 0, "moves": b""}
    return {"cell_id": cell.id, "replicate": replicate, "seed": drawn, "acquaintance": prior, **new}


def _next_shard(session: Session, experiment_id: int) -> Shard | None:
    # Not whole rows, whose documents would take long to load.
    columns = select(col(CellRow.id), col(CellRow.dealt), col(CellRow.replicates), col(CellRow.game))
    cells: Sequence[Any] = session.exec(_furthest_behind(columns, experiment_id, False, SHARD_CELLS)).all()
    if not cells:
        return None
    size = min(SHARD_MATCHES, SHARD_ROUNDS // max(cell.game.likely_longest for cell in cells))
    cells = [cell for cell in cells if cell.dealt == cells[0].dealt][:size]
    spans = [
        (cell.id, cell.dealt + 1, min(size // len(cells), cell.replicates - cell.dealt)) for cell in cells
    ]
    update_later(session, CellRow, [{"id": key, "dealt": matches} for key, _, matches in spans], add=True)
    return add(session, Shard(experiment_id=experiment_id, spans=spans))
