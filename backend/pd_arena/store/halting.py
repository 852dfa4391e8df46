"""Stopping play: one match, or everything that its experiment has under way."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from pd_arena.store.feed import announce, topic
from pd_arena.store.jobs import drop_jobs, stop_jobs
from pd_arena.store.rows import get
from pd_arena.store.status import ACTIVE, Reason, Status
from pd_arena.store.tables.games import UNFINISHED, Cell, Experiment, Match
from pd_arena.store.tables.work import Job, Shard


@dataclass(frozen=True, slots=True)
class Halt:
    status: Status
    reason: Reason
    spreads: bool = False  # the cause would meet every match of the experiment


def set_status(
    session: Session, row: Match | Experiment, status: Status, error: Reason | None = None
) -> None:
    row.status, row.error = status, error
    announce(session, topic(str(row.__tablename__), row.id))


def unfinished_matches(session: Session, experiment_id: int, statuses: tuple[Status, ...]) -> list[Match]:
    query = select(Match).join(Cell).where(Cell.experiment_id == experiment_id, col(Cell.live), UNFINISHED)
    return list(session.exec(query.where(col(Match.status).in_(statuses)).order_by(col(Match.id))))


def stop_matches(session: Session, matches: list[Match], status: Status, reason: Reason | None) -> None:
    for match in matches:
        set_status(session, match, status, reason)
    stop_jobs(session, "match", [match.id for match in matches])


def shard_ids(session: Session, experiment_id: int) -> list[int]:
    return list(session.exec(select(Shard.id).where(Shard.experiment_id == experiment_id)))


def stop_experiment(session: Session, experiment: Experiment, status: Status, reason: Reason | None) -> None:
    set_status(session, experiment, status, reason)
    drop_jobs(session, "shard", shard_ids(session, experiment.id))
    if status == "cancelled":
        stop_matches(session, unfinished_matches(session, experiment.id, (*ACTIVE, "paused")), status, None)
    else:
        stop_matches(session, unfinished_matches(session, experiment.id, ACTIVE), "paused", reason)


def halt(session: Session, job: Job, why: Halt) -> None:
    """Stop a job's owner, unless the job was already stopped or taken over."""
    current = session.get(Job, job.id)
    if current is None or current.stopping:
        return
    if job.kind == "shard":
        experiment_id: int | None = get(session, Shard, job.owner_id).experiment_id
    else:
        match = get(session, Match, job.owner_id)
        stop_matches(session, [match], why.status, why.reason)
        experiment_id = get(session, Cell, match.cell_id).experiment_id
    if experiment_id is not None and (why.spreads or job.kind == "shard"):
        stop_experiment(session, get(session, Experiment, experiment_id), why.status, why.reason)
