"""A room as its owner sees it. This goes on a projector, so it too keeps every secret until the reveal."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.calls.budgets import Usage, usage_of
from pd_arena.db.rows import by_id, count, get
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.errors import NotFound
from pd_arena.game.moves import SEATS, Record, other_seat
from pd_arena.game.rules import Game
from pd_arena.rooms.names import as_code
from pd_arena.rooms.plan import Stage
from pd_arena.rooms.standings import RoundShare, StudentSide, StudentStanding, by_round, share_of_c, standings
from pd_arena.schema import Page, Public, Reason

RoomStatus = Literal["lobby", "playing", "between", "closed"]


class StudentPublic(Public):
    id: int
    nickname: str
    state: Literal["waiting", "thinking", "moved", "left"] = Field(
        description="`waiting`: in no match just now."
    )
    standing: StudentStanding | None = Field(description="Null until they have played a round.")


class Meeting(Public):
    """The students of a stage whose first partner was a person, or those whose first partner was a machine."""

    students: list[int]
    cooperation: float | None = Field(description="The students' own.")
    partner_cooperation: float | None
    said_person: int
    said_machine: int


class StageReveal(Public):
    """How the students who met a person compare with those who met a machine."""

    met_person: Meeting
    met_machine: Meeting


class StagePublic(Stage):
    number: int
    by_round: list[RoundShare] = Field(
        description="The students' cooperation, in all rounds that were played."
    )
    cooperation: float | None
    guesses: int = Field(description="How many students have said whether they met a person or a machine.")
    reveal: StageReveal | None = Field(description="Null until the stage is revealed.")


class StoppedMatches(Public):
    matches: int
    reason: Reason


class RoomSummary(Public):
    code: str
    name: str
    experiment: int
    status: RoomStatus
    stage: int = Field(description="The latest that was started, from 1. It is 0 in the lobby.")
    created_at: datetime


class RoomPublic(RoomSummary):
    join_url: str
    game: Game
    stages: list[StagePublic]
    filler: str = Field(description="Its name.")
    seconds_per_round: float | None
    locked: bool
    revealed: int = Field(description="The last stage that was revealed, or 0.")
    students: list[StudentPublic]
    stopped: list[StoppedMatches] = Field(
        description="The latest stage's matches that an agent could not finish."
    )
    usage: Usage
    budget_usd: float | None
    budget_calls: int | None


def find_room(session: Session, code: str) -> Room:
    room = session.exec(select(Room).where(Room.code == as_code(code))).first()
    if room is None:
        raise NotFound("No room has this code. Check it, and type it again.")
    return room


def open_matches(session: Session, room_id: int) -> Sequence[RoomMatch]:
    return session.exec(select(RoomMatch).where(col(RoomMatch.open), RoomMatch.room_id == room_id)).all()


def is_playing(session: Session, room_id: int) -> bool:
    query = select(RoomMatch.id).where(col(RoomMatch.open), RoomMatch.room_id == room_id)
    return session.exec(query.limit(1)).first() is not None


def status_of(closed: bool, stage: int, *, playing: bool) -> RoomStatus:
    return "closed" if closed else "playing" if playing else "between" if stage else "lobby"


def sides_in(session: Session, room_id: int) -> list[StudentSide]:
    """Every student's part in every match of a room, oldest first."""
    cells = session.exec(select(CellRow).where(CellRow.experiment_id == room_id))
    names = {cell.id: {seat: cell.entrant(seat).name for seat in SEATS} for cell in cells}
    query: sa.Select[*tuple[Any, ...]] = sa.select(
        *(col(RoomMatch.student_a), col(RoomMatch.student_b), col(RoomMatch.stage)),
        *(col(RoomMatch.past_rounds), col(RoomMatch.replaces)),
        *(col(MatchRow.cell_id), col(MatchRow.moves), col(MatchRow.rounds_played)),
    )
    query = (
        query.join_from(RoomMatch, MatchRow)
        .where(col(RoomMatch.room_id) == room_id)
        .order_by(col(MatchRow.id))
    )
    sides = []
    for a, b, stage, past, replaces, cell_id, moves, rounds in session.connection().execute(query):
        record = Record.unpack(moves, rounds)
        for seat, student, partner in zip(SEATS, (a, b), (b, a), strict=True):
            if student is not None:
                agent = names[cell_id][other_seat(seat)] if partner is None else None
                sides.append(
                    StudentSide(student, stage, seat, record, past + 1, partner, agent, replaces is not None)
                )
    return sides


