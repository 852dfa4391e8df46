"""Playing in an in-process context."""

import asyncio
import time

from pd_arena.experiments.design import Design
from pd_arena.services.experiments import start_experiment
from pd_arena.services.matches import MatchRequest, start_match
from pd_arena.views.experiments import show_experiment
from pd_arena.views.matches import show_match
from tests.support.arena import STOPPED


async def soon(look, longest_pause=0.02):
    """The first true value that `look` gives. It may be a coroutine function."""
    started = time.monotonic()
    async with asyncio.timeout(90):
        while not (seen := await value if asyncio.iscoroutine(value := look()) else value):  # noqa: ASYNC110
            await asyncio.sleep(min(0.02 + (time.monotonic() - started) / 4, longest_pause))
    return seen


async def until(ctx, show, row_id, condition=None):
    """By default, until it stops. That cannot be missed, so it is asked for less and less often."""
    met, pause = (condition, 0.02) if condition else (lambda shown: shown.status in STOPPED, 0.4)

    async def look():
        shown = await ctx.db.read(show, row_id)
        return shown if met(shown) else None

    return await soon(look, pause)


async def begin_match(ctx, a, b, **body):
    return (await start_match(ctx, MatchRequest(agent_a=a, agent_b=b, **body))).id


async def play_match(ctx, a, b, **body):
    return await until(ctx, show_match, await begin_match(ctx, a, b, **body))


async def play_experiment(ctx, **design):
    return await until(ctx, show_experiment, await start_experiment(ctx, Design(**design)))
