"""A call on its way to the call log. Its columns are made at once, so that no JSON is written under the lock."""

import uuid
from dataclasses import dataclass, field

from pd_arena.calls.budgets import Ending
from pd_arena.calls.failures import Failure
from pd_arena.db.rows import stored
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.work import Job
from pd_arena.llm.clients import Request
from pd_arena.llm.conversation import CallKey, Reading, Reply
from pd_arena.llm.stored_requests import request_columns


@dataclass(eq=False)
class QueuedCall:
    """A call that asks to be sent."""

    job: Job
    ledger_id: int
    key: CallKey
    request: Request
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        request = self.request
        self.model = f"{request.provider}/{request.model}"
        columns = {
            **self.key._asdict(),
            "ticket": self.id,
            "ledger_id": self.ledger_id,
            "owner_kind": self.job.kind,
            "owner_id": self.job.owner_id,
            "provider": request.provider,
            "model": request.model,
            "state": "sent",
            "reserved_usd": request.worst_case_usd,
            "refused_parameters": list(request.refused_parameters),
            **request_columns(request.body),
        }
        self.row = stored(Call, columns)


@dataclass(eq=False)
class EndedCall:
    """How a call ended. With neither a reply nor a failure, it was allowed and then not sent."""

    call: QueuedCall
    seconds: float = 0
    concurrency: int = 1  # its provider's limit, by this worker's settings
    failure: Failure | None = None
    reply: Reply | None = None
    reading: Reading | None = None
    cost_usd: float | None = None

    def __post_init__(self) -> None:
        state = self.failure.state if self.failure else "answered"
        error = self.failure.reason if self.failure else None
        tokens = (self.reply.input_tokens, self.reply.output_tokens) if self.reply else (None, None)
        self.ending = Ending(state, *tokens, self.cost_usd, self.reply, self.reading, error)
        latency_ms = round(1000 * self.seconds, 1)
        self.row = stored(Call, {"ticket": self.call.id, "latency_ms": latency_ms, **vars(self.ending)})
