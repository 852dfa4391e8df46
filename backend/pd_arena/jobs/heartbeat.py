"""Which workers are alive.

On Postgres each writes a heartbeat. On SQLite all share a machine, so each holds a file lock, which the
system frees the moment its process dies.
"""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session, col, select

from pd_arena.db.database import Database
from pd_arena.db.engine import now, reading, sibling, writing
from pd_arena.db.tables.work import Job, WorkerRow

_UPTIME = sa.text("SELECT extract(epoch FROM clock_timestamp() - pg_postmaster_start_time())")
_DISCONNECT = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE application_name = ANY(:workers) AND datname = current_database() AND state <> 'idle'"
)


class Heartbeat:
    """Shows that this worker is alive, and finds out which others are.

    Its methods block. They bypass group commit, so that a heartbeat never waits behind a frozen writer.
    """

    def __init__(self, db: Database, *, shared: bool, takeover_seconds: float) -> None:
        self._db, self._shared, self._takeover_seconds = db, shared, takeover_seconds
        self._lock: FileLock | None = None

    def beat(self) -> None:
        row = {"id": self._db.process_id, "shared": self._shared}
        with self._db.outages():
            if not self._db.is_sqlite:
                with Session(self._db.engine) as session, session.begin():
                    seen = {"seen_at": now(session)}
                    upsert = insert(WorkerRow).values(row | seen)
                    session.connection().execute(
                        upsert.on_conflict_do_update(index_elements=["id"], set_=seen)
                    )
            elif self._lock is None:
                lock = FileLock(self._lock_path(self._db.process_id), thread_local=False)
                lock.acquire()
                with writing(self._db.engine) as session:
                    session.add(WorkerRow.model_validate({**row, "seen_at": now(session)}))
                self._lock = lock

    def leave(self) -> None:
        if self._lock:
            self._lock.release()
            self._forget(self._db.process_id)

    def _lock_path(self, worker: str) -> Path:
        return sibling(self._db.url, "run") / f"{worker}.lock"

    def _forget(self, worker: str) -> None:
        with suppress(OSError):
            self._lock_path(worker).unlink()

    def _is_alive(self, worker: WorkerRow, silent_seconds: float) -> bool:
        if worker.id == self._db.process_id:
            return True
        if not self._db.is_sqlite:
            return silent_seconds < self._takeover_seconds
        try:
            with FileLock(self._lock_path(worker.id), blocking=False):
                pass
        except Timeout:
            return True
        self._forget(worker.id)
        return False

    def living(self) -> list[WorkerRow]:
        return self._living_and_dead()[0]

    def dead(self) -> list[str]:
        """The workers that are gone. On Postgres they lose their open transactions, and so their locks."""
        dead = self._living_and_dead()[1]
        if dead and not self._db.is_sqlite:
            with self._db.outages(), self._db.engine.begin() as connection, suppress(sa.exc.ProgrammingError):
                connection.execute(_DISCONNECT, {"workers": dead})  # refused for another role's sessions
        return dead

    def _living_and_dead(self) -> tuple[list[WorkerRow], list[str]]:
        with self._db.outages(), reading(self._db.engine) as session:
            time, workers = now(session), session.exec(select(WorkerRow)).all()
            holders = session.exec(select(Job.worker).where(col(Job.worker).is_not(None)).distinct()).all()
            # Nobody could write a heartbeat while Postgres was down, so that time is held against nobody.
            uptime = 0.0 if self._db.is_sqlite else float(session.connection().execute(_UPTIME).scalar_one())
        living = [worker for worker in workers if self._is_alive(worker, min(time - worker.seen_at, uptime))]
        known = {worker.id for worker in workers} | {str(holder) for holder in holders}
        return living, sorted(known - {worker.id for worker in living} - {self._db.process_id})
