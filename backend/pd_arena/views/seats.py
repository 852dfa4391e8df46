"""What a student's phone is told. It never depends on the partner's open move, or before the reveal on their kind."""

from collections import defaultdict
from collections.abc import Collection, MutableMapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.db.engine import now
from pd_arena.db.rows import among, table
from pd_arena.db.tables.games import Experiment, MatchRow
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.game.moves import SEATS, Move, Record, other_seat
from pd_arena.game.rules import Game, Payoffs
from pd_arena.rooms.plan import RoomPlan
from pd_arena.rooms.standings import StudentSide, StudentStanding, standings
from pd_arena.schema import Public
from pd_arena.views.rooms import RoomStatus, is_playing, sides_in, status_of

Guess = Literal["person", "machine"]


class Partner(Public):
    """Whom a student met in one stage, as the reveal shows it."""

    stage: int
    machine: bool
    agent: str | None = Field(description="The machine's name. A person is never named.")
    guess: Guess | None = Field(description="What the student said, of a stage's first partner.")


class SeatPublic(Public):
    status: RoomStatus = Field(
        description="`between` once their own match has ended, or while they wait to start."
    )
    stage: int
    round: int = Field(0, description="The one to move in, from 1 in each stage. After the match, its last.")
    own: str = Field("", description="The stage's finished rounds, as played.")
    other: str = ""
    score: float = Field(0, description="In this stage.")
    other_score: float = 0
    moved: bool = False
    move: Move | None = Field(None, description="Their own, in the open round.")
    seconds_left: float | None = Field(None, description="To move in, if there is a timer.")
    new_partner_from: int | None = Field(
        None, description="The round in which a new partner took over. It is not told in a mixed stage."
    )
    cut_short: Literal["timer", "stopped"] | None = Field(None, description="Why their match ended early.")
    room: str
    nickname: str
    stages: int
    rounds: int | None = Field(description="The length of a stage, if the game announces it.")
    stop_probability: float | None = Field(description="Likewise.")
    noise: float
    labels: tuple[str, str] | None = Field(description="The game's own words for C and D.")
    payoffs: Payoffs
    other_payoffs: Payoffs
    form: Literal["peer", "agent", "mixed"] | None = Field(
        None, description="Of the stage, if they are in it."
    )
    agent: str | None = Field(None, description="In an agent's stage, its name.")
    can_guess: bool = False
    guess: Guess | None = None
    partners: list[Partner] = Field([], description="In the stages that were revealed.")
    standing: StudentStanding | None = Field(None, description="Given while nobody is playing.")


@dataclass(frozen=True, slots=True)
class Debrief:
    """What all the students of a room are told while nobody plays."""

    stage: int
    standings: dict[int, StudentStanding]
    sides: dict[int, list[StudentSide]]


# By room. No match changes between two stages, so one is worked out once for all its students.
Debriefs = MutableMapping[int, Debrief]


class FoundSeat(NamedTuple):
    student: int
    room: int
    code: str
    seat: SeatPublic


# A whole class asks in the same second, so this skips the ORM, and reads all their seats at once.
_SEATS = (
    sa.select(
        *table(Student).c["id", "room_id", "nickname", "key_hash", "guesses"],
        *table(Room).c["code", "plan", "stage", "revealed", "closed"],
        *table(RoomMatch).c[
            "student_a", "past", "past_rounds", "replaces", "open", "opened_at", "move_a", "move_b"
        ],
        *table(MatchRow).c["moves", "rounds_played", "status", "error"],
        col(Experiment.name),
    )
    .join_from(Student, Room)
    .join(Experiment)
    .outerjoin(RoomMatch, (col(RoomMatch.id) == Student.match_id) & (col(RoomMatch.stage) == Room.stage))
    .outerjoin(MatchRow, col(MatchRow.id) == RoomMatch.id)
    .where(among(Student.key_hash))
)


def students_with(session: Session, hashes: Collection[str]) -> dict[str | None, Student]:
    return {
        each.key_hash: each for each in session.exec(select(Student).where(col(Student.key_hash).in_(hashes)))
    }


