"""Taking students' moves, and those of the machines that they meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import SystemRandom
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.db.database import announce, topic
from pd_arena.db.engine import now
from pd_arena.db.rows import by_id, get
from pd_arena.db.tables.games import MemoryRow
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.db.tables.work import Job
from pd_arena.errors import ArenaError, Conflict
from pd_arena.game.moves import Move
from pd_arena.game.players import Decision
from pd_arena.jobs.status import drop_jobs, may_go_on, set_status
from pd_arena.rooms.names import as_code
from pd_arena.schema import IsNumber, Strict
from pd_arena.services.context import Context
from pd_arena.services.rooms.matches import RoomGame, end_rounds, load
from pd_arena.services.rooms.students import Key, WrongKey
from pd_arena.views.seats import students_with

# While a classmate has not yet moved, a machine that copies their pace takes about this much longer.
_FIRST_SECONDS = (1.0, 5.0)
_CHANCE = SystemRandom()

Number = Annotated[int, Field(ge=1, le=10**6), IsNumber]


class StudentMove(Strict):
    stage: Number
    round: Number
    move: Move


@dataclass(frozen=True, slots=True)
class _Given:
    key: Key
    move: StudentMove


async def give_move(ctx: Context, key: Key, move: StudentMove) -> None:
    """Store a student's move. Giving the same one again changes nothing."""
    if refusal := await ctx.db.write_together(save_moves, _Given(key, move)):
        raise refusal


def save_moves(session: Session, given: list[_Given]) -> list[ArenaError | None]:
    """A refusal is returned and not raised, or it would undo the commit that the whole class shares."""
    students = students_with(session, [each.key.hash for each in given])
    rooms = by_id(session, Room, [each.room_id for each in students.values()])
    places = by_id(session, RoomMatch, [each.match_id for each in students.values() if each.match_id])
    games = {game.place.id: game for game in load(session, places.values())}
    pace, answers = _Pace(session), list[ArenaError | None]()
    with session.no_autoflush:
        for each in given:
            student = students.get(each.key.hash)
            if student is None or rooms[student.room_id].code != as_code(each.key.code):
                answers.append(WrongKey())
                continue
            game = games.get(student.match_id or 0)
            if game and game.place.stage != each.move.stage:
                game = _earlier_game(session, student, each.move.stage)
            answers.append(_take(session, student, game, each.move, pace))
    end_rounds(session, list(games.values()))
    return answers


def _earlier_game(session: Session, student: Student, stage: int) -> RoomGame | None:
    seated = sa.or_(col(RoomMatch.student_a) == student.id, col(RoomMatch.student_b) == student.id)
    query = select(RoomMatch).where(RoomMatch.room_id == student.room_id, RoomMatch.stage == stage, seated)
    return next(
        iter(load(session, session.exec(query.order_by(col(RoomMatch.id).desc()).limit(1)).all())), None
    )


def _take(
    session: Session, student: Student, game: RoomGame | None, given: StudentMove, pace: "_Pace"
) -> Conflict | None:
    if game is None:
        return Conflict(f"You have no match in stage {given.stage}. Wait for the next stage.")
    place, seat = game.place, game.place.seat_of(student.id)
    played = place.whole(game.match.moves, game.match.rounds_played).chosen(seat)
    if earlier := (played + (place.move(seat) or "") * place.open)[given.round - 1 : given.round]:
        taken_back = Conflict(
            f"You already played {earlier} in round {given.round}, and a move cannot be changed."
        )
        return None if earlier == given.move else taken_back
    if not place.open:
        return Conflict(f"Your match in stage {given.stage} is over, so it takes no move.")
    if given.round != len(played) + 1:
        return Conflict(f"Your match is in round {len(played) + 1}. Wait for that round to end.")
    place.set_move(seat, given.move)
    student.seconds = pace.time - place.opened_at
    if place.machine_seat:  # the timer has nobody left to wait for
        told = game.room.plan.stages[place.stage - 1].form == "agent"
        place.due_at = None if told else pace.end_of_round(student, place)
    announce(session, topic("student", student.id))
    return None


class _Pace:
    """When a hidden machine is to seem to have moved: after as long as a random classmate last took."""

    def __init__(self, session: Session) -> None:
        self.time = now(session)
        self._session = session
        self._classes: dict[int, Sequence[tuple[int, float | None]]] = {}

    def end_of_round(self, student: Student, place: RoomMatch) -> float:
        if student.room_id not in self._classes:
            playing = col(Student.match_id).is_not(None), col(Student.key_hash).is_not(None)
            query = select(Student.id, Student.seconds).where(Student.room_id == student.room_id, *playing)
            self._classes[student.room_id] = self._session.exec(query).all()
        classmates = self._classes[student.room_id]
        drawn = _CHANCE.sample(classmates, min(2, len(classmates)))
        seconds = next((seconds for each, seconds in drawn if each != student.id), None)
        end = self.time + _CHANCE.uniform(*_FIRST_SECONDS) if seconds is None else place.opened_at + seconds
        return min(end, place.due_at or end)  # no person could take longer than the timer


def save_machine_move(session: Session, job: Job, decision: Decision, memories: list[dict[str, Any]]) -> bool:
    """Store the move that a job was for, and end that job. False if it was stopped meanwhile."""
    if not may_go_on(session, job):
        return False
    (game,) = load(session, [get(session, RoomMatch, job.owner_id)])
    assert game.place.machine_seat
    game.place.set_move(game.place.machine_seat, decision.move)
    game.place.turn, game.place.agent_due_at = decision.turn, None
    session.add_all(MemoryRow(**each) for each in memories)
    drop_jobs(session, "match", [job.owner_id])
    set_status(session, game.match, "waiting")
    end_rounds(session, [game])
    return True
