"""Playing in an in-process context."""

import asyncio

from pd_arena.experiments.design import Design
from pd_arena.services.experiments import start_experiment
from pd_arena.services.matches import MatchRequest, start_match
from pd_arena.views.experiments import show_experiment
from pd_arena.views.matches import show_match
from tests.support.arena import STOPPED


async def soon(look):
    """The first true value that `look` gives. It may be a coroutine function."""
    async with asyncio.timeout(90):
        while not (seen := await value if asyncio.iscoroutine(value := look()) else value):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return seen


async def until(ctx, show, row_id, condition=lambda shown: shown.status in STOPPED):
    async def look():
        shown = await ctx.db.read(show, row_id)
        return shown if condition(shown) else None

    return await soon(look)


async def begin_match(ctx, a, b, **body):
    return (await start_match(ctx, MatchRequest(agent_a=a, agent_b=b, **body))).id


async def play_match(ctx, a, b, **body):
    return await until(ctx, show_match, await begin_match(ctx, a, b, **body))


async def play_experiment(ctx, **design):
    return await until(ctx, show_experiment, await start_experiment(ctx, Design(**design)))
