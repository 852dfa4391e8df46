"""Playing an experiment from the terminal, or leaving it to the workers, with its progress shown."""

import asyncio
import dataclasses
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from pd_arena.cli.terminal import console, count, dollars, say
from pd_arena.errors import Conflict, NotFound
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.worker import working
from pd_arena.store.database import patiently
from pd_arena.store.experiments import adopt_experiment, is_abandoned, pause_experiment
from pd_arena.store.feed import topic
from pd_arena.store.presence import Presence
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment

REDRAW_SECONDS = 0.1
ROLL_CALL_SECONDS = 2
LINE_SECONDS = 5  # between lines of progress, where there is no terminal to redraw


async def play_and_watch(lab: Lab, start: Callable[[Lab], Awaitable[int]]) -> tuple[int, bool]:
    """The id that `start` gave, and whether Ctrl-C paused it. Every call in flight is recorded by then."""
    presence = Presence(lab.db, shared=False, takeover_seconds=lab.settings.takeover_seconds)
    if not lab.db.is_sqlite and any(worker.shared for worker in await asyncio.to_thread(presence.living)):
        say("The workers on this database will play it, with their own keys.")
    else:
        lab = dataclasses.replace(lab, home=lab.db.process_id)
    async with working(lab) if lab.home else nullcontext():
        starting = asyncio.ensure_future(start(lab))
        try:
            await _watch(lab, await asyncio.shield(starting), presence)
        except BaseException as error:
            # Paused, or the next server to start would go on spending unasked.
            experiment_id = await starting
            with suppress(Conflict, NotFound):
                await lab.db.write(pause_experiment, experiment_id)
            if not isinstance(error, asyncio.CancelledError):
                raise
            return experiment_id, True
    return starting.result(), False


async def _watch(lab: Lab, experiment_id: int, presence: Presence) -> None:
    roll_call_at, was_abandoned = 0.0, False
    with lab.db.feed.subscribe(topic("experiment", experiment_id)) as news, _display(experiment_id) as show:
        while True:
            experiment = await patiently(partial(lab.db.read, show_experiment, experiment_id))
            show(experiment)
            if experiment.status != "running":
                return
            if time.monotonic() >= roll_call_at:
                living = await patiently(partial(asyncio.to_thread, presence.living))
                abandoned = await patiently(partial(lab.db.read, is_abandoned, experiment_id, living))
                if abandoned and lab.home:
                    await patiently(partial(lab.db.write, adopt_experiment, experiment_id, lab.home))
                elif abandoned and not was_abandoned:
                    say("No worker is playing it. Start one, or press Ctrl-C to pause.", stderr=True)
                roll_call_at, was_abandoned = time.monotonic() + ROLL_CALL_SECONDS, abandoned
            await asyncio.sleep(REDRAW_SECONDS)
            await news.changed()


@contextmanager
def _display(experiment_id: int) -> Iterator[Callable[[ExperimentPublic], None]]:
    out, title = console(), f"Experiment {experiment_id}"
    if out.is_terminal:
        note = TextColumn("{task.fields[note]}", markup=False)
        with Progress(TextColumn(title), BarColumn(20), note, TimeElapsedColumn(), console=out) as bar:
            task = bar.add_task(title, total=None, note="")
            yield lambda shown: bar.update(
                task, total=shown.progress.total, completed=_ended(shown), note=_note(shown)
            )
        return
    printed, due_at = "", 0.0

    def print_line(shown: ExperimentPublic) -> None:
        nonlocal printed, due_at
        if _note(shown) != printed and (time.monotonic() >= due_at or shown.status != "running"):
            printed, due_at = _note(shown), time.monotonic() + LINE_SECONDS
            out.print(f"{title}: {printed}")

    yield print_line


def _ended(experiment: ExperimentPublic) -> int:
    return experiment.progress.completed + experiment.progress.failed


def _note(experiment: ExperimentPublic) -> str:
    progress, usage = experiment.progress, experiment.usage
    parts = [f"{progress.completed:,} of {count(progress.total, 'match', 'matches')}"]
    parts += [f"{progress.failed:,} failed"] * bool(progress.failed)
    parts += [count(usage.calls, "call")] * bool(usage.calls)
    parts += [dollars(usage.cost_usd)] * bool(usage.cost_usd)
    return ", ".join(parts)
