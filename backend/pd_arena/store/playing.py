"""What a worker reads and writes to play a match round by round."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.game.moves import Seat
from pd_arena.game.players import Speech, Turn
from pd_arena.game.record import Record
from pd_arena.game.rules import Game
from pd_arena.game.talk import speaking_order
from pd_arena.llm.asking import Answer, CallKey
from pd_arena.store.dealing import advance
from pd_arena.store.feed import announce, topic
from pd_arena.store.halting import set_status
from pd_arena.store.jobs import drop_jobs, standing
from pd_arena.store.rows import among, by_id, table
from pd_arena.store.tables.calls import Call
from pd_arena.store.tables.games import Cell, Match, TurnRow
from pd_arena.store.tables.work import Job


@dataclass(frozen=True, slots=True)
class Table:
    """All that is needed to take a match up where it stands."""

    match: Match
    cell: Cell
    answers: dict[CallKey, Answer]
    speeches: tuple[Speech, ...]


def begin_matches(session: Session, jobs: list[Job]) -> list[Table | None]:
    going_on = standing(session, jobs)
    matches = by_id(session, Match, [job.owner_id for job in jobs])
    cells = by_id(session, Cell, [match.cell_id for match in matches.values()])
    tables: list[Table | None] = []
    for job in jobs:
        if not going_on.get(job.id):
            tables.append(None)
            continue
        match = matches[job.owner_id]
        with session.no_autoflush:
            answers = recorded_answers(session, "match", match.id, after=match.rounds_played)
            speeches = _remembered_speeches(session, match, cells[match.cell_id].game)
        set_status(session, match, "running")
        tables.append(Table(match, cells[match.cell_id], answers, speeches))
    return tables


def _remembered_speeches(session: Session, match: Match, game: Game) -> tuple[Speech, ...]:
    if not (game.chat and match.rounds_played):
        return ()
    first = max(match.rounds_played - game.rounds_remembered + 1, 1)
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


def recorded_answers(session: Session, kind: str, owner_id: int, after: int = 0) -> dict[CallKey, Answer]:
    calls = session.exec(
        select(Call).where(Call.owner_kind == kind, Call.owner_id == owner_id, Call.round > after)
    )
    return {
        CallKey._make((call.round, call.seat, call.phase, call.step, call.attempt)): Answer(
            call.reply, call.reading, tuple(call.refused_parameters), replayed=True
        )
        for call in calls
        if call.reply and call.reading
    }


@dataclass(frozen=True, slots=True)
class Progress:
    job: Job
    record: Record
    turns: dict[Seat, Turn]  # of the record's last round
    over: bool


_PLAYED = sa.select(col(Match.id), col(Match.rounds_played)).where(among(Match.id))
_UPDATE = sa.update(table(Match)).where(col(Match.id) == sa.bindparam("key"))
_INSERT_TURN = sa.insert(table(TurnRow))


def save_rounds(session: Session, updates: list[Progress]) -> list[bool]:
    """For each, whether its match is still this worker's to play. It runs for every round, so it skips the ORM."""
    connection, going_on = session.connection(), standing(session, [update.job for update in updates])
    kept = [
        update
        for update in updates
        if update.job.id in going_on and (going_on[update.job.id] or _out_of_budget(session, update.job))
    ]
    played = dict(connection.execute(_PLAYED, {"ids": [each.job.owner_id for each in kept]}).all())
    matches, turns = [], []
    for update in kept:
        match_id, rounds = update.job.owner_id, len(update.record)
        if rounds > played[match_id]:  # else an earlier try was committed, and only its answer was lost
            matches.append({"key": match_id, "moves": update.record.pack(), "rounds_played": rounds})
            turns += [TurnRow.values(match_id, rounds, *turn) for turn in update.turns.items()]
            announce(session, topic("match", match_id))
    for statement, rows in ((_UPDATE, matches), (_INSERT_TURN, turns)):
        if rows:
            connection.execute(statement, rows)
    if finished := [update.job.owner_id for update in kept if update.over]:
        _complete(session, finished)
    return [going_on.get(update.job.id, False) for update in updates]


def _complete(session: Session, match_ids: list[int]) -> None:
    matches = by_id(session, Match, match_ids).values()
    cells = by_id(session, Cell, [match.cell_id for match in matches])
    drop_jobs(session, "match", match_ids)
    for match in matches:
        set_status(session, match, "completed")
        cells[match.cell_id].completed += 1
    for experiment_id in {cell.experiment_id for cell in cells.values() if cell.experiment_id}:
        advance(session, experiment_id)


def _out_of_budget(session: Session, job: Job) -> bool:
    """The last replies that a budget bought still count. After any other stop they wait in the call log."""
    error = session.exec(select(col(Match.error)).where(Match.id == job.owner_id)).one()
    return error is not None and error.code == "budget"
