"""Work to be done, and the processes that do it."""

import uuid

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.store.tables.columns import NEVER_REUSE_IDS, big_integer, document, reference, serial


class Job(SQLModel, table=True):
    """The right to play one match or shard.

    Every write by a worker checks, in its own transaction, that its job still exists. Taking work over
    replaces the row, so the id is the fence that shuts out a worker that was presumed dead.
    """

    __table_args__ = (sa.Index("ix_job_owner", "kind", "owner_id", unique=True),)

    id: str = Field(default_factory=lambda: uuid.uuid4().hex, primary_key=True)
    kind: str
    owner_id: int = big_integer()
    urgent: bool = False  # somebody is watching: it goes before any experiment
    home: str | None = None  # only this worker may take it: the command that asked for it
    submitted: bool = False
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