def show_seats(session: Session, hashes: Collection[str], debriefs: Debriefs) -> dict[str, FoundSeat]:
    """The seats that have these keys, by the key's hash."""
    rows, time = session.connection().execute(_SEATS, {"ids": list(hashes)}).all(), now(session)
    playing = {row.room_id for row in rows if row.open}
    quiet = {
        room_id: _debrief(session, row, debriefs)
        for room_id, row in {row.room_id: row for row in rows}.items()
        if not (room_id in playing or is_playing(session, room_id))
    }
    seats = {}
    for row in rows:
        fields = _of_room(row)
        if row.status:
            fields |= _of_match(row, time)
        if row.room_id in quiet:
            fields |= _of_debrief(row, quiet[row.room_id])
        seats[row.key_hash] = FoundSeat(row.id, row.room_id, row.code, SeatPublic(**fields))
    return seats


def _debrief(session: Session, row: Any, debriefs: Debriefs) -> Debrief:
    if (known := debriefs.get(row.room_id)) is None or known.stage != row.stage:
        sides, by_student = sides_in(session, row.room_id), defaultdict(list)
        for side in sides:
            by_student[side.student].append(side)
        known = Debrief(row.stage, standings(sides, row.plan.game, with_strategies=True), dict(by_student))
        debriefs[row.room_id] = known
    return known


def _of_room(row: Any) -> dict[str, Any]:
    game: Game = row.plan.game
    return {
        "status": status_of(row.closed, row.stage, playing=bool(row.open)),
        "stage": row.stage,
        "room": row.name,
        "nickname": row.nickname,
        "stages": len(row.plan.stages),
        "rounds": game.rounds if game.announce_horizon and not game.stop_probability else None,
        "stop_probability": game.stop_probability if game.announce_horizon else None,
        "noise": game.noise,
        "labels": None if game.move_labels == ("C", "D") else game.move_labels,
        "payoffs": game.payoffs,
        "other_payoffs": game.payoffs_of("b"),
    }


def _of_match(row: Any, time: float) -> dict[str, Any]:
    plan: RoomPlan = row.plan
    stage, seat = plan.stages[row.stage - 1], SEATS[row.student_a != row.id]
    record = Record.unpack(row.past, row.past_rounds) + Record.unpack(row.moves, row.rounds_played)
    own, other = record.moves(seat), record.moves(other_seat(seat))
    move = (row.move_a if seat == "a" else row.move_b) if row.open else None
    fields = {
        "round": len(own) + row.open,
        "own": own,
        "other": other,
        **dict(zip(("score", "other_score"), plan.game.scores(own, other, seat), strict=True)),
        "move": move,
        "moved": move is not None,
        "payoffs": plan.game.payoffs_of(seat),
        "other_payoffs": plan.game.payoffs_of(other_seat(seat)),
        "form": stage.form,
        "agent": stage.agent.name if stage.agent and stage.form == "agent" and not row.replaces else None,
        # A model that fails leaves all its students at once, which would tell them whom they met.
        "new_partner_from": row.past_rounds + 1 if row.replaces and stage.form != "mixed" else None,
        "can_guess": stage.form == "mixed" and row.revealed < row.stage,
        "guess": _guess(row, row.stage),
    }
    if row.open and plan.seconds_per_round and not move:
        fields["seconds_left"] = round(max(row.opened_at + plan.seconds_per_round - time, 0), 1)
    if not row.open and row.status != "completed":
        fields["cut_short"] = "timer" if row.error and row.error.code == "timed_out" else "stopped"
    return fields


def _of_debrief(row: Any, debrief: Debrief) -> dict[str, Any]:
    partners = [
        Partner(
            stage=side.stage,
            machine=side.partner is None,
            agent=side.agent,
            guess=None if side.replaces else _guess(row, side.stage),
        )
        for side in debrief.sides.get(row.id, ())
        if side.stage <= row.revealed
    ]
    return {"standing": debrief.standings.get(row.id), "partners": partners}


def _guess(row: Any, stage: int) -> Guess | None:
    return None if stage not in row.guesses else "machine" if row.guesses[stage] else "person"
