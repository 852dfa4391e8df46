"""The call log."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.llm.conversation import Reading, Reply
from pd_arena.schema import Public
from pd_arena.store.ledgers import Ending, Usage, charge, usage_of
from pd_arena.store.matches import get_match, is_secret
from pd_arena.store.rows import Page, count
from pd_arena.store.status import Reason
from pd_arena.store.tables.calls import Call, CallState, Ledger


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
    return CallPublic.model_validate(
        {**dict(call), "usage": usage, "sent_at": datetime.fromtimestamp(call.sent_at, UTC)}
    )


def list_calls(
    session: Session, kind: str, owner_id: int, round_number: int | None, limit: int, offset: int, *only: Any
) -> Page[CallPublic]:
    chosen = [Call.owner_kind == kind, Call.owner_id == owner_id, *only]
    if round_number is not None:
        chosen.append(Call.round == round_number)
    query = select(Call).where(*chosen).order_by(col(Call.round), col(Call.id)).limit(limit).offset(offset)
    return Page[CallPublic](
        items=[show_call(call) for call in session.exec(query)], total=count(session, Call, *chosen)
    )


def list_match_calls(
    session: Session, match_id: int, round_number: int | None, limit: int, offset: int
) -> Page[CallPublic]:
    match, cell = get_match(session, match_id)
    # A failure comes after the person's move, and its calls are what explains it.
    visible = (
        [Call.round <= match.rounds_played] if is_secret(match, cell) and match.status != "failed" else []
    )
    return list_calls(session, "match", match_id, round_number, limit, offset, *visible)


def usage_by_owner(
    session: Session, kind: str, owner_ids: list[int]
) -> tuple[dict[int, Usage], dict[int, list[str]]]:
    """Each owner's usage, and warnings of the parameters that its models refused."""
    priced = col(Call.cost_usd).is_not(None)
    keys: list[Any] = [Call.owner_id, Call.state, priced, Call.model, Call.refused_parameters]
    summed: list[Any] = [Call.input_tokens, Call.output_tokens, Call.cost_usd, Call.reserved_usd]
    query = sa.select(
        *keys, sa.func.count(), *(sa.func.coalesce(sa.func.sum(column), 0) for column in summed)
    )
    query = query.where(col(Call.owner_kind) == kind, col(Call.owner_id).in_(owner_ids)).group_by(*keys)
    ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)  # only to add up in, and never stored
    refusals: defaultdict[int, set[str]] = defaultdict(set)
    for owner_id, state, has_price, model, refused, calls, *sums in session.connection().execute(query):
        input_tokens, output_tokens, cost, reserved = sums
        ending = Ending(state, int(input_tokens), int(output_tokens), cost if has_price else None)
        charge(ledgers[owner_id], ending, reserved, calls)
        refusals[owner_id] |= {
            f"{model} refused the parameter '{name}', so it played without it, at the provider's own default."
            for name in refused
        }
    usages = {owner_id: usage_of(ledger) for owner_id, ledger in ledgers.items()}
    return usages, {owner_id: sorted(warnings) for owner_id, warnings in refusals.items()}
