"""The end of a job: given back by its worker, or taken from one that died."""

from sqlmodel import Session, col, select

from pd_arena.calls.log import write_off_calls
from pd_arena.db.rows import get, remove
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import CellRow, MatchRow
from pd_arena.db.tables.probes import Probe
from pd_arena.db.tables.work import Job, Shard, WorkerRow
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import Stop, add_jobs, offer_again, set_status, stop_owner


def release(session: Session, job: Job, why: Stop | None = None) -> None:
    """Delete a job. If its owner is still to be played, a new job takes its place."""
    if why:
        stop_owner(session, job, why)
    current = session.get(Job, job.id)
    if current is None:
        return
    session.delete(current)
    session.flush()
    write_off_calls(session, job.kind, job.owner_id)
    if job.kind == "match":
        match = get(session, MatchRow, job.owner_id)
        cell = get(session, CellRow, match.cell_id)
        _queue_again(session, job, match, cell.ledger_id)
        if cell.experiment_id is not None:
            schedule(session, cell.experiment_id)
    elif job.kind == "shard":
        schedule(session, get(session, Shard, job.owner_id).experiment_id)
    else:
        probe = get(session, Probe, job.owner_id)
        _queue_again(session, job, probe, probe.ledger_id)
        if probe.experiment_id is not None:
            schedule(session, probe.experiment_id)


def _queue_again(session: Session, job: Job, owner: MatchRow | Probe, ledger_id: int) -> None:
    if owner.status in ("queued", "running"):
        set_status(session, owner, "queued")
        pinned_worker = get(session, Ledger, ledger_id).home
        add_jobs(session, job.kind, [owner.id], urgent=job.urgent, pinned_worker=pinned_worker)


def take_over(session: Session, workers: list[str]) -> None:
    """Forget these workers, and offer their work to the rest."""
    remove(session, WorkerRow, col(WorkerRow.id).in_(workers))
    for ledger in session.exec(select(Ledger).where(col(Ledger.home).in_(workers))).all():
        ledger.home = None
    for job in session.exec(select(Job).where(col(Job.worker).in_(workers))).all():
        release(session, job)
    offer_again(session, col(Job.home).in_(workers))
