"""Playing a match from wherever its record ends, and saving each round."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import nullcontext
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.calls.caller import Caller
from pd_arena.calls.failures import unreadable
from pd_arena.calls.log import recorded_answers, with_calls
from pd_arena.calls.queue import CallQueue
from pd_arena.db.database import announce, topic
from pd_arena.db.pipeline import Query, fetch
from pd_arena.db.rows import Stored, among, by_id, ids_by, insert_later, stored, update_later
from pd_arena.db.tables.games import CellRow, MatchRow, MemoryRow, TurnRow
from pd_arena.db.tables.work import Job
from pd_arena.game.moves import SEATS, Record, Seat, other_seat
from pd_arena.game.own_players import Memory
from pd_arena.game.play import all_to_the_end, play, speaking_order
from pd_arena.game.players import Speech
from pd_arena.game.rules import Game
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import (
    RunningJob,
    Stopped,
    check_fence,
    drop_jobs,
    fence_of,
    read_fence,
    set_statuses,
)
from pd_arena.llm.conversation import Answer, CallKey, Unreadable
from pd_arena.llm.variables import as_opponent
from pd_arena.services.context import Context
from pd_arena.services.matches import work_of
from pd_arena.services.memories import read_memory
from pd_arena.worker.own_agents import SECONDS_A_SAVE, Turns, implementations, place_for, play_quickly
from pd_arena.worker.players import PLAYERS, Seating
from pd_arena.worker.rooms import answer_student

_PLAYED = ids_by(MatchRow.id, MatchRow.rounds_played)
_CELLS = sa.select(col(CellRow.id), col(CellRow.experiment_id)).join(MatchRow).where(among(MatchRow.id))

# Rounds that cost nothing and that nobody waits for can be played again, so they are saved in bulk.
FREE_ROUNDS_A_COMMIT = 200


@dataclass(frozen=True, slots=True)
class MatchState:
    """All that is needed to take a match up where it stands."""

    match: MatchRow
    cell: CellRow
    answers: dict[CallKey, Answer]
    speeches: tuple[Speech, ...]
    memories: dict[Seat, Memory] = field(default_factory=dict)  # of own agents


@dataclass(frozen=True, slots=True)
class Progress:
    """A match's record, and what else is new since it was last saved."""

    job: Job
    rounds: int
    moves: bytes
    turns: list[Stored]  # rows of TurnRow
    memories: list[Stored]  # rows of MemoryRow
    over: bool
    has_function: bool  # whose moves, unlike a model's, are in no call log


