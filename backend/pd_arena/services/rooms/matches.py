"""The matches of a room: starting them, ending their rounds, and cutting them short.

A round ends in the transaction that brings its last move, so students wait for no worker. A policy's move is
computed there too. Only a model or an own agent has a job, which asks for one move as soon as the round opens.
"""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlmodel import Session, select

from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.db.database import announce, topic
from pd_arena.db.engine import now
from pd_arena.db.rows import add, by_id, get
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow, TurnRow, new_cell
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.play import is_over, view_from, with_round
from pd_arena.game.players import PolicyPlayer
from pd_arena.jobs.status import add_jobs, set_status, stop_jobs
from pd_arena.rooms.plan import PEOPLE
from pd_arena.schema import ACTIVE, MAX_SEED, Reason
from pd_arena.views.rooms import is_playing

ROOMS = "rooms"  # the topic of the clock

Occupant = Student | Entrant


@dataclass(frozen=True, slots=True)
class RoomGame:
    """The rows of one match of a room."""

    room: Room
    place: RoomMatch
    match: MatchRow
    cell: CellRow


@dataclass(frozen=True, slots=True)
class RoomPairing:
    """Two occupants who are to meet in a room."""

    a: Occupant
    b: Occupant
    after: RoomGame | None = None  # the match that it goes on from


def load(session: Session, places: Collection[RoomMatch]) -> list[RoomGame]:
    """These matches of rooms, each with its room and its cell."""
    rooms = by_id(session, Room, [place.room_id for place in places])
    matches = by_id(session, MatchRow, [place.id for place in places])
    cells = by_id(session, CellRow, [match.cell_id for match in matches.values()])
    return [
        RoomGame(rooms[each.room_id], each, matches[each.id], cells[matches[each.id].cell_id])
        for each in places
    ]


def start_matches(session: Session, room: Room, pairings: Sequence[RoomPairing]) -> list[RoomGame]:
    """Start matches in the room's present stage. Each has a seed of its own, which tells nothing of another's."""
    ledger_id = get(session, Experiment, room.id).ledger_id
    stored = session.exec(select(CellRow).where(CellRow.experiment_id == room.id))
    cells = {
        (cell.agent_a, cell.agent_b, cell.game.rounds): cell
        for cell in stored
        if cell.factors["stage"] == room.stage
    }
    started = []
    for pairing in pairings:
        after = pairing.after
        past = after.place.whole(after.match.moves, after.match.rounds_played) if after else Record()
        a, b = (PEOPLE if isinstance(each, Student) else each for each in (pairing.a, pairing.b))
        if (key := (a.slug, b.slug, room.plan.game.rounds - len(past))) not in cells:
            matchup = Matchup(
                a, b, room.plan.game.model_copy(update={"rounds": key[2]}), {"stage": room.stage}
            )
            cells[key] = add(session, new_cell(matchup, ledger_id, live=True, experiment_id=room.id))
        cell = cells[key]
        cell.replicates = cell.dealt = cell.dealt + 1
        seated = [each if isinstance(each, Student) else None for each in (pairing.a, pairing.b)]
        match = MatchRow(
            cell_id=cell.id, replicate=cell.dealt, seed=secrets.randbelow(MAX_SEED), status="waiting"
        )
        match.subject, match.subject_b = (each.nickname if each else None for each in seated)
        place = RoomMatch(room_id=room.id, stage=room.stage, past=past.pack(), past_rounds=len(past))
        place.student_a, place.student_b = (each.id if each else None for each in seated)
        place.replaces = after.match.id if after else None
        started.append((RoomGame(room, place, match, cell), filter(None, seated)))
    session.add_all(game.match for game, _ in started)
    session.flush()
    for game, students in started:
        game.place.id = game.match.id
        session.add(game.place)
        for student in students:
            student.match_id = game.match.id
    _open_rounds(session, games := [game for game, _ in started])
    announce(session, ROOMS)
    return games


