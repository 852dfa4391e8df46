"""The call log, as pages show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.calls.budgets import Ending, Usage, charge, usage_of
from pd_arena.db.engine import now
from pd_arena.db.rows import by_id, count, get
from pd_arena.db.tables.calls import Call, CallState, Ledger, ProviderRow
from pd_arena.db.tables.games import Experiment, MatchRow
from pd_arena.db.tables.probes import Probe
from pd_arena.db.tables.work import Job
from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.refusals import refusal_warning
from pd_arena.schema import Page, Public, Reason

CALLS_A_FETCH = 25  # a request can be a megabyte long
_LATEST_CALLS = 1000
_PAGE_BYTES_IN_MEMORY = 8 * 2**20
_PIECE_BYTES = 2**20


class CallUsage(Public):
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class CallPublic(Public):
    id: int
    round: int
    seat: str
    phase: str
    step: int
    attempt: int = Field(description="Above 1, the model was being asked again for a move.")
    state: CallState = Field(description="`failed` was not billed; `unconfirmed` may have been.")
    provider: str
    model: str = Field(description="As asked for. The reply names the one that answered.")
    request: dict[str, Any] = Field(description="The JSON body exactly as sent: messages and parameters.")
    refused_parameters: list[str]
    reply: Reply | None
    reading: Reading | None
    error: Reason | None
    usage: CallUsage
    latency_ms: float | None
    sent_at: datetime


def show_call(call: Call) -> CallPublic:
    usage = CallUsage.model_validate(call, from_attributes=True)
    sent_at = datetime.fromtimestamp(call.sent_at, UTC)
    return CallPublic.model_validate(
        {**dict(call), "request": call.sent_request, "usage": usage, "sent_at": sent_at}
    )


class CallPage:
    """A `Page[CallPublic]` as JSON, to be read once. A large one waits in a temporary file."""

    def __init__(self, calls: Iterable[Call], total: int) -> None:
        with ExitStack() as stack:
            self._file = stack.enter_context(SpooledTemporaryFile(_PAGE_BYTES_IN_MEMORY))
            self._file.write(b'{"items":[')
            for index, call in enumerate(calls):
                self._file.write(b"," * bool(index) + show_call(call).model_dump_json().encode())
            self._file.write(b'],"total":%d}' % total)
            stack.pop_all()
        self.size = self._file.tell()

    def pieces(self) -> Iterator[bytes]:
        with self._file:
            self._file.seek(0)
            yield from iter(partial(self._file.read, _PIECE_BYTES), b"")

    @property
    def items(self) -> list[CallPublic]:
        return Page[CallPublic].model_validate_json(b"".join(self.pieces())).items


def list_calls(
    session: Session, kind: str, owner_id: int, round_number: int | None, limit: int, offset: int, *only: Any
) -> CallPage:
    chosen = [Call.owner_kind == kind, Call.owner_id == owner_id, *only]
    if round_number is not None:
        chosen.append(Call.round == round_number)
    query = select(Call).where(*chosen).order_by(col(Call.round), col(Call.id)).limit(limit).offset(offset)
    total = count(session, Call, *chosen)
    with closing(session.exec(query.execution_options(yield_per=CALLS_A_FETCH))) as calls:
        return CallPage(calls, total)


class PendingCall(Public):
    """A question that a model has not answered yet."""

    owner_id: int = Field(description="The match, probe, check or chat.")
    round: int
    seat: str
    model: str
    tries: int = Field(description="How many times it has been sent.")
    in_flight: bool = Field(description="False while it waits to be sent again.")
    seconds: float = Field(description="Since the latest try was sent.")
    timeout_seconds: float = Field(description="How long one try may take.")
    error: Reason | None = Field(description="Why the try before failed.")


def pending_calls_of(session: Session, kind: str, owner_id: int, timeout_seconds: float) -> Page[PendingCall]:
    """The unanswered calls of a running match, probe or experiment, the longest waiting first."""
    if kind == "experiment":
        chosen: Any = Call.ledger_id == get(session, Experiment, owner_id).ledger_id
    else:
        get(session, MatchRow if kind == "match" else Probe, owner_id)
        chosen = sa.and_(col(Call.owner_kind) == kind, col(Call.owner_id) == owner_id)
    playing = select(Job.id).where(
        Job.kind == Call.owner_kind, Job.owner_id == Call.owner_id, ~col(Job.stopping)
    )
    keys: list[Any] = [Call.owner_id, Call.round, Call.seat, Call.model, Call.phase, Call.step, Call.attempt]
    query = sa.select(*keys, col(Call.state), col(Call.sent_at), col(Call.error)).join(Ledger)
    query = query.where(chosen, playing.exists(), col(Call.sent_at) >= Ledger.opened_at)
    tries: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
    for call in session.connection().execute(query.order_by(col(Call.id).desc()).limit(_LATEST_CALLS)):
        tries[call[: len(keys)]].append(call)
    time = now(session)
    items = [
        PendingCall(
            **dict(zip(("owner_id", "round", "seat", "model"), key, strict=False)),
            tries=len(calls),
            in_flight=calls[0].state == "sent",
            seconds=round(time - calls[0].sent_at, 1),
            timeout_seconds=timeout_seconds,
            error=next((call.error for call in calls if call.error), None),
        )
        for key, calls in tries.items()
        if calls[0].state != "answered"
    ]
    return Page(items=sorted(items, key=lambda each: (-each.tries, -each.seconds)), total=len(items))


def provider_refusals(session: Session, process_id: str, since: float) -> dict[str, Reason]:
    """By provider, its standing refusal of this server's key or account."""
    rows = session.exec(select(ProviderRow).where(ProviderRow.refused_at >= since))
    return {row.name: row.refusal for row in rows if row.refusal and row.refused_home in (None, process_id)}


