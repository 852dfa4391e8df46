"""Stopping play: one match or inquiry, or everything that an experiment has under way."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlmodel import Session, col, select

from pd_arena.store.feed import announce, topic
from pd_arena.store.jobs import drop_jobs, may_go_on, stop_jobs
from pd_arena.store.rows import get
from pd_arena.store.status import ACTIVE, Reason, Status
from pd_arena.store.tables.games import UNFINISHED, Cell, Experiment, Match
from pd_arena.store.tables.inquiries import Inquiry
from pd_arena.store.tables.work import Job, Shard


@dataclass(frozen=True, slots=True)
class Halt:
    status: Status
    reason: Reason
    spreads: bool = False  # the cause would meet every match of the experiment


def set_status(
    session: Session, row: Match | Experiment | Inquiry, status: Status, error: Reason | None = None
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


def stop_inquiry(session: Session, inquiry: Inquiry, status: Status, reason: Reason | None) -> None:
    set_status(session, inquiry, status, reason)
    stop_jobs(session, "inquiry", [inquiry.id])


def halt(session: Session, job: Job, why: Halt) -> None:
    """Stop a job's owner, unless the job was already stopped or taken over."""
    if may_go_on(session, job):
        _HALTS[job.kind](session, job.owner_id, why)


def _halt_match(session: Session, match_id: int, why: Halt) -> None:
    match = get(session, Match, match_id)
    stop_matches(session, [match], why.status, why.reason)
    experiment_id = get(session, Cell, match.cell_id).experiment_id
    if experiment_id is not None and why.spreads:
        stop_experiment(session, get(session, Experiment, experiment_id), why.status, why.reason)


def _halt_shard(session: Session, shard_id: int, why: Halt) -> None:
    experiment = get(session, Experiment, get(session, Shard, shard_id).experiment_id)
    stop_experiment(session, experiment, why.status, why.reason)


def _halt_inquiry(session: Session, inquiry_id: int, why: Halt) -> None:
    stop_inquiry(session, get(session, Inquiry, inquiry_id), why.status, why.reason)


_HALTS: dict[str, Callable[[Session, int, Halt], None]] = {
    "match": _halt_match,
    "shard": _halt_shard,
    "inquiry": _halt_inquiry,
}
