"""Keeping an experiment supplied with matches.

A design is expanded only as play makes room, replicate by replicate across its cells, so that a run
stopped early is balanced. `advance` runs in each transaction that starts or ends some of its work.
"""

from sqlmodel import Session, col, select

from pd_arena.experiments.design import Design
from pd_arena.game.acquaintance import Acquaintance
from pd_arena.game.draws import match_seeds
from pd_arena.store.feed import announce, topic
from pd_arena.store.halting import set_status, shard_ids, unfinished_matches
from pd_arena.store.jobs import add_jobs
from pd_arena.store.rows import add, get
from pd_arena.store.status import ACTIVE
from pd_arena.store.tables.calls import Ledger
from pd_arena.store.tables.games import Cell, Experiment, Match
from pd_arena.store.tables.work import Shard

SHARD_MATCHES = 17_000
SHARD_ROUNDS = 3_400_000
OPEN_SHARDS = 8


def advance(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    announce(session, topic("experiment", experiment_id))
    if experiment.status != "running" or experiment.design is None:
        return
    home = get(session, Ledger, experiment.ledger_id).home
    active = unfinished_matches(session, experiment_id, ACTIVE)
    dealt = _deal_matches(session, experiment, experiment.design, active)
    add_jobs(session, "match", [match.id for match in dealt], urgent=False, home=home)
    shards = shard_ids(session, experiment_id)
    while len(shards) < OPEN_SHARDS and (shard := _deal_shard(session, experiment_id)):
        shards.append(shard.id)
    add_jobs(session, "shard", shards, urgent=False, home=home)
    if not (active or dealt or shards):
        set_status(session, experiment, "completed")


def _furthest_behind(session: Session, experiment_id: int, live: bool, limit: int) -> list[Cell]:
    query = select(Cell).where(
        Cell.experiment_id == experiment_id, Cell.live == live, Cell.dealt < Cell.replicates
    )
    return list(session.exec(query.order_by(col(Cell.dealt), col(Cell.id)).limit(limit)))


def _deal_matches(
    session: Session, experiment: Experiment, design: Design, active: list[Match]
) -> list[Match]:
    room = experiment.matches_at_once - len(active)
    if room <= 0:
        return []
    busy = {match.cell_id for match in active} if _may_persist(design) else set()
    cells = [
        cell
        for cell in _furthest_behind(session, experiment.id, True, room + len(busy))
        if not (cell.id in busy and _in_order(cell))
    ]
    matches: list[Match] = []
    while cells and len(matches) < room:
        cell = min(cells, key=lambda cell: (cell.dealt, cell.id))
        matches.append(_next_match(session, cell, design.seed or 0))
        if cell.dealt == cell.replicates or _in_order(cell):
            cells.remove(cell)
    session.add_all(matches)
    session.flush()
    return matches


def _may_persist(design: Design) -> bool:
    return design.game.identity == "persistent" or "identity" in design.factors


def _in_order(cell: Cell) -> bool:
    """Whether each replicate waits for the one before, to be told how it went."""
    return cell.game.identity == "persistent"


def _acquaintance(session: Session, cell: Cell) -> Acquaintance | None:
    """What the latest replicate was told, and that match itself if it was completed."""
    latest = session.exec(
        select(Match).where(Match.cell_id == cell.id, Match.replicate == cell.dealt)
    ).first()
    if latest is None or latest.status != "completed":
        return latest.acquaintance if latest else None
    return (latest.acquaintance or Acquaintance()).after(latest.record.moves_a, latest.record.moves_b)


def _next_match(session: Session, cell: Cell, seed: int) -> Match:
    acquaintance = _acquaintance(session, cell) if _in_order(cell) else None
    cell.dealt += 1
    seeds = match_seeds(seed, cell.agent_b, range(cell.dealt, cell.dealt + 1))
    return Match(cell_id=cell.id, replicate=cell.dealt, seed=int(seeds[0]), acquaintance=acquaintance)


def _deal_shard(session: Session, experiment_id: int) -> Shard | None:
    cells = _furthest_behind(session, experiment_id, False, 500)
    if not cells:
        return None
    size = min(SHARD_MATCHES, SHARD_ROUNDS // max(cell.game.likely_longest for cell in cells))
    cells = [cell for cell in cells if cell.dealt == cells[0].dealt][:size]
    spans = []
    for cell in cells:
        matches = min(size // len(cells), cell.replicates - cell.dealt)
        spans.append((cell.id, cell.dealt + 1, matches))
        cell.dealt += matches
    return add(session, Shard(experiment_id=experiment_id, spans=spans))