def usage_by_owner(
    session: Session, kind: str, owner_ids: list[int]
) -> tuple[dict[int, Usage], dict[int, list[str]]]:
    """Each owner's usage, and warnings of the parameters that its models refused."""
    priced = col(Call.cost_usd).is_not(None)
    keys: list[Any] = [Call.owner_id, Call.state, priced, Call.seat, Call.model, Call.refused_parameters]
    summed: list[Any] = [Call.input_tokens, Call.output_tokens, Call.cost_usd, Call.reserved_usd]
    query = sa.select(
        *keys,
        sa.func.max(Call.id),
        sa.func.count(),
        *(sa.func.coalesce(sa.func.sum(column), 0) for column in summed),
    )
    query = query.where(col(Call.owner_kind) == kind, col(Call.owner_id).in_(owner_ids)).group_by(*keys)
    ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)  # only to add up in, and never stored
    latest: dict[tuple[int, str, str, str], int] = {}  # the last call of a seat that went without a parameter
    for row in session.connection().execute(query):
        owner_id, state, has_price, seat, model, refused, last_id, calls, *sums = row
        input_tokens, output_tokens, cost, reserved = sums
        ending = Ending(state, int(input_tokens), int(output_tokens), cost if has_price else None)
        charge(ledgers[owner_id], ending, reserved, calls)
        for name in refused if state == "answered" else ():
            latest[owner_id, seat, model, name] = max(last_id, latest.get((owner_id, seat, model, name), 0))
    efforts = by_id(session, Call, [last for key, last in latest.items() if key[-1] == "reasoning_effort"])
    refusals: defaultdict[int, set[str]] = defaultdict(set)
    for (owner_id, _, model, name), last in latest.items():
        refusals[owner_id].add(
            refusal_warning(model, name, efforts[last].sent_request if last in efforts else None)
        )
    usages = {owner_id: usage_of(ledger) for owner_id, ledger in ledgers.items()}
    return usages, {owner_id: sorted(warnings) for owner_id, warnings in refusals.items()}
