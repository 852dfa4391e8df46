"""A job's status: added with its work, claimed by one worker, and stopped along with the work that it stands for."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.db.database import JOBS, announce, topic
from pd_arena.db.pipeline import Fetched, Query, execute_later, fetch
from pd_arena.db.rows import get, ids_by, insert_later, table, update_later
from pd_arena.db.tables.games import UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.db.tables.probes import Probe
from pd_arena.db.tables.work import Job, Shard, new_job_id
from pd_arena.schema import ACTIVE, Reason, Status

_STOPPING = ids_by(Job.id, Job.stopping)


def check_fence(session: Session, jobs: Iterable[Job]) -> dict[str, bool]:
    """For each of these jobs that still exists, whether it may go on.

    This is the fence: every write by a worker asks it first, so a worker that was replaced changes nothing.
    """
    return read_fence(*fetch(session, [fence_of(jobs)]))


def read_fence(rows: Fetched) -> dict[str, bool]:
    """The answer to `fence_of`, for a write that fetches it along with other rows."""
    return {job_id: not stopping for ids, stopping in rows for job_id in ids.split()}


def fence_of(jobs: Iterable[Job]) -> Query:
    """The query that `check_fence` reads for these jobs."""
    return Query(_STOPPING, tuple(job.id for job in jobs))


def may_go_on(session: Session, job: Job) -> bool:
    """`check_fence` for one job."""
    return check_fence(session, [job]).get(job.id, False)


def _jobs_of(kind: str, owner_ids: Collection[int]) -> Iterator[Any]:
    """Conditions for these owners' jobs, a part at a time, since SQL limits the number of parameters."""
    ids = list(owner_ids)
    for start in range(0, len(ids), 10_000):
        yield sa.and_(col(Job.kind) == kind, col(Job.owner_id).in_(ids[start : start + 10_000]))


def add_jobs(
    session: Session, kind: str, owner_ids: Collection[int], *, urgent: bool, pinned_worker: str | None
) -> None:
    """Give matches, shards or probes a job each. One whose last job is still ending gets its next after that."""
    busy = {
        each for some in _jobs_of(kind, owner_ids) for each in session.exec(select(Job.owner_id).where(some))
    }
    if jobs := [_new_job(kind, each, urgent, pinned_worker) for each in owner_ids if each not in busy]:
        insert_later(session, Job, jobs)
        announce(session, JOBS)


def _new_job(kind: str, owner_id: int, urgent: bool, pinned_worker: str | None) -> dict[str, Any]:
    row = {"id": new_job_id(), "kind": kind, "owner_id": owner_id, "urgent": urgent, "home": pinned_worker}
    return row | {"submitted": False, "stopping": False}


def stop_jobs(session: Session, kind: str, owner_ids: Collection[int]) -> None:
    """Stop these owners' jobs. One that is being played stays until its calls in flight are recorded."""
    for some in _jobs_of(kind, owner_ids):
        session.exec(sa.delete(Job).where(some, col(Job.worker).is_(None)))
        session.exec(sa.update(Job).where(some).values(stopping=True))
    announce(session, JOBS)


def drop_jobs(session: Session, kind: str, owner_ids: Collection[int]) -> None:
    """Shut out whoever plays these owners, at once."""
    ids = ", ".join(f"{each:d}" for each in owner_ids) or "NULL"
    execute_later(session, f"DELETE FROM job WHERE kind = ? AND owner_id IN ({ids})", [kind], table(Job))
    announce(session, JOBS)


@dataclass(frozen=True, slots=True)
class Agenda:
    """What a worker has to attend to."""

    unsubmitted: list[Job]
    wanted: set[str]  # the jobs that this worker holds and should go on with


def agenda(session: Session, worker: str, shared: bool) -> Agenda:
    """The jobs that a worker is to hand to the queue, and those that it is to go on playing."""
    pinned_worker = (
        sa.or_(col(Job.home).is_(None), col(Job.home) == worker) if shared else col(Job.home) == worker
    )
    waiting = select(Job).where(pinned_worker, ~col(Job.submitted), col(Job.worker).is_(None))
    held = select(Job.id).where(Job.worker == worker, ~col(Job.stopping))
    return Agenda(
        list(session.exec(waiting.order_by(col(Job.owner_id)).limit(2000))), set(session.exec(held))
    )


def offer_again(session: Session, *chosen: Any) -> None:
    """Replace the `chosen` jobs that nobody holds, so that they are queued anew for any worker."""
    session.flush()
    unheld = sa.delete(Job).where(col(Job.worker).is_(None), *chosen)
    jobs = session.connection().execute(unheld.returning(col(Job.kind), col(Job.owner_id), col(Job.urgent)))
    insert_later(session, Job, [_new_job(*job, None) for job in jobs.all()])
    announce(session, JOBS)


