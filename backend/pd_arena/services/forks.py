"""Forks: what would have happened with another move, agent or model."""

import asyncio
from collections.abc import Mapping

from pydantic import Field
from sqlmodel import Session, select

from pd_arena.agents.definition import Definition, Llm, LlmAgent, as_choice
from pd_arena.agents.entrant import Entrant, Matchup, enter
from pd_arena.db.tables.games import IMPORTED, CellRow, MatchRow, TurnRow
from pd_arena.db.tables.interventions import StoredFork
from pd_arena.errors import Conflict, Invalid
from pd_arena.game.draws import fresh_seed
from pd_arena.game.moves import SEATS, Move, Record, Seat
from pd_arena.game.play import is_over
from pd_arena.game.players import Turn
from pd_arena.game.rules import Rounds
from pd_arena.jobs.status import drop_jobs, set_status
from pd_arena.schema import Name, Strict
from pd_arena.services.context import Context
from pd_arena.services.matches import insert_match, require_playable, seat_agent
from pd_arena.services.memories import copy_memories
from pd_arena.services.own_agents import require_present
from pd_arena.services.providers import require_still_known
from pd_arena.views.agents import rows_of
from pd_arena.views.matches import MatchPublic, find_match, is_secret, show_match


class ForkRequest(Strict):
    """Where to fork, and what to change. With a changed move, new players begin in the round after."""

    round: Rounds = Field(description="The first round that may differ. Those before it are copied.")
    move_a: Move | None = Field(None, description="Played as given: noise does not flip it.")
    move_b: Move | None = None
    agent_a: Name | None = Field(None, description="The slug of an agent, or `human`, to take over the seat.")
    agent_b: Name | None = None
    llm: Llm | None = Field(None, description="The model that plays the personas from here on.")
    simulate: bool | None = Field(None, description="Left out: as in the match, unless `llm` is given.")
    current_agents: bool = Field(
        False,
        description="Seat the agents as the roster now defines them, and not as they were in the match.",
    )


async def fork_match(
    ctx: Context, match_id: int, request: ForkRequest, definitions: Mapping[str, Definition] | None = None
) -> MatchPublic:
    """Queue a fork of a match. It keeps the match's seed, so only what was changed makes the two lines differ."""
    match, cell = await ctx.db.read(find_match, match_id)
    if is_secret(match, cell):
        raise Conflict("A fork would give away the agent's next moves. Finish or cancel the match first.")
    moves: dict[Seat, Move] = {
        seat: move for seat, move in zip(SEATS, (request.move_a, request.move_b), strict=True) if move
    }
    _require_round(match, request.round, changes_a_move=bool(moves))
    a, b = [await _successor(ctx, cell, seat, request, definitions or {}) for seat in SEATS]
    matchup = Matchup(a, b, cell.game, {})
    kept = [model for model in matchup.models if model in (cell.a.model, cell.b.model)]
    require_still_known(ctx.settings, kept, "Give another in 'llm', or turn 'simulate' on.", field="llm")
    await asyncio.to_thread(require_playable, ctx.settings, matchup)
    require_present(ctx, matchup.own_agents)
    seed = fresh_seed() if match.seed is None else match.seed
    past = _past(match.record, request.round, moves)
    first_rounds = {
        seat: min(cell.first_round_of(seat), len(past) + 1) if player == cell.entrant(seat) else len(past) + 1
        for seat, player in zip(SEATS, (a, b), strict=True)
    }
    fork = StoredFork(
        match=match_id, round=request.round, changed_moves=list(moves), first_rounds=first_rounds
    )
    return await ctx.db.write(
        lambda session: show_match(
            session, insert_fork(session, fork, matchup, seed, past, ctx.pinned_worker)
        )
    )


def _require_round(match: MatchRow, round_number: int, *, changes_a_move: bool) -> None:
    played = match.rounds_played
    last = played + (match.status != "completed")
    if round_number > last:
        raise Invalid(
            f"Match {match.id} can be forked up to round {last}, so choose an earlier round.", field="round"
        )
    if changes_a_move and round_number > played:
        raise Invalid(
            f"Round {round_number} of match {match.id} was not played, so it has no move to change. "
            "Leave out the move, or choose an earlier round."
        )


def _past(record: Record, round_number: int, moves: dict[Seat, Move]) -> Record:
    past = record.first(round_number - 1)
    if not moves:
        return past
    played = [moves.get(seat) or record.moves(seat)[len(past)] for seat in SEATS]
    chosen = [moves.get(seat) or record.chosen(seat)[len(past)] for seat in SEATS]
    return past + Record(*played, *chosen)


