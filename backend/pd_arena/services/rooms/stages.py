"""What the lecturer does: making a room, starting its stages, the reveal, and closing it."""

import asyncio
from random import SystemRandom

from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.calls.budgets import open_ledger, reopen_ledger
from pd_arena.db.database import announce, topic
from pd_arena.db.rows import add, count, get
from pd_arena.db.tables.games import Experiment
from pd_arena.db.tables.rooms import Room, RoomMatch, Student
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.estimate import Estimate, Load, budget_warnings, estimate
from pd_arena.game.kinds import payoff_warnings
from pd_arena.jobs.status import set_status
from pd_arena.rooms.names import new_code
from pd_arena.rooms.pairing import divide
from pd_arena.rooms.plan import PEOPLE, RoomPlan, RoomRequest, Seconds, Stage
from pd_arena.schema import Reason, Strict
from pd_arena.services.agents import enrol_bundled
from pd_arena.services.context import Context, reader
from pd_arena.services.estimates import recorded_habits
from pd_arena.services.matches import require_playable, seat_agent
from pd_arena.services.own_agents import require_present
from pd_arena.services.providers import require_prices
from pd_arena.services.rooms.matches import RoomPairing, cut_short, load, start_matches
from pd_arena.views import rooms as views
from pd_arena.views.rooms import find_room, is_playing, open_matches

_MOVED_ON = Reason(code="moved_on", message="The lecturer moved on, so the match ended here.")
_WILL_STOP = "so the model is likely to stop, and the filler to take its place."
_CHANCE = SystemRandom()

get_room = reader(views.show_room)
list_rooms = reader(views.list_rooms)


class RoomChanges(Strict):
    locked: bool | None = Field(None, description="A locked room takes no new student.")
    seconds_per_round: Seconds | None = Field(
        None, description="From the next stage on. Null ends the timer."
    )


async def create_room(ctx: Context, request: RoomRequest) -> str:
    """Open a room's lobby, and give its code."""
    plan = await _plan(ctx, request)
    await _require_ready(ctx, request, plan)
    return await ctx.db.write(insert_room, request, plan)


async def estimate_room(ctx: Context, request: RoomRequest, students: int) -> Estimate:
    """What the stages' agents would take for a class of this size. The filler is not counted."""
    plan = await _plan(ctx, request)
    loads = [
        Load(Matchup(PEOPLE, stage.agent, plan.game, {}), max(round(stage.share * students), 1))
        for stage in plan.stages
        if stage.agent
    ]
    habits = await recorded_habits(ctx, (model for each in loads for model in each.matchup.models))
    expected = await asyncio.to_thread(estimate, ctx.settings, loads, habits, students)
    expected.warnings += [*payoff_warnings(plan.game), *budget_warnings(expected, request, _WILL_STOP)]
    if plan.filler.model:
        expected.warnings.append(
            f"The filler is played by {plan.filler.model.model}, whose calls come on top."
        )
    try:
        await _require_ready(ctx, request, plan)
    except (Invalid, Conflict) as error:
        expected.refuse(error)
    return expected


async def next_stage(ctx: Context, code: str, stage: int | None) -> None:
    """End the stage that is being played, and start the next. With `stage`, asking twice starts it only once."""
    wanted = stage or (await ctx.db.read(find_room, code)).stage + 1
    await ctx.db.write(start_stage, code, wanted)


async def reveal(ctx: Context, code: str) -> None:
    """Show a class whom they met."""
    await ctx.db.write(lambda session: _reveal(session, find_room(session, code)))


async def close_room(ctx: Context, code: str) -> None:
    await ctx.db.write(mark_closed, code)


async def change_room(ctx: Context, code: str, changes: RoomChanges) -> None:
    await ctx.db.write(save_changes, code, changes)


async def _plan(ctx: Context, request: RoomRequest) -> RoomPlan:
    seated = {slug: await seat_agent(ctx, slug, request.llm, request.simulate, {}) for slug in request.slugs}
    stages = [
        Stage(form=form, agent=seated[slug] if slug else None, share=share)
        for form, slug, share in request.stages
    ]
    filler = seated[request.filler]
    return RoomPlan(
        game=request.game, stages=stages, filler=filler, seconds_per_round=request.seconds_per_round
    )