def mark_submitted(session: Session, job_ids: list[str]) -> None:
    update_later(session, Job, [{"id": job_id, "submitted": True} for job_id in job_ids])


def claim_jobs(session: Session, job_ids: list[str], worker: str) -> list[Job]:
    """Claim jobs, and give those that are now this worker's. The queue may deliver one twice, or too late."""
    chosen = col(Job.id).in_(job_ids)
    session.exec(sa.update(Job).where(chosen, col(Job.worker).is_(None)).values(worker=worker))
    return list(session.exec(select(Job).where(chosen, Job.worker == worker).order_by(col(Job.owner_id))))


@dataclass(frozen=True, slots=True)
class Stop:
    """The status that stopped play is to have, and why."""

    status: Status
    reason: Reason
    spreads: bool = False  # the cause would meet every match of the experiment


def set_status(
    session: Session, row: MatchRow | Experiment | Probe, status: Status, error: Reason | None = None
) -> None:
    """Change a status, and tell its viewers."""
    row.status, row.error = status, error
    announce(session, topic(str(row.__tablename__), row.id))


def set_statuses(session: Session, match_ids: list[int], status: Status) -> None:
    """`set_status` for many matches, which it does not load."""
    update_later(session, MatchRow, [{"id": each, "status": status, "error": None} for each in match_ids])
    for match_id in match_ids:
        announce(session, topic("match", match_id))


def unfinished_matches(session: Session, experiment_id: int, statuses: tuple[Status, ...]) -> list[MatchRow]:
    query = (
        select(MatchRow)
        .join(CellRow)
        .where(CellRow.experiment_id == experiment_id, col(CellRow.live), UNFINISHED)
    )
    return list(session.exec(query.where(col(MatchRow.status).in_(statuses)).order_by(col(MatchRow.id))))


def stop_matches(session: Session, matches: list[MatchRow], status: Status, reason: Reason | None) -> None:
    for match in matches:
        set_status(session, match, status, reason)
    stop_jobs(session, "match", [match.id for match in matches])


def shard_ids(session: Session, experiment_id: int) -> list[int]:
    return list(session.exec(select(Shard.id).where(Shard.experiment_id == experiment_id)))


def probes_of(session: Session, experiment: Experiment, statuses: tuple[Status, ...] = ()) -> list[Probe]:
    """The probe and the check of a battery, or those of them that have one of these statuses."""
    if experiment.battery is None:
        return []
    query = select(Probe).where(Probe.experiment_id == experiment.id).order_by(col(Probe.id))
    return [probe for probe in session.exec(query) if not statuses or probe.status in statuses]


def stop_experiment(session: Session, experiment: Experiment, status: Status, reason: Reason | None) -> None:
    set_status(session, experiment, status, reason)
    drop_jobs(session, "shard", shard_ids(session, experiment.id))
    stopped: tuple[Status, ...] = (*ACTIVE, "paused")
    if status != "cancelled":
        stopped, status = ACTIVE, "paused"
    stop_matches(session, unfinished_matches(session, experiment.id, stopped), status, reason)
    for probe in probes_of(session, experiment, stopped):
        stop_probe(session, probe, status, reason)


def stop_probe(session: Session, probe: Probe, status: Status, reason: Reason | None) -> None:
    set_status(session, probe, status, reason)
    stop_jobs(session, "inquiry", [probe.id])


def stop_owner(session: Session, job: Job, why: Stop) -> None:
    """Stop a job's owner, unless the job was already stopped or taken over."""
    if not may_go_on(session, job):
        return
    experiment_id = None
    if job.kind == "match":
        match = get(session, MatchRow, job.owner_id)
        stop_matches(session, [match], why.status, why.reason)
        experiment_id = get(session, CellRow, match.cell_id).experiment_id if why.spreads else None
    elif job.kind == "shard":
        experiment_id = get(session, Shard, job.owner_id).experiment_id
    else:
        probe = get(session, Probe, job.owner_id)
        stop_probe(session, probe, why.status, why.reason)
        experiment_id = probe.experiment_id if why.spreads else None
    experiment = get(session, Experiment, experiment_id) if experiment_id else None
    if experiment and not experiment.room:  # there the rest of the class plays on
        stop_experiment(session, experiment, why.status, why.reason)


class Stopped(Exception):
    """Play ends here. Without `why`, the reason is already in the database, or the worker is leaving."""

    def __init__(self, why: Stop | None = None) -> None:
        self.why = why


@dataclass(frozen=True, slots=True)
class RunningJob:
    """A job in a worker's hands. It is asked to stop and never cancelled, so a call in flight is recorded."""

    job: Job
    stop: asyncio.Event = field(default_factory=asyncio.Event)

    async def sleep(self, seconds: float) -> None:
        """Wait, and raise `Stopped` as soon as the job is asked to stop."""
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.stop.wait()
        if self.stop.is_set():
            raise Stopped
