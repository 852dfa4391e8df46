"""Starting, stopping, resuming and deleting single matches."""

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.errors import Conflict
from pd_arena.experiments.expansion import Matchup
from pd_arena.store.agents import enrol_bundled
from pd_arena.store.dealing import advance
from pd_arena.store.feed import announce, topic
from pd_arena.store.halting import set_status, stop_matches
from pd_arena.store.jobs import add_jobs, drop_jobs
from pd_arena.store.ledgers import open_ledger, reopen_ledger
from pd_arena.store.rows import add, get, remove
from pd_arena.store.status import ACTIVE, Reason, Status
from pd_arena.store.tables.calls import Call, Ledger
from pd_arena.store.tables.games import UNFINISHED, Cell, Experiment, Match, TurnRow


def new_cell(matchup: Matchup, ledger_id: int, *, live: bool, experiment_id: int | None = None) -> Cell:
    a, b = matchup.a, matchup.b
    return Cell(
        experiment_id=experiment_id,
        ledger_id=ledger_id,
        agent_a=a.slug,
        agent_b=b.slug,
        live=live,
        game=matchup.game,
        factors=matchup.factors,
        a=a,
        b=b,
    )


def get_match(session: Session, match_id: int) -> tuple[Match, Cell]:
    match = get(session, Match, match_id)
    return match, get(session, Cell, match.cell_id)


def is_secret(match: Match, cell: Cell) -> bool:
    """While a person may still move, the seed and the open round's calls would tell them too much."""
    return cell.human_seat is not None and match.status not in ("completed", "cancelled")


def add_match(session: Session, matchup: Matchup, seed: int, pace_ms: int, home: str | None) -> int:
    enrol_bundled(session, {each.slug: each.agent for each in (matchup.a, matchup.b) if each.agent})
    cell = new_cell(matchup, open_ledger(session, home).id, live=True)
    cell.dealt, cell.pace_ms = 1, pace_ms
    match = add(session, Match(cell_id=add(session, cell).id, seed=seed))
    add_jobs(session, "match", [match.id], urgent=True, home=home)
    return match.id


def stop_match(session: Session, match_id: int, status: Status, reason: Reason | None = None) -> None:
    match, cell = get_match(session, match_id)
    if match.status == "completed" or not cell.live:
        raise Conflict(f"Match {match_id} is over, so there is nothing to stop.")
    stop_matches(session, [match], status, reason)
    if cell.experiment_id is not None:
        advance(session, cell.experiment_id)


def resume_match(session: Session, match_id: int, home: str | None) -> None:
    match, cell = get_match(session, match_id)
    if match.status == "completed" or not cell.live:
        raise Conflict(f"Match {match_id} is over, so there is nothing to resume. Start a rematch instead.")
    if match.status in ACTIVE:
        return
    if cell.human_seat and not is_secret(match, cell):
        raise Conflict(
            f"Match {match_id} was cancelled, which gave away its seed, so a person cannot play on. "
            "Start a rematch, or fork it."
        )
    experiment = get(session, Experiment, cell.experiment_id) if cell.experiment_id else None
    if experiment and experiment.status not in ("running", "completed"):
        raise Conflict(
            f"This match belongs to experiment {experiment.id}, which is {experiment.status}. Resume that."
        )
    if experiment is None or experiment.status == "completed":
        reopen_ledger(session, cell.ledger_id, home)
    if experiment:
        set_status(session, experiment, "running")
    set_status(session, match, "queued")
    add_jobs(session, "match", [match.id], urgent=experiment is None, home=home)


def delete_match(session: Session, match_id: int) -> None:
    _, cell = get_match(session, match_id)
    if cell.experiment_id is not None:
        raise Conflict(
            f"Match {match_id} is part of experiment {cell.experiment_id}, whose results would change without it. "
            "Delete the experiment instead."
        )
    delete_cells(session, cell.ledger_id)
    remove(session, Ledger, Ledger.id == cell.ledger_id)


def delete_cells(session: Session, ledger_id: int) -> None:
    """Delete the cells that one ledger pays for, with their matches, turns and calls."""
    matches = select(Match.id).where(
        col(Match.cell_id).in_(sa.select(col(Cell.id)).where(col(Cell.ledger_id) == ledger_id))
    )
    unfinished = session.exec(matches.where(UNFINISHED)).all()
    drop_jobs(session, "match", unfinished)
    for match_id in unfinished:
        announce(session, topic("match", match_id))
    remove(session, Call, Call.ledger_id == ledger_id)
    remove(session, TurnRow, col(TurnRow.match_id).in_(matches))
    remove(session, Match, col(Match.id).in_(matches))
    remove(session, Cell, Cell.ledger_id == ledger_id)
