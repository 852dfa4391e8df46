"""What a student's phone is told. It never depends on the partner's open move, or before the reveal on their kind."""

from collections import defaultdict
from collections.abc import Collection, MutableMapping
from dataclasses import dataclass
from typing import Literal

from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.db.engine import now
from pd_arena.db.rows import by_id
from pd_arena.db.tables.games import Experiment, Match
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.game.moves import Move, other_seat
from pd_arena.game.rules import Payoffs
from pd_arena.rooms.standings import Side, StudentStanding, standings
from pd_arena.schema import Public
from pd_arena.views.rooms import RoomStatus, is_playing, sides_in, status_of

Guess = Literal["person", "machine"]


class Partner(Public):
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
    new_partner_from: int | None = Field(None, description="The round in which a new partner took over.")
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
    sides: dict[int, list[Side]]


# By room. No match changes between two stages, so one is worked out once for all its students.
Debriefs = MutableMapping[int, Debrief]


def students_with(session: Session, hashes: Collection[str]) -> dict[str | None, Student]:
    return {
        each.key_hash: each for each in session.exec(select(Student).where(col(Student.key_hash).in_(hashes)))
    }


def show_seats(
    session: Session, hashes: Collection[str], debriefs: Debriefs
) -> dict[str | None, tuple[Student, Room, SeatPublic]]:
    """The seats that have these keys. It reads many at once, since a whole class asks in the same second."""
    students = students_with(session, hashes).values()
    rooms = by_id(session, Room, [each.room_id for each in students])
    names = dict(
        session.exec(select(Experiment.id, Experiment.name).where(col(Experiment.id).in_(rooms))).all()
    )
    ids = [each.match_id for each in students if each.match_id]
    places, matches, time = by_id(session, RoomMatch, ids), by_id(session, Match, ids), now(session)
    quiet = {
        room.id: _debrief(session, room, debriefs)
        for room in rooms.values()
        if not is_playing(session, room.id)
    }
    seats = {}
    for student in students:
        room, place = rooms[student.room_id], places.get(student.match_id)
        seat = _waiting(student, room, names[room.id])
        if place and place.stage == room.stage:
            _add_match(seat, student, room, place, matches[place.id], time)
        if debrief := quiet.get(room.id):
            _add_debrief(seat, student, room, debrief)
        seats[student.key_hash] = student, room, seat
    return seats


def _debrief(session: Session, room: Room, debriefs: Debriefs) -> Debrief:
    if (known := debriefs.get(room.id)) is None or known.stage != room.stage:
        sides, by_student = sides_in(session, room.id), defaultdict(list)
        for side in sides:
            by_student[side.student].append(side)
        known = Debrief(room.stage, standings(sides, room.plan.game, with_strategies=True), dict(by_student))
        debriefs[room.id] = known
    return known


def _waiting(student: Student, room: Room, name: str) -> SeatPublic:
    game = room.plan.game
    return SeatPublic(
        status=status_of(room, playing=False),
        stage=room.stage,
        room=name,
        nickname=student.nickname,
        stages=len(room.plan.stages),
        rounds=game.rounds if game.announce_horizon and not game.stop_probability else None,
        stop_probability=game.stop_probability if game.announce_horizon else None,
        noise=game.noise,
        labels=None if game.move_labels == ("C", "D") else game.move_labels,
        payoffs=game.payoffs,
        other_payoffs=game.payoffs_of("b"),
    )


def _add_match(
    seat: SeatPublic, student: Student, room: Room, place: RoomMatch, match: Match, time: float
) -> None:
    game, stage, own = room.plan.game, room.plan.stages[room.stage - 1], place.seat_of(student.id)
    record = place.whole(match.moves, match.rounds_played)
    seat.own, seat.other = record.moves(own), record.moves(other_seat(own))
    seat.score, seat.other_score = game.scores(seat.own, seat.other, own)
    seat.payoffs, seat.other_payoffs = game.payoffs_of(own), game.payoffs_of(other_seat(own))
    seat.round, seat.form = len(record) + place.open, stage.form
    seat.new_partner_from = place.past_rounds + 1 if place.replaces else None
    seat.agent = stage.agent.name if stage.agent and stage.form == "agent" and not place.replaces else None
    seat.can_guess = stage.form == "mixed" and room.revealed < room.stage
    seat.guess = _guess(student, room.stage)
    if place.open:
        seat.status, seat.move = "playing", place.move(own)
        seat.moved = seat.move is not None
        if (seconds := room.plan.seconds_per_round) and not seat.moved:
            seat.seconds_left = round(max(place.opened_at + seconds - time, 0), 1)
    elif match.status != "completed":
        seat.cut_short = "timer" if match.error and match.error.code == "timed_out" else "stopped"


def _add_debrief(seat: SeatPublic, student: Student, room: Room, debrief: Debrief) -> None:
    seat.standing = debrief.standings.get(student.id)
    seat.partners = [
        Partner(
            stage=side.stage,
            machine=side.partner is None,
            agent=side.agent,
            guess=None if side.replaces else _guess(student, side.stage),
        )
        for side in debrief.sides.get(student.id, ())
        if side.stage <= room.revealed
    ]


def _guess(student: Student, stage: int) -> Guess | None:
    return None if stage not in student.guesses else "machine" if student.guesses[stage] else "person"
