"""Probes and comprehension checks, and the answers that they have gathered."""

import time

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import (
    NEVER_REUSE_IDS,
    big_integer,
    document,
    optional_document,
    reference,
    serial,
    word,
)
from pd_arena.probes.questions import Script
from pd_arena.schema import Reason, Status


class Probe(SQLModel, table=True):
    """A probe, a comprehension check or a test chat, as `kind` says."""

    __tablename__ = "inquiry"
    __table_args__ = NEVER_REUSE_IDS

    id: int = serial()
    kind: str
    agent: str = Field(index=True)
    status: Status = word("queued")
    error: Reason | None = optional_document(Reason)
    ledger_id: int = reference("ledger.id", index=True)
    script: Script = document(Script)
    total: int  # questions
    answered: int = 0
    policy: str | None = None  # the slug that a probe's distilled copy was given
    validation_id: int | None = big_integer(None)  # the latest experiment played to test that copy
    created_at: float = Field(default_factory=time.time)
    # The battery that it is a part of. It then shares that experiment's ledger, and stops and resumes with it.
    experiment_id: int | None = Field(default=None, sa_type=sa.BigInteger, index=True)


class FindingRow(SQLModel, table=True):
    """The answer to one question of a probe, a check or a chat."""

    __tablename__ = "finding"

    inquiry_id: int = reference("inquiry.id", primary_key=True)
    number: int = Field(primary_key=True)
    value: str | None = None
    text: str | None = None
    reasked: bool = False
    p_cooperate: float | None = None
