"""Playing an experiment from the terminal, or leaving it to the workers, with its progress shown."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from pd_arena.cli.terminal import console, dollars, say
from pd_arena.schema import counted
from pd_arena.scripting.following import play_experiment
from pd_arena.services.context import Context
from pd_arena.views.experiments import ExperimentPublic

LINE_SECONDS = 5  # between lines of progress, where there is no terminal to redraw


async def play_and_watch(ctx: Context, start: Callable[[Context], Awaitable[int]]) -> tuple[int, bool]:
    """Play the experiment that `start` starts. Gives its id, and whether Ctrl-C paused it."""
    with _display() as show:
        return await play_experiment(ctx, start, show, say)


@contextmanager
def _display() -> Iterator[Callable[[ExperimentPublic], None]]:
    out = console()
    if out.is_terminal:
        note = TextColumn("{task.fields[note]}", markup=False)
        with Progress(
            TextColumn("{task.description}"), BarColumn(20), note, TimeElapsedColumn(), console=out
        ) as bar:
            task = bar.add_task("Experiment", total=None, note="")
            yield lambda shown: bar.update(
                task,
                description=f"Experiment {shown.id}",
                total=shown.progress.total,
                completed=_ended(shown),
                note=_note(shown),
            )
        return
    printed, due_at = "", 0.0

    def print_line(shown: ExperimentPublic) -> None:
        nonlocal printed, due_at
        if _note(shown) != printed and (time.monotonic() >= due_at or shown.status != "running"):
            printed, due_at = _note(shown), time.monotonic() + LINE_SECONDS
            out.print(f"Experiment {shown.id}: {printed}")

    yield print_line


def _ended(experiment: ExperimentPublic) -> int:
    return experiment.progress.completed + experiment.progress.failed


def _note(experiment: ExperimentPublic) -> str:
    progress, usage = experiment.progress, experiment.usage
    parts = [f"{progress.completed:,} of {counted(progress.total, 'match', 'matches')}"]
    parts += [f"{progress.failed:,} failed"] * bool(progress.failed)
    parts += [counted(usage.calls, "call")] * bool(usage.calls)
    parts += [dollars(usage.cost_usd)] * bool(usage.cost_usd)
    return ", ".join(parts)
