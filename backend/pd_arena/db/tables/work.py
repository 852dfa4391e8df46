"""Work to be done, and the processes that do it."""

import secrets
from functools import partial

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import NEVER_REUSE_IDS, big_integer, document, reference, serial

new_job_id = partial(secrets.token_hex, 16)


class Job(SQLModel, table=True):
    """The right to play one match, shard or probe.

    Every write by a worker checks, in its own transaction, that its job still exists. Taking work over
    replaces the row, so the id is the fence that shuts out a worker that was presumed dead.
    """

    __table_args__ = (sa.Index("ix_job_owner", "kind", "owner_id", unique=True),)

    id: str = Field(default_factory=new_job_id, primary_key=True)
    kind: str
    owner_id: int = big_integer()
    urgent: bool = False  # somebody is watching: it goes before any experiment
    home: str | None = None  # the pinned worker, which alone may take it: the command that asked for it
    submitted: bool = False  # it is in the queue
    worker: str | None = None
    stopping: bool = False  # it may record the calls in flight, and send no more


class Shard(SQLModel, table=True):
    """Matches for the batch engine. The row goes in the transaction that stores them."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = serial()
    experiment_id: int = reference("experiment.id", index=True)
    spans: list[tuple[int, int, int]] = document(list[tuple[int, int, int]])  # cell, first replicate, count


class WorkerRow(SQLModel, table=True):
    __tablename__ = "worker"

    id: str = Field(primary_key=True)
    shared: bool  # takes any job, not only its own
    seen_at: float
