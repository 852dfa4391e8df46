"""What estimates read: how models have answered before, and what an experiment has played."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.experiments.forecast import Sample
from pd_arena.store.tables.calls import Call
from pd_arena.store.tables.games import UNFINISHED, Cell, Match

LATEST_CALLS = 200


def samples_of(session: Session, provider: str, model: str, phase: str) -> list[Sample]:
    """Any call shows a model's tokens and speed, but only those of `phase` how often it is asked again."""
    query = select(Call).where(Call.provider == provider, Call.model == model, Call.state == "answered")
    return [
        Sample(
            characters=_characters([call.request.get("system"), call.request.get("messages")])
            + len(str(call.request.get("tools", ""))),
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            seconds=(call.latency_ms or 0) / 1000,
            thought=bool(call.reply and (call.reply.thinking or call.reply.thinking_tokens)),
            reask=call.attempt > 1 if call.phase == phase else None,
        )
        for call in session.exec(query.order_by(col(Call.id).desc()).limit(LATEST_CALLS))
    ]


def _characters(content: Any) -> int:
    """The length of the text in either wire format's messages."""
    if isinstance(content, dict):
        return _characters(content.get("content") or content.get("text"))
    if isinstance(content, list):
        return sum(map(_characters, content))
    return len(content) if isinstance(content, str) else 0


def rounds_under_way(session: Session, experiment_id: int) -> dict[int, int]:
    """By cell, the rounds that its unfinished matches have played."""
    query = select(Match.cell_id, sa.func.sum(Match.rounds_played)).join(Cell)
    query = query.where(Cell.experiment_id == experiment_id, UNFINISHED).group_by(col(Match.cell_id))
    return {cell_id: int(rounds) for cell_id, rounds in session.exec(query)}
