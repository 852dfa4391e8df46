"""Starting, stopping, resuming and deleting single matches, and taking a person's moves."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field
from sqlmodel import Session

from pd_arena.agents.definition import Definition, Llm, ModelChoice, as_choice
from pd_arena.agents.entrant import HUMAN, Entrant, Matchup, enter
from pd_arena.calls.budgets import open_ledger, reopen_ledger
from pd_arena.db.rows import add, get
from pd_arena.db.tables.games import (
    IMPORTED,
    CellRow,
    Experiment,
    MatchRow,
    new_cell,
)
from pd_arena.db.tables.interventions import OpenRound
from pd_arena.errors import Conflict, Invalid
from pd_arena.game.draws import fresh_seed
from pd_arena.game.moves import Move, Seat, other_seat
from pd_arena.game.play import is_over, view_from, with_round
from pd_arena.game.players import PolicyPlayer
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import add_jobs, drop_jobs, set_status, stop_matches
from pd_arena.llm.endpoints import split_model
from pd_arena.llm.trial import try_templates
from pd_arena.schema import ACTIVE, RESUMABLE, IsNumber, Name, Page, Reason, Seed, Status, Strict
from pd_arena.services.agents import enrol_bundled, look_up_agents
from pd_arena.services.context import Context, reader
from pd_arena.services.own_agents import Work, accept_code, require_present, where_to_resume
from pd_arena.services.providers import require_known_models, require_providers, require_still_known
from pd_arena.services.removal import remove_alone, remove_paid_by
from pd_arena.settings import Settings
from pd_arena.views import match_lists
from pd_arena.views.calls import PendingCall, pending_calls_of
from pd_arena.views.experiments import ExperimentPublic
from pd_arena.views.matches import (
    MatchPublic,
    SeatVersions,
    find_match,
    is_secret,
    list_match_calls,
    metrics_after,
    seat_versions,
    show_match,
)
from pd_arena.views.profiles import show_profile
from pd_arena.views.rounds import read_rounds

list_matches = reader(match_lists.list_matches)
get_rounds = reader(read_rounds)
list_calls = reader(list_match_calls)
get_metrics = reader(metrics_after)
get_profile = reader(show_profile)


class MatchRequest(Strict):
    agent_a: Name = Field(
        description="An agent's slug, a persona's as `slug@model`, or `human` for a person."
    )
    agent_b: Name
    game: Game = Game()
    seed: Seed | None = Field(None, description="Left out, one is drawn and recorded.")
    llm: Llm | None = Field(None, description="The model for both personas, in place of their own.")
    simulate: bool = Field(False, description="Play each persona by its rule, with no model.")
    pace_ms: Annotated[int, Field(ge=0, le=60_000), IsNumber] = Field(
        0, description="The least time a round takes."
    )


def require_playable(settings: Settings, matchup: Matchup) -> None:
    """Refuse a match whose seats, templates or providers would keep it from being played."""
    if matchup.a.traits.waits_for_person and matchup.b.traits.waits_for_person:
        raise Invalid("Only one seat can be 'human'. Name an agent for the other.")
    try_templates([matchup])
    require_providers(settings, [matchup])


async def get_match(ctx: Context, match_id: int) -> MatchPublic:
    match = await ctx.db.read(show_match, match_id)
    own = Matchup(match.players.a, match.players.b, match.game, {}).own_agents
    if own and match.status in RESUMABLE and match.origin != IMPORTED:
        match.resume_elsewhere = where_to_resume(ctx, own, work_of(match_id, match.experiment))
    return match


async def first_failure(ctx: Context, experiment: ExperimentPublic) -> Reason | None:
    """How many of an experiment's matches failed, and why the first of them did."""
    failed, total = experiment.progress.failed, experiment.progress.total
    only = match_lists.MatchFilter(experiment=experiment.id, statuses=["failed"])
    for match in (await list_matches(ctx, only, 1, failed - 1)).items if failed else ():
        if match.error:
            message = f"{failed:,} of {total:,} matches failed. Match {match.id}: {match.error.message}"
            return Reason(code=match.error.code, message=message)
    return None


async def get_versions(ctx: Context, match_id: int) -> SeatVersions:
    """Whether each seat's agent has been edited or deleted since."""
    own = {slug: each.definition for slug, each in ctx.own_agents.items()}
    return await ctx.db.read(seat_versions, match_id, own)


def work_of(match_id: int, experiment_id: int | None) -> Work:
    """What must be resumed for a match to go on."""
    return ("experiment", experiment_id) if experiment_id else ("match", match_id)


