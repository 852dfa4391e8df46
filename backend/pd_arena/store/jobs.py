"""Jobs: written with the work they stand for, handed to the scheduler, then claimed by one worker."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.store.feed import JOBS, announce
from pd_arena.store.rows import among
from pd_arena.store.tables.work import Job

_STOPPING = sa.select(col(Job.id), col(Job.stopping)).where(among(Job.id))


def standing(session: Session, jobs: Iterable[Job]) -> dict[str, bool]:
    """The fence. For each of these jobs that still exists, whether it may go on."""
    session.flush()  # this transaction may itself have stopped some
    rows = session.connection().execute(_STOPPING, {"ids": [job.id for job in jobs]})
    return {job_id: not stopping for job_id, stopping in rows}


def may_go_on(session: Session, job: Job) -> bool:
    return standing(session, [job]).get(job.id, False)


def _jobs_of(session: Session, kind: str, owner_ids: Collection[int]) -> list[Job]:
    ids = list(owner_ids)
    chunks = (ids[start : start + 10_000] for start in range(0, len(ids), 10_000))  # SQL limits parameters
    query = select(Job).where(Job.kind == kind)
    return [job for chunk in chunks for job in session.exec(query.where(col(Job.owner_id).in_(chunk)))]


def add_jobs(
    session: Session, kind: str, owner_ids: Collection[int], *, urgent: bool, home: str | None
) -> None:
    """An owner whose last job is still winding down gets its next one when that is released."""
    busy = {job.owner_id for job in _jobs_of(session, kind, owner_ids)}
    if jobs := [
        Job(kind=kind, owner_id=each, urgent=urgent, home=home) for each in owner_ids if each not in busy
    ]:
        session.add_all(jobs)
        announce(session, JOBS)


def stop_jobs(session: Session, kind: str, owner_ids: Collection[int]) -> None:
    """A job that is being played stays until its calls in flight are recorded."""
    for job in _jobs_of(session, kind, owner_ids):
        if job.worker is None:
            session.delete(job)
        else:
            job.stopping = True
    announce(session, JOBS)


def drop_jobs(session: Session, kind: str, owner_ids: Collection[int]) -> None:
    """Shut out whoever plays these owners, at once."""
    for job in _jobs_of(session, kind, owner_ids):
        session.delete(job)
    announce(session, JOBS)


@dataclass(frozen=True, slots=True)
class Agenda:
    unsubmitted: list[Job]
    wanted: set[str]  # the jobs that this worker holds and should go on with


def agenda(session: Session, worker: str, shared: bool) -> Agenda:
    home = sa.or_(col(Job.home).is_(None), col(Job.home) == worker) if shared else col(Job.home) == worker
    waiting = select(Job).where(home, ~col(Job.submitted), col(Job.worker).is_(None))
    held = select(Job.id).where(Job.worker == worker, ~col(Job.stopping))
    return Agenda(
        list(session.exec(waiting.order_by(col(Job.owner_id)).limit(2000))), set(session.exec(held))
    )


def mark_submitted(session: Session, job_ids: list[str]) -> None:
    session.connection().execute(sa.update(Job).where(col(Job.id).in_(job_ids)).values(submitted=True))


def claim_jobs(session: Session, job_ids: list[str], worker: str) -> list[Job]:
    """The jobs that are now this worker's. The scheduler may deliver one twice, or after it was replaced."""
    found = session.exec(select(Job).where(col(Job.id).in_(job_ids)).order_by(col(Job.owner_id)))
    jobs = [job for job in found if job.worker in (None, worker)]
    for job in jobs:
        job.worker = worker
    return jobs
