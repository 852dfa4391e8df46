"""Named locks that are freed when their process dies, whether or not it is a worker."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import sqlalchemy as sa
from filelock import FileLock, Timeout

from pd_arena.db.database import Database
from pd_arena.db.engine import sibling


def try_lock(db: Database, name: str) -> AbstractContextManager[bool]:
    """Hold a lock while the block lasts. Gives False, and does not wait, if somebody else has it."""
    return _file_lock(db, name) if db.is_sqlite else _advisory_lock(db, name)


@contextmanager
def _file_lock(db: Database, name: str) -> Iterator[bool]:
    path = sibling(db.url, "run") / f"{name}.lock"
    lock = FileLock(path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()


@contextmanager
def _advisory_lock(db: Database, name: str) -> Iterator[bool]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with db.outages(), db.engine.connect() as connection:
        connection.detach()  # the lock lasts as long as the connection, which must not go back to the pool
        taken = connection.scalar(sa.select(sa.func.pg_try_advisory_lock(sa.literal(key, sa.BigInteger))))
        connection.commit()
        yield bool(taken)
