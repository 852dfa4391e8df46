"""What playing own agents adds to a worker: finding them, their limits, and the quick loop for functions."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager

from pd_arena.agents.definition import OwnAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.agents.own import Implementation
from pd_arena.calls.failures import pause_all
from pd_arena.errors import ArenaError
from pd_arena.game.moves import Record, Seat, other_seat
from pd_arena.game.play import is_over
from pd_arena.game.players import Turn
from pd_arena.game.quick import QuickPlayer, QuickPolicy, play_for
from pd_arena.jobs.status import RunningJob, Stopped
from pd_arena.schema import Reason
from pd_arena.services.agents import implementation_of
from pd_arena.services.context import Context
from pd_arena.services.own_agents import Work, require_present
from pd_arena.settings import limit_name
from pd_arena.worker.players import Seating, ThreadPlayer
from pd_arena.worker.threads import in_thread

# A crash repeats at most this much of a quick agent's play. An agent that takes longer has each round saved.
SECONDS_A_SAVE = 0.1

Turns = list[tuple[int, Seat, Turn]]


async def implementations(
    ctx: Context, agents: Mapping[str, OwnAgent], work: Work
) -> dict[str, Implementation | None]:
    """This process's code for some own agents. Without it, play pauses until it is resumed where that is."""
    try:
        require_present(ctx, agents, work)
        return {slug: await implementation_of(ctx, slug) for slug in agents}
    except ArenaError as error:
        raise Stopped(pause_all(Reason.of(error))) from None


def place_for(ctx: Context, entrants: Iterable[Entrant]) -> AbstractAsyncContextManager[None]:
    """Wait until each function among these may be in one more match."""
    slugs = [each.slug for each in entrants if each.traits.runs_in_thread]
    return ctx.match_limits.place({slug: ctx.settings.concurrency_of(limit_name(slug)) for slug in slugs})


async def play_quickly(
    a: Seating, b: Seating, record: Record, running: RunningJob
) -> AsyncIterator[tuple[Record, Turns, bool]]:
    """Play functions and policies in a thread. Yields the record, its new turns, and whether it is complete."""
    players = {at.seat: _quick_player(at, record) for at in (a, b)}
    over = is_over(a.game, a.seed, len(record))
    while not over:
        await running.sleep(0)
        record, raised = await in_thread(
            play_for, SECONDS_A_SAVE, a.game, a.seed, players["a"], players["b"], record, running.stop.is_set
        )
        over = is_over(a.game, a.seed, len(record))
        yield record, [turn for each in players.items() for turn in _take_turns(*each, len(record))], over
        if raised:
            raise raised


def _quick_player(at: Seating, record: Record) -> QuickPlayer:
    if at.entrant.rule is None:
        return ThreadPlayer(at)
    own, other = record.moves(at.seat), record.moves(other_seat(at.seat))
    return QuickPolicy(at.entrant.rule, at.seed, at.seat, own, other)


def _take_turns(seat: Seat, player: QuickPlayer, rounds: int) -> Turns:
    if not isinstance(player, ThreadPlayer):
        return []
    said, player.reasoning = player.reasoning, {}
    return [(number, seat, Turn(reasoning=text)) for number, text in said.items() if number <= rounds]