async def _successor(
    ctx: Context, cell: CellRow, seat: Seat, request: ForkRequest, definitions: Mapping[str, Definition]
) -> Entrant:
    was, slug = cell.entrant(seat), request.agent_a if seat == "a" else request.agent_b
    simulate = request.simulate
    if simulate is None:
        simulate = request.llm is None and (cell.a.simulated or cell.b.simulated)
    if slug is not None:
        return await seat_agent(ctx, slug, request.llm or was.model, simulate, definitions)
    if not was.traits.can_play:
        raise Invalid(
            f"'{was.name}' was imported and cannot play here.",
            field=f"agent_{seat}",
            advice=f"Name an agent_{seat} to take its seat.",
        )
    if request.current_agents and was.own:
        return await seat_agent(ctx, was.slug, None, False, {}) if was.slug in ctx.own_agents else was
    if request.current_agents and was.agent:
        was = await _as_it_now_is(ctx, was, cell.created_at)
    if not (was.agent and was.agent.needs_model):
        return was
    keeps_temperature = was.model and request.llm and as_choice(request.llm).temperature is None
    return enter(
        f"{was.persona_slug}@{as_choice(request.llm).model}"
        if was.persona_slug and request.llm
        else was.slug,
        was.agent,
        default_llm=ctx.settings.default_llm,
        llm=request.llm or was.model,
        temperature=was.model.temperature if was.model and keeps_temperature else None,
        simulate=simulate,
        literal=not was.persona_slug,
    )


async def _as_it_now_is(ctx: Context, was: Entrant, played_at: float) -> Entrant:
    """A model or temperature that was chosen for the match stays, unless the agent's own has been edited."""
    row = (await ctx.db.read(rows_of, [was.agent_slug])).get(was.agent_slug)
    if row is None or row.version_of(was.agent, played_at) is None:
        return was
    now, then, model = row.definition, was.persona, was.model
    if not (isinstance(now, LlmAgent) and then and model):
        return enter(was.slug, now, default_llm=ctx.settings.default_llm, simulate=was.simulated)
    return enter(
        was.slug,
        now,
        default_llm=ctx.settings.default_llm,
        llm=model if now.llm == then.llm else None,
        temperature=model.temperature if now.temperature == then.temperature else now.temperature,
    )


def insert_fork(
    session: Session, fork: StoredFork, matchup: Matchup, seed: int, past: Record, pinned_worker: str | None
) -> int:
    parent, parent_cell = find_match(session, fork.match)
    match, cell = find_match(session, insert_match(session, matchup, seed, 0, pinned_worker))
    cell.fork, cell.fork_of, cell.origin = fork, fork.match, _origin(fork, parent_cell, cell)
    match.moves, match.rounds_played, match.acquaintance = past.pack(), len(past), parent.acquaintance
    turns = session.exec(select(TurnRow).where(TurnRow.match_id == parent.id, TurnRow.round <= len(past)))
    for row in turns.all():
        turn = row.turn
        if row.round == fork.round and row.seat in fork.changed_moves:
            # What it said before the round stands. Its reasoning was for another move.
            turn = Turn(message=turn.message, declared=turn.declared, blocked=turn.blocked)
        session.add(TurnRow(**TurnRow.values(match.id, row.round, row.seat, turn)))
    for seat in SEATS:
        if cell.entrant(seat).own and cell.entrant(seat) == parent_cell.entrant(seat):
            copy_memories(session, parent.id, match.id, seat, len(past))
    if is_over(cell.game, seed, len(past)):
        drop_jobs(session, "match", [match.id])
        set_status(session, match, "completed")
        cell.completed = 1
    return match.id


def _origin(fork: StoredFork, parent: CellRow, cell: CellRow) -> str:
    """It must tell who made each move even after the parent is deleted."""
    seats = " and ".join(seat.upper() for seat in fork.changed_moves)
    by_hand = f", with the move of {seats} in that round set by hand" if seats else ""
    sentences = [f"A fork of match {fork.match} from round {fork.round}{by_hand}."]
    sentences += [
        f"In that match, {seat.upper()} was {_described(parent.entrant(seat))}."
        for seat in SEATS
        if parent.entrant(seat) != cell.entrant(seat)
    ]
    if parent.origin == IMPORTED:
        sentences.append("That match was imported.")
    elif parent.origin:
        sentences.append(f"Match {fork.match}: {parent.origin}")
    return " ".join(sentences)


def _described(player: Entrant) -> str:
    if player.traits.waits_for_person:
        return "a person"
    if player.model:
        name = (player.agent or player).name
        return f"{name} on {player.model.model} at temperature {player.model.temperature or 0:g}"
    return f"{player.name}, simulated by its rule" if player.simulated else player.name
