"""A real model's match that comes with PD Arena, for a visitor who has no key."""

import uuid
from datetime import datetime
from pathlib import Path

from sqlmodel import Session, col, select

from pd_arena.agents.definition import Agent, ModelChoice
from pd_arena.agents.entrant import Matchup, enter
from pd_arena.calls.budgets import Ending, charge, open_ledger
from pd_arena.db.rows import add
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.games import CellRow, MatchRow, TurnRow, new_cell
from pd_arena.game.moves import Record, Seat
from pd_arena.game.players import Turn
from pd_arena.game.rules import Game
from pd_arena.schema import Public
from pd_arena.services.context import Context
from pd_arena.views.calls import CallPublic
from pd_arena.views.matches import MatchPublic, show_match

_FILE = Path(__file__).resolve().parent / "recordings" / "smollm2.json"


class Recording(Public):
    """A real model's match, which ships with PD Arena so that it can be watched with no key."""

    origin: str
    played_at: datetime
    model: ModelChoice
    agents: dict[str, Agent]  # by slug, seat A first
    game: Game
    seed: int
    record: Record
    turns: list[tuple[int, Seat, Turn]]
    calls: list[CallPublic]


async def add_recorded_match(ctx: Context) -> tuple[MatchPublic, bool]:
    """The recorded match, and whether it had to be added."""
    match_id, added = await ctx.db.write(load_recording, read_recording())
    return await ctx.db.read(show_match, match_id), added


def read_recording() -> Recording:
    return Recording.model_validate_json(_FILE.read_bytes())


def load_recording(session: Session, recording: Recording) -> tuple[int, bool]:
    """Store the recorded match once. Gives its id, and whether it had to be added."""
    lone = select(MatchRow.id).join(CellRow).where(col(CellRow.experiment_id).is_(None))
    if known := session.exec(lone.where(CellRow.origin == recording.origin)).first():
        return known, False
    a, b = (
        enter(slug, agent, default_llm=recording.model.model, llm=recording.model)
        for slug, agent in recording.agents.items()
    )
    ledger = open_ledger(session, None)
    cell = new_cell(Matchup(a, b, recording.game, {}), ledger.id, live=True)
    cell.dealt = cell.completed = 1
    cell.origin, cell.created_at = recording.origin, recording.played_at.timestamp()
    match = MatchRow(
        cell_id=add(session, cell).id,
        seed=recording.seed,
        status="completed",
        rounds_played=len(recording.record),
        moves=recording.record.pack(),
    )
    add(session, match)
    session.add_all(TurnRow(**TurnRow.values(match.id, *turn)) for turn in recording.turns)
    for shown in recording.calls:
        fields = {name: value for name, value in shown if name not in ("id", "usage", "sent_at")}
        call = Call(
            ticket=uuid.uuid4().hex,
            ledger_id=ledger.id,
            owner_kind="match",
            owner_id=match.id,
            sent_at=shown.sent_at.timestamp(),
            **fields,
            **dict(shown.usage),
        )
        session.add(call)
        charge(ledger, Ending(call.state, call.input_tokens, call.output_tokens, call.cost_usd), None)
    return match.id, True
