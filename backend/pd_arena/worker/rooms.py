"""One move of a model or an own agent that a student meets. It is asked for while the student thinks."""

from pd_arena.calls.failures import unreadable
from pd_arena.db.tables.games import MatchRow
from pd_arena.db.tables.work import Job
from pd_arena.game.play import view_from
from pd_arena.jobs.status import Stopped
from pd_arena.llm.conversation import Unreadable
from pd_arena.services.context import Context
from pd_arena.services.rooms.moves import save_machine_move
from pd_arena.worker.players import PLAYERS, Seating


async def answer_student(ctx: Context, at: Seating, match: MatchRow, job: Job) -> None:
    """Make an agent's one move in a room's match."""
    view = view_from(at.seat, at.game, at.seed, match.record)
    try:
        decision = await PLAYERS[at.entrant.played_by](at).decide(view)
    except Unreadable as error:
        raise Stopped(unreadable(str(error))) from None
    memories = []
    if at.memory and at.memory.changed_in > match.rounds_played:
        row = {"match_id": match.id, "seat": at.seat, "round": view.round, "since": match.rounds_played}
        memories.append(row | {"value": at.memory.after(view.round)})
    if not await ctx.db.write(save_machine_move, job, decision, memories, wait=True):
        raise Stopped