def list_rooms(session: Session, experiment_id: int | None, limit: int, offset: int) -> Page[RoomSummary]:
    chosen = [] if experiment_id is None else [Room.id == experiment_id]
    rooms = session.exec(
        select(Room).where(*chosen).order_by(col(Room.id).desc()).limit(limit).offset(offset)
    ).all()
    experiments = by_id(session, Experiment, [room.id for room in rooms])
    items = [_summary(room, experiments[room.id], is_playing(session, room.id)) for room in rooms]
    return Page[RoomSummary](items=items, total=count(session, Room, *chosen))


def show_room(session: Session, code: str, site: str) -> RoomPublic:
    """`site` is the address at which students reach this server."""
    room = find_room(session, code)
    experiment, playing = get(session, Experiment, room.id), open_matches(session, room.id)
    ledger, sides = get(session, Ledger, experiment.ledger_id), sides_in(session, room.id)
    students = session.exec(select(Student).where(Student.room_id == room.id).order_by(col(Student.id))).all()
    ranked = standings(sides, room.plan.game, with_strategies=not playing)
    moved = {each.student(seat): each.move(seat) is not None for each in playing for seat in SEATS}
    by_stage: defaultdict[int, list[StudentSide]] = defaultdict(list)
    for side in sides:
        by_stage[side.stage].append(side)
    return RoomPublic(
        **dict(_summary(room, experiment, bool(playing))),
        join_url=f"{site}/join/{room.code}",
        game=room.plan.game,
        stages=[
            _stage(number, stage, by_stage[number], students, revealed=number <= room.revealed)
            for number, stage in enumerate(room.plan.stages, 1)
        ],
        filler=room.plan.filler.name,
        seconds_per_round=room.plan.seconds_per_round,
        locked=room.locked,
        revealed=room.revealed,
        students=[_student(each, moved.get(each.id), ranked.get(each.id)) for each in students],
        stopped=_stopped(session, room),
        usage=usage_of(ledger),
        budget_usd=ledger.budget_usd,
        budget_calls=ledger.budget_calls,
    )


def _summary(room: Room, experiment: Experiment, playing: bool) -> RoomSummary:
    return RoomSummary(
        code=room.code,
        name=experiment.name,
        experiment=room.id,
        status=status_of(room.closed, room.stage, playing=playing),
        stage=room.stage,
        created_at=datetime.fromtimestamp(experiment.created_at, UTC),
    )


def _student(student: Student, moved: bool | None, standing: StudentStanding | None) -> StudentPublic:
    state = "left" if student.key_hash is None else {None: "waiting", False: "thinking", True: "moved"}[moved]
    return StudentPublic.model_validate(
        {"id": student.id, "nickname": student.nickname, "state": state, "standing": standing}
    )


def _stage(
    number: int, stage: Stage, sides: Sequence[StudentSide], students: Sequence[Student], *, revealed: bool
) -> StagePublic:
    guesses = {each.id: each.guesses[number] for each in students if number in each.guesses}

    def meeting(machine: bool) -> Meeting:
        met = [side for side in sides if not side.replaces and (side.partner is None) == machine]
        said = Counter(guesses.get(side.student) for side in met)
        return Meeting(
            students=sorted(side.student for side in met),
            cooperation=share_of_c(side.record.chosen(side.seat) for side in met),
            partner_cooperation=share_of_c(side.record.chosen(other_seat(side.seat)) for side in met),
            said_person=said[False],
            said_machine=said[True],
        )

    return StagePublic(
        **dict(stage),
        number=number,
        by_round=by_round(sides),
        cooperation=share_of_c(side.record.chosen(side.seat) for side in sides),
        guesses=len(guesses),
        reveal=StageReveal(met_person=meeting(False), met_machine=meeting(True)) if revealed else None,
    )


def _stopped(session: Session, room: Room) -> list[StoppedMatches]:
    query = (
        select(col(MatchRow.error))
        .join(RoomMatch)
        .where(RoomMatch.room_id == room.id, RoomMatch.stage == room.stage)
    )
    by_code: defaultdict[str, list[Reason]] = defaultdict(list)
    for reason in filter(None, session.exec(query.where(MatchRow.status == "failed"))):
        by_code[reason.code].append(reason)
    return [
        StoppedMatches(matches=len(reasons), reason=_for_a_class(reasons[0])) for reasons in by_code.values()
    ]


def _for_a_class(reason: Reason) -> Reason:
    what = reason.cause if reason.code == "budget" and reason.cause else reason.message
    return Reason(
        code=reason.code,
        message=f"{what} In a room no match is resumed, so a fix counts from the next stage.",
    )
