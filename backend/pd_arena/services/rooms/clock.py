"""What happens in a room when nobody acts: a timer ends, a held round ends, or an agent's match has stopped."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from pd_arena.db.engine import now
from pd_arena.db.rows import count
from pd_arena.db.tables.games import MatchRow
from pd_arena.db.tables.rooms import RoomMatch
from pd_arena.errors import Unavailable
from pd_arena.game.moves import SEATS
from pd_arena.jobs.status import set_status
from pd_arena.schema import ACTIVE, Reason
from pd_arena.services.context import Context
from pd_arena.services.rooms.matches import ROOMS, cut_short, end_rounds, load

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
_ASLEEP_SECONDS = 5  # a longer gap between two looks means that the machine slept

_TOO_SLOW = Reason(code="timeout", message="The agent did not answer in time. Choose a longer timer.")
_TIMED_OUT = Reason(code="timed_out", message="A student did not move in time, so the match ended here.")


@asynccontextmanager
async def keeping_time(ctx: Context) -> AsyncIterator[None]:
    """Run the clock of all rooms. Several servers may, since it decides everything inside a write."""
    task = asyncio.create_task(_run(ctx))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _run(ctx: Context) -> None:
    was_down, looked_at = True, time.time()
    with ctx.db.feed.subscribe(ROOMS) as news:
        while True:
            try:
                any_open, any_due = await ctx.db.read(_look)
                was_down |= time.time() - looked_at > _ASLEEP_SECONDS
                looked_at = time.time()
                if any_open and was_down:
                    await ctx.db.write(restart_timers)
                elif any_due:
                    await ctx.db.write(attend)
                was_down = False
                await (asyncio.sleep(TICK_SECONDS) if any_open else news.changed())
            except Exception as error:
                if not isinstance(error, Unavailable):
                    log.exception("The clock of the rooms failed, and starts again")
                was_down = True
                await asyncio.sleep(1)


def _due(session: Session) -> SelectOfScalar[RoomMatch]:
    timers = (col(each) <= now(session) for each in (RoomMatch.due_at, RoomMatch.agent_due_at))
    wanted = sa.or_(*timers, col(MatchRow.status).not_in(ACTIVE))
    return select(RoomMatch).join(MatchRow).where(col(RoomMatch.open), wanted)


def _look(session: Session) -> tuple[bool, bool]:
    """Whether any match is open, and whether any needs attention."""
    any_open = count(session, RoomMatch, col(RoomMatch.open)) > 0
    return any_open, any_open and session.scalar(_due(session).limit(1)) is not None


def restart_timers(session: Session) -> None:
    """Nobody could move while the server or its database was down, so each open round has its whole time again."""
    restarted = now(session)
    for game in load(session, session.exec(select(RoomMatch).where(col(RoomMatch.open))).all()):
        place, seconds = game.place, game.room.plan.seconds_per_round
        place.opened_at = restarted
        place.agent_due_at = place.agent_due_at and restarted + (game.room.plan.seconds_for_agents or 0)
        if seconds and any(place.student(seat) and not place.move(seat) for seat in SEATS):
            place.due_at = restarted + seconds


def attend(session: Session) -> None:
    """Act on the rooms' matches whose timers have run out, or whose agents have stopped."""
    games = load(session, session.scalars(_due(session)).all())
    for game in games:
        if game.match.status in ACTIVE and (game.place.agent_due_at or math.inf) <= now(session):
            set_status(session, game.match, "failed", _TOO_SLOW)
    stopped = [game for game in games if game.match.status not in ACTIVE]
    late = {
        student: game
        for game in games
        for seat in SEATS
        if game.match.status in ACTIVE and (student := game.place.student(seat)) and not game.place.move(seat)
    }
    timed_out = list({game.match.id: game for game in late.values()}.values())
    cut_short(session, [*stopped, *timed_out], _TIMED_OUT, without=late)
    held = [game for game in games if game.place.open]
    for game in held:
        game.place.due_at = None
    end_rounds(session, held)