async def start_match(
    ctx: Context, request: MatchRequest, definitions: Mapping[str, Definition] | None = None
) -> MatchPublic:
    """Queue a match between two agents. `definitions` are agents that play without joining the roster."""
    slugs = (request.agent_a, request.agent_b)
    a, b = [await seat_agent(ctx, slug, request.llm, request.simulate, definitions or {}) for slug in slugs]
    return await queue_match(ctx, Matchup(a, b, request.game, {}), request.seed, request.pace_ms)


async def seat_agent(
    ctx: Context,
    slug: str,
    llm: str | ModelChoice | None,
    simulate: bool,
    definitions: Mapping[str, Definition],
) -> Entrant:
    """Look up an agent by its slug, and settle what will make its moves."""
    if llm:
        split_model(ctx.settings, as_choice(llm).model)
    if slug == HUMAN.slug:
        return HUMAN
    agent = (await look_up_agents(ctx, [slug], definitions))[slug]
    entrant = enter(slug, agent, default_llm=ctx.settings.default_llm, llm=llm, simulate=simulate)
    require_known_models(ctx.settings, [entrant])
    return entrant


async def rematch(ctx: Context, match_id: int) -> MatchPublic:
    """Queue a match with the same players as they were then, the same game, and a new seed."""
    _, cell = await ctx.db.read(find_match, match_id)
    if not (cell.a.traits.can_play and cell.b.traits.can_play):
        raise Conflict(
            "This match was imported, so its players cannot play here. Pick agents for a new match."
        )
    matchup = Matchup(cell.a, cell.b, cell.game, {})
    require_still_known(ctx.settings, matchup.models, "Start a new match with another model.")
    return await queue_match(ctx, matchup, None, cell.pace_ms)


async def queue_match(ctx: Context, matchup: Matchup, seed: int | None, pace_ms: int) -> MatchPublic:
    await asyncio.to_thread(require_playable, ctx.settings, matchup)
    if matchup.own_agents:
        require_present(ctx, matchup.own_agents)
    seed = fresh_seed() if seed is None else seed
    return await ctx.db.write(
        lambda session: show_match(session, insert_match(session, matchup, seed, pace_ms, ctx.pinned_worker))
    )


async def cancel_match(ctx: Context, match_id: int) -> MatchPublic:
    await ctx.db.write(mark_stopped, match_id, "cancelled")
    return await get_match(ctx, match_id)


async def pause_match(ctx: Context, match_id: int, reason: Reason) -> None:
    await ctx.db.write(mark_stopped, match_id, "paused", reason)


async def resume_match(ctx: Context, match_id: int, *, changed_code: bool = False) -> MatchPublic:
    """Go on from the last round. With `changed_code`, a function may do so although it has been edited."""
    match, cell = await ctx.db.read(find_match, match_id)
    if match.status in RESUMABLE and cell.live:
        work = work_of(match_id, cell.experiment_id)
        await accept_code(ctx, cell.ledger_id, cell.matchup.own_agents, work, changed_code)
    await ctx.db.write(mark_resumed, match_id, ctx.pinned_worker)
    return await get_match(ctx, match_id)


async def delete_match(ctx: Context, match_id: int) -> None:
    await remove_alone(ctx.db, partial(_own_ledger, match_id=match_id))


async def give_move(ctx: Context, match_id: int, round_number: int, move: Move) -> MatchPublic:
    """Take a person's move, and let the match go on. Giving the same move again changes nothing."""
    await ctx.db.write(save_move, match_id, round_number, move)
    return await get_match(ctx, match_id)


async def list_pending_calls(ctx: Context, match_id: int) -> Page[PendingCall]:
    return await ctx.db.read(pending_calls_of, "match", match_id, ctx.settings.call_timeout_seconds)


def insert_match(
    session: Session, matchup: Matchup, seed: int, pace_ms: int, pinned_worker: str | None
) -> int:
    enrol_bundled(session, {each.slug: each.agent for each in (matchup.a, matchup.b) if each.agent})
    cell = new_cell(matchup, open_ledger(session, pinned_worker).id, live=True)
    cell.dealt, cell.pace_ms = 1, pace_ms
    match = add(session, MatchRow(cell_id=add(session, cell).id, seed=seed))
    add_jobs(session, "match", [match.id], urgent=True, pinned_worker=pinned_worker)
    return match.id


def mark_stopped(session: Session, match_id: int, status: Status, reason: Reason | None = None) -> None:
    match, cell = find_match(session, match_id)
    if match.status == "completed" or not cell.live:
        raise Conflict(f"Match {match_id} is over, so there is nothing to stop.")
    stop_matches(session, [match], status, reason)
    if cell.experiment_id is not None:
        schedule(session, cell.experiment_id)