async def play_match(ctx: Context, calls: CallQueue, running: RunningJob) -> None:
    """Play a job's match to its end, or raise `Stopped`."""
    state = await ctx.db.write_together(begin_matches, running.job, wait=True)
    if state is None:
        raise Stopped
    match, cell = state.match, state.cell
    work = work_of(match.id, cell.experiment_id)
    code = await implementations(ctx, own, work) if (own := cell.matchup.own_agents) else {}
    # A reply and the next call share one commit, and a round is saved once its replies are.
    unlogged: list[asyncio.Future[None]] = []
    caller = Caller(
        calls, running, cell.ledger_id, state.answers, unlogged=None if cell.in_room else unlogged
    )
    a, b = (
        Seating(
            each,
            caller,
            cell.game,
            match.seed or 0,
            match.id,
            seat,
            code.get(each.slug),
            state.memories.get(seat),
            as_opponent(cell.entrant(other_seat(seat))),
        )
        for seat, each in zip(SEATS, (cell.a, cell.b), strict=True)
    )
    if cell.in_room:
        await answer_student(ctx, a if cell.b.traits.waits_for_person else b, match, running.job)
        return
    traits = (cell.a.traits, cell.b.traits)
    has_function = any(each.runs_in_thread for each in traits)
    has_person = cell.human_seat is not None
    is_quick = has_function and not cell.pace_ms and all(t.runs_in_thread or t.runs_in_batch for t in traits)
    rounds = play_quickly(a, b, match.record, running) if is_quick else _play_live(a, b, state, running)
    saved = match.rounds_played
    behind = {seat for seat, memory in state.memories.items() if memory.rounds < saved}
    saving: asyncio.Task[bool] | None = None
    replies: list[asyncio.Future[None]] = []
    try:
        async with (
            place_for(ctx, (cell.a, cell.b)) if has_function and not running.job.urgent else nullcontext()
        ):
            async for record, turns, over in rounds:
                if len(record) == saved:
                    continue
                memories: list[Stored] = [
                    {"match_id": match.id, "seat": seat, "round": len(record), "since": saved}
                    | {"value": memory.after(len(record))}
                    for seat, memory in state.memories.items()
                    if memory.changed_in > saved or seat in behind
                ]
                saved, behind = len(record), set()
                await _saved(saving)
                # The next round's calls need not wait for this commit: their own checks the fence too.
                rows: list[Stored] = [stored(TurnRow, TurnRow.values(match.id, *turn)) for turn in turns]
                progress = Progress(running.job, saved, record.pack(), rows, memories, over, has_function)
                among_many = is_quick and over and not running.job.urgent
                del unlogged[: len(replies)]  # those of the round before, which is saved
                replies = unlogged[:]
                saving = asyncio.create_task(_save(calls, progress, replies, among_many=among_many))
                if has_person or (has_function and not over):
                    await _saved(saving)
        await _saved(saving)
    except Exception as error:
        await all_to_the_end(unlogged)  # else they would be written off along with the job
        await _saved(saving)
        if isinstance(error, Unreadable):
            raise Stopped(unreadable(str(error))) from None
        raise
    finally:
        if saving:
            saving.cancel()


async def _play_live(
    a: Seating, b: Seating, state: MatchState, running: RunningJob
) -> AsyncIterator[tuple[Record, Turns, bool]]:
    """Play at the match's pace. Yields the record when it is to be saved, its new turns, and whether it is over."""
    cell, started = state.cell, time.monotonic()
    free = cell.matchup.runs_in_batch and not cell.pace_ms
    async for played in play(
        cell.game,
        a.seed,
        {at.seat: PLAYERS[at.entrant.played_by](at) for at in (a, b)},
        state.match.record,
        speeches=state.speeches,
        prior_matches=state.match.acquaintance,
        asked_first=[cell.human_seat] if cell.human_seat else [],
    ):
        number = len(played.record)
        if free and not played.over and number % FREE_ROUNDS_A_COMMIT:
            continue
        yield played.record, [(number, *turn) for turn in played.turns.items()], played.over
        if not played.over:
            await running.sleep(started + cell.pace_ms / 1000 - time.monotonic())
            started = time.monotonic()


async def _save(
    calls: CallQueue, progress: Progress, replies: list[asyncio.Future[None]], *, among_many: bool
) -> bool:
    for logged in replies:
        await logged
    if replies:
        await (calls.gather_matches() if progress.over and not progress.job.urgent else calls.gather())
    if among_many:  # those that end within the same moment share one commit, and one turn of the scheduling
        await asyncio.sleep(SECONDS_A_SAVE - time.monotonic() % SECONDS_A_SAVE)
    reads = None if progress.over else _round_queries  # ending a match needs the lock
    return await calls.db.write_together(save_rounds, progress, wait=True, reads=reads)


async def _saved(saving: asyncio.Task[bool] | None) -> None:
    if saving and not await saving:
        raise Stopped


