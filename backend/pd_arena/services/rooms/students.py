"""Joining a room and leaving it, renaming a student, and guessing whom one has met."""

from typing import Annotated, NamedTuple

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.db.database import announce, topic
from pd_arena.db.rows import count
from pd_arena.db.tables.games import MatchRow
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.errors import ArenaError, Conflict, NotFound
from pd_arena.rooms.names import Nickname, as_code, folded, key_hash, new_key
from pd_arena.rooms.plan import MOST_STUDENTS
from pd_arena.schema import IsNumber, Public, Reason, Strict
from pd_arena.services.context import Context
from pd_arena.services.rooms.matches import cut_short, load
from pd_arena.views.rooms import find_room
from pd_arena.views.seats import Guess, students_with

_LEFT = Reason(code="left", message="A student left, so the match ended here.")
_REMOVED = Reason(code="left", message="A student was removed, so the match ended here.")


class Key(NamedTuple):
    """What a student's request claims."""

    code: str
    hash: str


class WrongKey(ArenaError):
    """A wrong code gets the same answer, so that this cannot be used to find rooms."""

    status = 401
    code = "wrong_key"

    def __init__(self, cause: str = "This key has no seat in this room. Join it again.") -> None:
        super().__init__(cause)


class Naming(Strict):
    """The nickname that a student asks for."""

    nickname: Nickname


class Joined(Public):
    """A new student's key to their seat."""

    key: str = Field(
        description="Send it as a bearer. It is shown only now, and allows nothing but this seat."
    )


class StudentGuess(Strict):
    stage: Annotated[int, Field(ge=1, le=10**6), IsNumber]
    guess: Guess


async def is_room(ctx: Context, code: str) -> bool:
    return bool(await ctx.db.read(count, Room, Room.code == as_code(code)))


async def join(ctx: Context, code: str, nickname: str) -> Joined:
    key = new_key()
    if refusal := await ctx.db.write_together(insert_students, (code, nickname, key_hash(key.encode()))):
        raise refusal
    return Joined(key=key)


async def leave(ctx: Context, key: Key) -> None:
    await ctx.db.write(lambda session: _dismiss(session, _holder(session, key)[0], _LEFT))


async def remove_student(ctx: Context, code: str, student_id: int) -> None:
    await ctx.db.write(lambda session: _dismiss(session, _member(session, code, student_id), _REMOVED))


async def rename_student(ctx: Context, code: str, student_id: int, nickname: str) -> None:
    await ctx.db.write(set_nickname, code, student_id, nickname)


async def guess(ctx: Context, key: Key, said: StudentGuess) -> None:
    """Store a student's guess of whether their partner was a person."""
    await ctx.db.write(save_guess, key, said)


def insert_students(session: Session, joining: list[tuple[str, str, str]]) -> list[ArenaError | None]:
    """Seat some students.

    Each comes with a code, a nickname and a key's hash. A refusal is returned, so that the others get in.
    """
    answers: list[ArenaError | None] = []
    for code, nickname, hashed in joining:
        try:
            _insert(session, find_room(session, code), nickname, hashed)
            answers.append(None)
        except (Conflict, NotFound) as refusal:
            answers.append(refusal)
    return answers


def _insert(session: Session, room: Room, nickname: str, hashed: str) -> None:
    if room.closed or room.locked:
        raise Conflict(
            "This room is closed." if room.closed else "This room is locked. Ask the lecturer to unlock it."
        )
    namesake = _named(session, room.id, nickname)
    if namesake and namesake.key_hash == hashed:  # an earlier try was committed, and only its answer was lost
        return
    if namesake:
        raise _taken(nickname)
    if count(session, Student, Student.room_id == room.id) >= MOST_STUDENTS:
        raise Conflict(f"This room is full: it holds {MOST_STUDENTS:,} students.")
    session.add(
        Student(room_id=room.id, nickname=nickname, folded=folded(nickname), key_hash=hashed, guesses={})
    )


def _named(session: Session, room_id: int, nickname: str) -> Student | None:
    return session.exec(
        select(Student).where(Student.room_id == room_id, Student.folded == folded(nickname))
    ).first()


def _taken(nickname: str) -> Conflict:
    return Conflict(f"The nickname {nickname} has been taken in this room. Choose another.")


def _holder(session: Session, key: Key) -> tuple[Student, Room]:
    student = students_with(session, [key.hash]).get(key.hash)
    room = student and session.get(Room, student.room_id)
    if not (student and room and room.code == as_code(key.code)):
        raise WrongKey
    return student, room


def _member(session: Session, code: str, student_id: int) -> Student:
    room, student = find_room(session, code), session.get(Student, student_id)
    if student is None or student.room_id != room.id:
        raise NotFound(f"This room has no student {student_id}. Check the list.")
    return student


def _dismiss(session: Session, student: Student, why: Reason) -> None:
    """Void a student's key. One who has played keeps their rounds and their nickname, which names those."""
    announce(session, topic("student", student.id))
    if student.match_id is None:
        session.delete(student)
        return
    student.key_hash = None
    if (place := session.get(RoomMatch, student.match_id)) and place.open:
        cut_short(session, load(session, [place]), why, without=[student.id])


def set_nickname(session: Session, code: str, student_id: int, nickname: str) -> None:
    student = _member(session, code, student_id)
    if _named(session, student.room_id, nickname) not in (None, student):
        raise _taken(nickname)
    student.nickname, student.folded = nickname, folded(nickname)
    for seated, subject in ((RoomMatch.student_a, "subject"), (RoomMatch.student_b, "subject_b")):
        played = select(RoomMatch.id).where(RoomMatch.room_id == student.room_id, seated == student.id)
        session.exec(sa.update(MatchRow).where(col(MatchRow.id).in_(played)).values({subject: nickname}))
    announce(session, topic("student", student.id))


def save_guess(session: Session, key: Key, said: StudentGuess) -> None:
    student, room = _holder(session, key)
    place = session.get(RoomMatch, student.match_id) if student.match_id else None
    if not (place and place.stage == said.stage and room.plan.stages[said.stage - 1].form == "mixed"):
        raise Conflict(
            f"Your latest match is not in a mixed stage {said.stage}, so there is nothing to guess."
        )
    if room.revealed >= said.stage:
        raise Conflict("The partners have been revealed, so it is too late to guess.")
    student.guesses = {**student.guesses, said.stage: said.guess == "machine"}
    announce(session, topic("student", student.id))