def end_rounds(session: Session, games: Sequence[RoomGame]) -> None:
    """End the open round of each of these matches that has both moves, unless it is still held back."""
    time, going_on, over = now(session), list[RoomGame](), list[RoomGame]()
    for game in games:
        place, match = game.place, game.match
        if not (place.open and place.move_a and place.move_b and match.status in ACTIVE):
            continue
        if place.machine_seat and (place.due_at or 0) > time:
            continue
        record = with_round(match.record, game.cell.game, match.seed or 0, place.move_a, place.move_b)
        match.moves, match.rounds_played = record.pack(), len(record)
        if place.turn and place.machine_seat:
            session.add(TurnRow(**TurnRow.values(match.id, len(record), place.machine_seat, place.turn)))
        announce(session, topic("match", match.id))
        (over if is_over(game.cell.game, match.seed or 0, len(record)) else going_on).append(game)
    _open_rounds(session, going_on)
    for game in over:
        set_status(session, game.match, "completed")
        game.cell.completed += 1
    _close(session, over)


def cut_short(
    session: Session, games: Sequence[RoomGame], why: Reason, *, without: Collection[int] | None
) -> None:
    """End matches with the rounds that they have. Their students play on against the filler, but for those `without`.

    With None, nobody plays on.
    """
    for game in games:
        if game.match.status in ACTIVE:
            set_status(session, game.match, "cancelled", why)
        elif game.match.status == "paused":  # a class does not wait for a budget or a provider
            set_status(session, game.match, "failed", game.match.error)
    stop_jobs(session, "match", [game.match.id for game in games])
    if without is not None:
        _fill_in(session, games, without)
    _close(session, games)


def _fill_in(session: Session, games: Sequence[RoomGame], without: Collection[int]) -> None:
    staying: list[tuple[RoomGame, Seat, int]] = [
        (game, seat, student)
        for game in games
        for seat in SEATS
        if (student := game.place.student(seat)) is not None and student not in without
        # If the filler itself has failed, it would fail again.
        if not (
            game.place.machine_seat and game.cell.entrant(game.place.machine_seat) == game.room.plan.filler
        )
    ]
    students = by_id(session, Student, [student for _, _, student in staying])
    for room in {game.room.id: game.room for game, _, _ in staying}.values():
        filler = room.plan.filler
        pairings = [
            RoomPairing(students[student], filler, game)
            if seat == "a"
            else RoomPairing(filler, students[student], game)
            for game, seat, student in staying
            if game.room is room
        ]
        started = start_matches(session, room, pairings)
        if room.plan.stages[room.stage - 1].form == "mixed":
            _keep_moves(session, pairings, started)


def _keep_moves(session: Session, pairings: Sequence[RoomPairing], started: Sequence[RoomGame]) -> None:
    """In a mixed stage a student is not told of the change, so the move that they have made stands."""
    for pairing, game in zip(pairings, started, strict=True):
        seat: Seat = "a" if isinstance(pairing.a, Student) else "b"
        if pairing.after and (move := pairing.after.place.move(seat)):
            game.place.set_move(seat, move)
            game.place.due_at = None
    end_rounds(session, started)


def _open_rounds(session: Session, games: Sequence[RoomGame]) -> None:
    time, asked = now(session), []
    for game in games:
        place, match, seconds = game.place, game.match, game.room.plan.seconds_per_round
        place.move_a = place.move_b = place.turn = None
        place.opened_at, place.due_at = time, seconds and time + seconds
        if seat := place.machine_seat:
            machine = game.cell.entrant(seat)
            if machine.traits.runs_in_batch and machine.rule:
                view = view_from(seat, game.cell.game, match.seed or 0, match.record)
                place.set_move(seat, PolicyPlayer(machine.rule).choose(view))
            else:
                set_status(session, match, "queued")
                asked.append(match.id)
                place.agent_due_at = (patience := game.room.plan.seconds_for_agents) and time + patience
        _tell_students(session, place)
    add_jobs(session, "match", asked, urgent=True, pinned_worker=None)


def _close(session: Session, games: Sequence[RoomGame]) -> None:
    for game in games:
        game.place.open, game.place.due_at = False, None
        _tell_students(session, game.place)
    for room_id in {game.room.id for game in games}:
        announce(session, topic("experiment", room_id))
        if not is_playing(session, room_id):
            announce(session, topic("room", room_id))


def _tell_students(session: Session, place: RoomMatch) -> None:
    for student in filter(None, (place.student_a, place.student_b)):
        announce(session, topic("student", student))