def begin_matches(session: Session, jobs: list[Job]) -> list[MatchState | None]:
    """Mark matches as running, and read where each stands. None for a job that was stopped meanwhile."""
    going_on = check_fence(session, jobs)
    matches = by_id(session, MatchRow, [job.owner_id for job in jobs])
    cells = by_id(session, CellRow, [match.cell_id for match in matches.values()])
    resumed = with_calls(
        session, "match", [key for key, m in matches.items() if _makes_calls(cells[m.cell_id])]
    )
    states: list[MatchState | None] = []
    for job in jobs:
        if not going_on.get(job.id):
            states.append(None)
            continue
        match = matches[job.owner_id]
        cell, played = cells[match.cell_id], match.rounds_played
        with session.no_autoflush:
            answers = (
                recorded_answers(session, "match", match.id, after=played) if match.id in resumed else {}
            )
            speeches = _remembered_speeches(session, match, cell.game)
            memories = {
                seat: read_memory(session, match.id, seat, played) if played else Memory()
                for seat in SEATS
                if cell.entrant(seat).own
            }
        states.append(MatchState(match, cell, answers, speeches, memories))
    set_statuses(session, [state.match.id for state in states if state], "running")
    return states


def _makes_calls(cell: CellRow) -> bool:
    return cell.a.traits.makes_calls or cell.b.traits.makes_calls


def _remembered_speeches(session: Session, match: MatchRow, game: Game) -> tuple[Speech, ...]:
    if not (game.chat and match.rounds_played):
        return ()
    # A template is given the whole history, whatever the window.
    first = 1 if game.templates.given else max(match.rounds_played - game.rounds_remembered + 1, 1)
    query = select(col(TurnRow.round), col(TurnRow.seat), col(TurnRow.facts)).where(
        TurnRow.match_id == match.id, TurnRow.round >= first
    )
    turns = {(number, seat): turn for number, seat, turn in session.exec(query)}
    return tuple(
        Speech(number, seat, turn.message, turn.declared, turn.blocked)
        for number in range(first, match.rounds_played + 1)
        for seat in speaking_order(number)
        if (turn := turns.get((number, seat)))
    )


def _round_queries(updates: list[Progress]) -> list[Query]:
    jobs = [each.job for each in updates]
    return [fence_of(jobs), Query(_PLAYED, tuple(job.owner_id for job in jobs))]


def save_rounds(session: Session, updates: list[Progress]) -> list[bool]:
    """Save rounds, and say of each match whether it is still this worker's. It runs so often that it skips the ORM."""
    fence, rows = fetch(session, _round_queries(updates))
    going_on = read_fence(fence)
    saved = {int(match_id): rounds for ids, rounds in rows for match_id in ids.split()}
    kept = {
        each.job.owner_id: each
        for each in updates
        if each.job.id in going_on
        and (going_on[each.job.id] or each.has_function or _out_of_budget(session, each.job))
    }
    # Of the others an earlier try was committed, and only its answer was lost.
    new = {match_id: played for match_id, played in kept.items() if played.rounds > saved[match_id]}
    records = [{"id": key, "moves": each.moves, "rounds_played": each.rounds} for key, each in new.items()]
    update_later(session, MatchRow, records)
    insert_later(session, TurnRow, [turn for each in new.values() for turn in each.turns])
    insert_later(session, MemoryRow, [memory for each in new.values() for memory in each.memories])
    for match_id in new:
        announce(session, topic("match", match_id))
    if finished := [match_id for match_id, played in kept.items() if played.over]:
        _complete(session, finished)
    return [going_on.get(each.job.id, False) for each in updates]


def _complete(session: Session, match_ids: list[int]) -> None:
    [cells] = fetch(session, [Query(_CELLS, tuple(match_ids))])
    drop_jobs(session, "match", match_ids)
    set_statuses(session, match_ids, "completed")
    counts = Counter(cell_id for cell_id, _ in cells)
    update_later(session, CellRow, [{"id": key, "completed": n} for key, n in counts.items()], add=True)
    for experiment_id in {experiment_id for _, experiment_id in cells if experiment_id}:
        schedule(session, experiment_id)


def _out_of_budget(session: Session, job: Job) -> bool:
    """The last replies that a budget bought still count. After any other stop they wait in the call log."""
    error = session.exec(select(col(MatchRow.error)).where(MatchRow.id == job.owner_id)).one()
    return error is not None and error.code == "budget"
