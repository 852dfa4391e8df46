"""Rooms, their students, and the state of the matches that students are playing."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import NEVER_REUSE_IDS, Id, big_integer, document, optional_document, serial
from pd_arena.game.moves import Move, Record, Seat
from pd_arena.game.players import Turn
from pd_arena.rooms.plan import RoomPlan


def _part_of(target: str, **options: Any) -> Any:
    return Field(
        None, sa_column=sa.Column(Id, sa.ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)
    )


def _move() -> Any:
    return Field(None, sa_column=sa.Column(sa.String))


class Room(SQLModel, table=True):
    """A class and its stages. It has the id of its experiment, which holds its name, its matches and its budget."""

    id: int = _part_of("experiment.id", primary_key=True)
    code: str = Field(unique=True)
    plan: RoomPlan = document(RoomPlan)
    stage: int = 0  # the latest that was started
    revealed: int = 0  # the students know whom they met up to this stage
    locked: bool = False
    closed: bool = False


class Student(SQLModel, table=True):
    __table_args__ = (sa.Index("ix_student_name", "room_id", "folded", unique=True), NEVER_REUSE_IDS)

    id: int = serial()
    room_id: int = _part_of("room.id")
    nickname: str
    folded: str
    key_hash: str | None = Field(unique=True)  # null once they have left or were removed
    match_id: int | None = big_integer(None)  # their latest
    seconds: float | None = None  # that their latest move took
    guesses: dict[int, bool] = document(
        dict[int, bool]
    )  # by stage, whether they think that they met a machine


class RoomMatch(SQLModel, table=True):
    """Who sits in a match of a room, and its open round. Times are on the database's clock."""

    __tablename__ = "room_match"
    __table_args__ = (sa.Index("ix_room_match_open", "open", "room_id"),)

    id: int = _part_of("match.id", primary_key=True)
    room_id: int = _part_of("room.id", index=True)
    stage: int
    student_a: int | None = big_integer(None)  # null for a machine
    student_b: int | None = big_integer(None)
    # If it goes on from a match that was cut short: the stage's earlier rounds, with the student in the same seat.
    past: bytes = b""
    past_rounds: int = 0
    replaces: int | None = big_integer(None)
    open: bool = True
    opened_at: float = 0  # the round
    move_a: Move | None = _move()
    move_b: Move | None = _move()
    turn: Turn | None = optional_document(Turn)  # what the machine's move came with
    due_at: float | None = None  # when the timer ends, or when a round that is held back may end
    agent_due_at: float | None = None  # under a timer, when an agent that has not answered is given up on

    def student(self, seat: Seat) -> int | None:
        return self.student_a if seat == "a" else self.student_b

    def seat_of(self, student_id: int) -> Seat:
        return "a" if self.student_a == student_id else "b"

    def move(self, seat: Seat) -> Move | None:
        return self.move_a if seat == "a" else self.move_b

    def set_move(self, seat: Seat, move: Move | None) -> None:
        setattr(self, f"move_{seat}", move)

    @property
    def machine_seat(self) -> Seat | None:
        return "a" if self.student_a is None else "b" if self.student_b is None else None

    def whole(self, moves: bytes, rounds: int) -> Record:
        """The stage as its students saw it, given the match's own moves."""
        return Record.unpack(self.past, self.past_rounds) + Record.unpack(moves, rounds)
