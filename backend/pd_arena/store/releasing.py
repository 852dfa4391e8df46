"""The end of a job: given back by its worker, or taken from one that died."""

from sqlmodel import Session, col, select

from pd_arena.store.dealing import advance
from pd_arena.store.feed import JOBS, announce
from pd_arena.store.halting import Halt, halt, set_status
from pd_arena.store.jobs import add_jobs
from pd_arena.store.ledgers import write_off_calls
from pd_arena.store.rows import get, remove
from pd_arena.store.tables.calls import Ledger
from pd_arena.store.tables.games import Cell, Match
from pd_arena.store.tables.inquiries import Inquiry
from pd_arena.store.tables.work import Job, Shard, WorkerRow


def release(session: Session, job: Job, why: Halt | None = None) -> None:
    """Delete a job. If its owner is still to be played, a new job takes its place."""
    if why:
        halt(session, job, why)
    current = session.get(Job, job.id)
    if current is None:
        return
    session.delete(current)
    session.flush()
    write_off_calls(session, job.kind, job.owner_id)
    _CARRY_ON[job.kind](session, job)


def _carry_on_match(session: Session, job: Job) -> None:
    match = get(session, Match, job.owner_id)
    cell = get(session, Cell, match.cell_id)
    _queue_again(session, job, match, cell.ledger_id)
    if cell.experiment_id is not None:
        advance(session, cell.experiment_id)


def _carry_on_shard(session: Session, job: Job) -> None:
    advance(session, get(session, Shard, job.owner_id).experiment_id)


def _carry_on_inquiry(session: Session, job: Job) -> None:
    inquiry = get(session, Inquiry, job.owner_id)
    _queue_again(session, job, inquiry, inquiry.ledger_id)


def _queue_again(session: Session, job: Job, owner: Match | Inquiry, ledger_id: int) -> None:
    if owner.status in ("queued", "running"):
        set_status(session, owner, "queued")
        add_jobs(session, job.kind, [owner.id], urgent=job.urgent, home=get(session, Ledger, ledger_id).home)


_CARRY_ON = {"match": _carry_on_match, "shard": _carry_on_shard, "inquiry": _carry_on_inquiry}


def take_over(session: Session, workers: list[str]) -> None:
    """Forget these workers, and offer their work to the rest."""
    remove(session, WorkerRow, col(WorkerRow.id).in_(workers))
    for ledger in session.exec(select(Ledger).where(col(Ledger.home).in_(workers))).all():
        ledger.home = None
    # The scheduler may have handed them jobs that they never claimed, so every unclaimed job is offered anew.
    for job in session.exec(select(Job)).all():
        if job.worker in workers:
            release(session, job)
        elif job.worker is None and (job.home is None or job.home in workers):
            session.delete(job)
            session.flush()
            session.add(Job(kind=job.kind, owner_id=job.owner_id, urgent=job.urgent))
    announce(session, JOBS)