async def _require_ready(ctx: Context, request: RoomRequest, plan: RoomPlan) -> None:
    matchups = [Matchup(PEOPLE, agent, plan.game, {}) for agent in plan.agents]
    for matchup in matchups:
        await asyncio.to_thread(require_playable, ctx.settings, matchup)
        require_present(ctx, matchup.own_agents)
    await asyncio.to_thread(require_prices, ctx.settings, request, matchups)


def insert_room(session: Session, request: RoomRequest, plan: RoomPlan) -> str:
    roster = {each.agent_slug: each.agent for each in plan.agents if each.agent}
    enrol_bundled(session, roster)
    experiment = Experiment(
        name=request.name,
        ledger_id=open_ledger(session, None, request.budget_usd, request.budget_calls).id,
        roster=roster,
        warnings=payoff_warnings(plan.game),
        version=__version__,
        room=True,
    )
    while count(session, Room, Room.code == (code := new_code())):
        pass
    return add(session, Room(id=add(session, experiment).id, code=code, plan=plan)).code


def start_stage(session: Session, code: str, number: int) -> None:
    room = find_room(session, code)
    if room.closed:
        raise Conflict("This room is closed. Make a new one to play again.")
    if number == room.stage:
        return
    if room.stage == len(room.plan.stages):
        raise Conflict(f"All {room.stage} stages have been started. Reveal the partners, or close the room.")
    if number != room.stage + 1:
        raise Conflict(f"The next stage is {room.stage + 1}, and not {number}.")
    present = select(Student).where(Student.room_id == room.id, col(Student.key_hash).is_not(None))
    students = {each.id: each for each in session.exec(present)}
    if not students:
        raise Conflict("Nobody has joined yet. Show the code, and start once they have.")
    _end_stage(session, room)
    experiment = get(session, Experiment, room.id)
    room.stage, experiment.secret = number, True
    reopen_ledger(session, experiment.ledger_id, None)  # a provider that refused gets another try
    start_matches(session, room, _pairings(session, room, students))


def _pairings(session: Session, room: Room, students: dict[int, Student]) -> list[RoomPairing]:
    stage, stages = room.plan.stages[room.stage - 1], room.plan.stages
    query = select(RoomMatch.student_a, RoomMatch.student_b, RoomMatch.stage).where(
        RoomMatch.room_id == room.id
    )
    earlier = [(frozenset(filter(None, (a, b))), number) for a, b, number in session.exec(query)]
    filled = {
        each
        for seated, number in earlier
        if len(seated) == 1 and not stages[number - 1].share
        for each in seated
    }
    pairs, alone = divide(list(students), stage.share, {seated for seated, _ in earlier}, filled, _CHANCE)
    machine: Entrant = stage.agent or room.plan.filler
    # Where the seats are paid differently, a student's seat must not tell that the partner is a machine.
    either_seat = not room.plan.game.symmetric and stage.form != "agent"
    return [
        *(RoomPairing(students[a], students[b]) for a, b in pairs),
        *(
            RoomPairing(machine, students[each])
            if either_seat and _CHANCE.random() < 0.5
            else RoomPairing(students[each], machine)
            for each in alone
        ),
    ]


def _end_stage(session: Session, room: Room) -> None:
    cut_short(session, load(session, open_matches(session, room.id)), _MOVED_ON, without=None)
    announce(session, topic("room", room.id))


def _reveal(session: Session, room: Room) -> None:
    """Tell the students whom they met. A stage that is still played ends here, since it could not stay blind."""
    _end_stage(session, room)
    room.revealed, get(session, Experiment, room.id).secret = room.stage, False


def mark_closed(session: Session, code: str) -> None:
    room = find_room(session, code)
    _reveal(session, room)
    room.closed = True
    set_status(session, get(session, Experiment, room.id), "completed")


def save_changes(session: Session, code: str, changes: RoomChanges) -> None:
    room = find_room(session, code)
    if changes.locked is not None:
        room.locked = changes.locked
    if "seconds_per_round" in changes.model_fields_set:
        if is_playing(session, room.id):
            raise Conflict("The timer can be changed only between stages.")
        room.plan = room.plan.model_copy(update={"seconds_per_round": changes.seconds_per_round})
