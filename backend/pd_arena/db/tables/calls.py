"""The call log, and the rows that hold budgets and provider limits across workers."""

from typing import Any, Literal

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import (
    NEVER_REUSE_IDS,
    big_integer,
    document,
    optional_document,
    partial_index,
    reference,
    serial,
    word,
)
from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.stored_requests import unpack_request
from pd_arena.schema import Reason

# `failed` was not billed. `unconfirmed` was lost to a timeout or a crash, and may have been.
CallState = Literal["sent", "answered", "failed", "unconfirmed"]

IN_FLIGHT = sa.text("state = 'sent'")


class Ledger(SQLModel, table=True):
    """The budget and the running totals of one experiment or lone match."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = serial()
    budget_usd: float | None = None
    budget_calls: int | None = big_integer(None)
    calls: int = 0
    failed_calls: int = 0
    unconfirmed_calls: int = 0
    unpriced_calls: int = 0
    input_tokens: int = big_integer()
    output_tokens: int = big_integer()
    cost_usd: float = 0
    unconfirmed_usd: float = 0
    # The most by which a call cost more than its worst case, as behind a proxy that adds to prompts.
    overrun_usd: float = 0
    home: str | None = None  # the worker that its jobs are pinned to, if any
    opened_at: float = 0  # its latest start or resume
    proven: list[str] = document(list[str])  # the models that have answered since then


class Call(SQLModel, table=True):
    """One HTTP request to a model. The row is committed before the request is sent."""

    __table_args__ = (
        sa.Index("ix_call_owner", "owner_kind", "owner_id", "round"),
        sa.Index("ix_call_model", "provider", "model", "id"),
        partial_index("ix_call_in_flight", "provider", IN_FLIGHT),
        NEVER_REUSE_IDS,
    )

    id: int = serial()
    ticket: str = Field(unique=True)
    ledger_id: int = reference("ledger.id", index=True)
    owner_kind: str
    owner_id: int = big_integer()
    round: int
    seat: str
    phase: str
    step: int
    attempt: int
    provider: str
    model: str
    state: CallState = word("sent")
    sent_at: float
    reserved_usd: float | None = None
    latency_ms: float | None = None
    input_tokens: int | None = big_integer(None)
    output_tokens: int | None = big_integer(None)
    cost_usd: float | None = None
    error: Reason | None = optional_document(Reason)
    reading: Reading | None = optional_document(Reading)
    refused_parameters: list[str] = document(list[str])
    request: dict[str, Any] = document(dict[str, Any])
    reply: Reply | None = optional_document(Reply)
    packed_request: bytes | None = None

    @property
    def sent_request(self) -> dict[str, Any]:
        """The body exactly as sent, from whichever of its two columns `request_columns` put it in."""
        return self.request if self.packed_request is None else unpack_request(self.packed_request)


class ProviderRow(SQLModel, table=True):
    """What all workers know of one provider's limits. Times are on the database's clock."""

    __tablename__ = "provider"

    name: str = Field(primary_key=True)
    next_call_at: float = 0  # by the limit on calls per minute
    quiet_until: float = 0  # by a Retry-After
    allowance: float | None = None  # calls in flight while easing off after a 429
    eased_at: float = 0
    urgent_until: float = 0  # some worker has a lone match waiting, so experiments hold back
    refused_at: float = 0  # it last refused the key, or the account ran out of credit
    refused_home: str | None = None  # a command has keys of its own, so its refusal is nobody else's
    refusal: Reason | None = optional_document(Reason)
