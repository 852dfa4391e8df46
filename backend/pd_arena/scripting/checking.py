"""`pd_arena.check_agent`: a quick test of one's own agent, which stores nothing and calls no model of ours."""

import tempfile
import time
from dataclasses import dataclass

from pd_arena.agents.roster import default_agents
from pd_arena.errors import Invalid
from pd_arena.schema import parse
from pd_arena.scripting.agents import GivenAgents
from pd_arena.scripting.designs import AgentLike, word_of
from pd_arena.scripting.session import call, current_settings, warn
from pd_arena.services import matches
from pd_arena.services.agents import look_up_agents
from pd_arena.services.context import Context
from pd_arena.services.forks import ForkRequest, fork_match
from pd_arena.services.matches import MatchRequest
from pd_arena.services.streams import watch_match
from pd_arena.views.matches import MatchPublic
from pd_arena.worker.worker import working

ROUNDS = 10
# Whether it sits in seat A, its opponent, and the noise.
_TRIALS = ((True, "allc", 0.0), (False, "alld", 0.0), (True, "random-50", 0.2))

_NOT_REPEATABLE = (
    "{slug} played other moves from the same seed, so its matches cannot be repeated. That is expected if it asks a "
    "model. Otherwise draw from view.rng, and keep what it remembers in view.memory and nowhere else."
)


@dataclass(frozen=True, slots=True)
class AgentCheck:
    """What `check_agent` saw. An agent that cannot play raises instead."""

    agent: str
    moves: dict[str, str]
    """What it played against each opponent."""
    repeatable: bool
    """Whether it chose the same again from the same seed, also when taken up in mid-match."""
    seconds: float
    ok: bool = True

    def __repr__(self) -> str:
        lines = [f"{self.agent} can play, and is {'' if self.repeatable else 'not '}repeatable. Its moves:"]
        return "\n".join([*lines, *(f"  {moves}  against {other}" for other, moves in self.moves.items())])


def check_agent(agent: AgentLike) -> AgentCheck:
    """Try your own agent in a few short matches, in both seats and with noise, before you run it at length.

    If it raises, gives no move or keeps a memory that is not JSON, this raises `Error` with the cause.
    """
    given = GivenAgents(current_settings())
    (slug,) = given.seats(word_of(agent))
    with tempfile.TemporaryDirectory() as scratch:
        changes = {"database_url": f"sqlite:///{scratch}/check.db", "outage_seconds": 0.0}
        settings = given.settings.model_copy(update=changes)
        checked = call(settings, lambda ctx: _check(ctx.pinned(), slug, given), given.functions)
    warn([_NOT_REPEATABLE.format(slug=slug)] * (not checked.repeatable))
    return checked


async def _check(ctx: Context, slug: str, given: GivenAgents) -> AgentCheck:
    if (await look_up_agents(ctx, [slug], given.definitions))[slug].needs_model:
        raise Invalid(f"'{slug}' is a persona, and a model would have to play it. Try it with simulate=True.")

    async def played(match: MatchPublic) -> MatchPublic:
        async for _ in watch_match(ctx, match.id):
            pass
        if (match := await matches.get_match(ctx, match.id)).error:
            raise Invalid(f"{slug} cannot play. {match.error.message}")
        return match

    started, moves = time.monotonic(), {}
    async with working(ctx):
        for is_a, opponent, noise in _TRIALS:
            other = f"{opponent}-2" if opponent == slug else opponent
            definitions = {**given.definitions, other: default_agents()[opponent]}
            seats = {"agent_a": slug, "agent_b": other} if is_a else {"agent_a": other, "agent_b": slug}
            request = parse(MatchRequest, {**seats, "seed": 1, "game": {"rounds": ROUNDS, "noise": noise}})
            match = await played(await matches.start_match(ctx, request, definitions))
            moves[opponent] = match.moves_a if is_a else match.moves_b
        again = [
            await played(await fork_match(ctx, match.id, ForkRequest(round=n))) for n in (1, ROUNDS // 2)
        ]
    repeatable = all(each.moves_a == match.moves_a for each in again)
    return AgentCheck(slug, moves, repeatable, round(time.monotonic() - started, 3))
