"""What a worker reads and writes to play a match round by round."""

from dataclasses import dataclass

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
from pd_arena.store.rows import by_id, get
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
    current = by_id(session, Job, [job.id for job in jobs])
    matches = by_id(session, Match, [job.owner_id for job in jobs])
    cells = by_id(session, Cell, [match.cell_id for match in matches.values()])
    tables: list[Table | None] = []
    for job in jobs:
        if job.id not in current or current[job.id].stopping:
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


def save_rounds(session: Session, updates: list[Progress]) -> list[bool]:
    """For each, whether its match is still this worker's to play."""
    jobs = by_id(session, Job, [update.job.id for update in updates])
    matches = by_id(session, Match, [update.job.owner_id for update in updates])
    going_on, finished = [], []
    for update in updates:
        job, match = jobs.get(update.job.id), matches.get(update.job.owner_id)
        going_on.append(job is not None and not job.stopping)
        if job is None or match is None or (job.stopping and not _out_of_budget(match)):
            continue
        if len(update.record) > match.rounds_played:
            match.moves, match.rounds_played = update.record.pack(), len(update.record)
            session.add_all(TurnRow.of(match.id, len(update.record), *turn) for turn in update.turns.items())
            announce(session, topic("match", match.id))
        if update.over:
            set_status(session, match, "completed")
            session.delete(job)
            finished.append(match)
    cells = [get(session, Cell, match.cell_id) for match in finished]
    for cell in cells:
        cell.completed += 1
    for experiment_id in {cell.experiment_id for cell in cells if cell.experiment_id}:
        advance(session, experiment_id)
    return going_on


def _out_of_budget(match: Match) -> bool:
    """The last replies that a budget bought still count. After any other stop they wait in the call log."""
    return match.error is not None and match.error.code == "budget"