def mark_resumed(session: Session, match_id: int, pinned_worker: str | None) -> None:
    match, cell = find_match(session, match_id)
    if cell.origin == IMPORTED and match.status != "completed":
        raise Conflict(
            f"Match {match_id} was played elsewhere, so it cannot be resumed here. Fork it to play on."
        )
    if match.status == "completed" or not cell.live:
        raise Conflict(f"Match {match_id} is over, so there is nothing to resume. Start a rematch instead.")
    if match.status in ACTIVE:
        return
    if cell.in_room:
        raise Conflict(f"Match {match_id} was played in a room, and its student has moved on.")
    if cell.human_seat and not is_secret(match, cell):
        raise Conflict(
            f"Match {match_id} was cancelled, which gave away its seed, so a person cannot play on. "
            "Start a rematch, or fork it."
        )
    experiment = get(session, Experiment, cell.experiment_id) if cell.experiment_id else None
    if experiment and experiment.status not in ("running", "completed"):
        raise Conflict(
            f"This match belongs to experiment {experiment.id}, which is {experiment.status}. Resume that."
        )
    if experiment is None or experiment.status == "completed":
        reopen_ledger(session, cell.ledger_id, pinned_worker)
    if experiment:
        set_status(session, experiment, "running")
    set_status(session, match, "queued")
    add_jobs(session, "match", [match.id], urgent=experiment is None, pinned_worker=pinned_worker)


def remove_match(session: Session, match_id: int) -> None:
    remove_paid_by(session, _own_ledger(session, match_id))


def _own_ledger(session: Session, match_id: int) -> int:
    _, cell = find_match(session, match_id)
    if cell.experiment_id is not None:
        raise Conflict(
            f"Match {match_id} is part of experiment {cell.experiment_id}, whose results would change without it. "
            "Delete the experiment instead."
        )
    return cell.ledger_id


def save_move(session: Session, match_id: int, round_number: int, move: Move) -> None:
    match, cell = find_match(session, match_id)
    seat = cell.human_seat
    if seat is None:
        raise Conflict(f"Nobody sits in match {match_id}. Start one with 'human' as agent_a or agent_b.")
    if cell.in_room:
        raise Conflict(f"Match {match_id} is in a room, where only its students can move.")
    pending = cell.open_round
    if pending is None or pending.round != round_number:
        pending = OpenRound(round=round_number, seat=seat)
    given = match.record.chosen(seat)[round_number - 1 : round_number] or pending.move
    if given == move:
        return
    if given:
        raise Conflict(
            f"You already played {given} in round {round_number}, and a move cannot be taken back."
        )
    if match.status not in ACTIVE:
        fix = "Resume it first." if is_secret(match, cell) else "Start a rematch."
        raise Conflict(f"Match {match_id} is {match.status}, so it takes no move. {fix}")
    if round_number != (due := match.rounds_played + 1):
        moved = cell.open_round and cell.open_round.round == due and cell.open_round.move
        fix = "Your move is in, so wait for that round to end." if moved else "Send the move for that round."
        raise Conflict(f"The match is in round {due}. {fix}")
    cell.open_round = pending.model_copy(update={"move": move})
    other = cell.entrant(other_seat(seat))
    if other.traits.runs_in_batch and other.rule and not cell.pace_ms:
        _answer_at_once(session, match, cell, {seat: move}, other.rule)
    elif match.status == "waiting":
        set_status(session, match, "queued")
        add_jobs(session, "match", [match.id], urgent=True, pinned_worker=None)


def _answer_at_once(
    session: Session, match: MatchRow, cell: CellRow, moves: dict[Seat, Move], rule: Machine
) -> None:
    """Play a policy's side of the round here, so that the person waits for no worker."""
    (seat,), seed = moves, match.seed or 0
    view = view_from(other_seat(seat), cell.game, seed, match.record)
    moves = {**moves, view.seat: PolicyPlayer(rule).choose(view)}
    record = with_round(match.record, cell.game, seed, moves["a"], moves["b"])
    match.moves, match.rounds_played = record.pack(), len(record)
    drop_jobs(session, "match", [match.id])  # one that was to open the round
    if is_over(cell.game, seed, len(record)):
        cell.completed += 1
        set_status(session, match, "completed")
    else:
        cell.open_round = OpenRound(round=len(record) + 1, seat=seat)
        set_status(session, match, "waiting")
