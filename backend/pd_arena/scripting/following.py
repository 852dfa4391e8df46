"""Playing what a script or a command starts, until it stops or is interrupted."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, nullcontext, suppress
from functools import partial

from pd_arena.errors import Conflict, NotFound
from pd_arena.experiments.extension import Extension
from pd_arena.schema import Reason
from pd_arena.services.context import Context
from pd_arena.services.experiments import (
    extend_experiment,
    find_worker_for,
    pause_experiment,
    resume_experiment,
)
from pd_arena.services.health import living_workers
from pd_arena.services.streams import watch_experiment
from pd_arena.views.experiments import ExperimentPublic
from pd_arena.worker.worker import working

WORKER_CHECK_SECONDS = 2
INTERRUPTED = Reason(code="interrupted", message="What was playing it was interrupted. Resume to go on.")

Start = Callable[[Context], Awaitable[int]]
Step = Callable[[Context, int], Awaitable[None]]


async def play_until_stopped(ctx: Context, start: Start, watch: Step, pause: Step) -> tuple[int, bool]:
    """Start some work and watch it. Gives its id, and whether a cancellation paused it.

    A pinned context plays the work itself, and has recorded every call in flight by the time that this returns.
    """
    async with working(ctx) if ctx.pinned_worker else nullcontext():
        starting = asyncio.ensure_future(start(ctx))
        try:
            await watch(ctx, await asyncio.shield(starting))
        except BaseException as error:
            # Paused, or the next server to start would go on spending unasked.
            work_id = await starting
            with suppress(Conflict, NotFound):
                await pause(ctx, work_id)
            if not isinstance(error, asyncio.CancelledError):
                raise
            return work_id, True
    return starting.result(), False


async def play_experiment(
    ctx: Context, start: Start, show: Callable[[ExperimentPublic], None], say: Callable[[str], None]
) -> tuple[int, bool]:
    """`play_until_stopped` for an experiment. On Postgres it is left to the workers, if it can be."""
    if not (ctx.pinned_worker or ctx.is_sqlite) and any(each.shared for each in await living_workers(ctx)):
        say("The workers on this database will play it, with their own keys.")
    else:
        ctx = ctx.pinned()
    return await play_until_stopped(ctx, start, partial(_watch, show, say), pause_experiment)


async def extend_and_resume(ctx: Context, experiment_id: int, more: Extension, changed_code: bool) -> int:
    await extend_experiment(ctx, experiment_id, more, changed_code=changed_code)
    await resume_experiment(ctx, experiment_id)
    return experiment_id


async def _watch(
    show: Callable[[ExperimentPublic], None], say: Callable[[str], None], ctx: Context, experiment_id: int
) -> None:
    look_at, had_worker = 0.0, True
    async with aclosing(watch_experiment(ctx, experiment_id)) as states:
        async for experiment in states:
            show(experiment)
            if experiment.status != "running":
                return
            if time.monotonic() >= look_at:
                has_worker = await find_worker_for(ctx, experiment_id)
                if had_worker and not has_worker:
                    say("No worker is playing it. Start one, or press Ctrl-C to pause.")
                look_at, had_worker = time.monotonic() + WORKER_CHECK_SECONDS, has_worker
