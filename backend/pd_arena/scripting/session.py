"""Calling the services from code that does not wait: a plain script, or a notebook whose own loop is running."""

import asyncio
import gc
import sys
import threading
import warnings
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from pd_arena.agents.own import Implementation
from pd_arena.schema import Reason
from pd_arena.services.context import Context, open_context, with_absolute_database
from pd_arena.settings import Settings, load_settings

T = TypeVar("T")

_HERE = str(Path(__file__).parent)


class StopReason(str):
    """Why something paused or failed. It is the `message`, and has the same `code` as in the API."""

    code: str
    message: str

    @classmethod
    def of(cls, reason: Reason | None) -> "StopReason | None":
        if reason is None:
            return None
        failure = cls(reason.message)
        failure.code, failure.message = reason.code, reason.message
        return failure


def current_settings() -> Settings:
    """The command line's settings, with the database fixed, so that a run is still found from another folder."""
    return with_absolute_database(load_settings())


def call(
    settings: Settings, work: Callable[[Context], Awaitable[T]], functions: Mapping[str, Implementation] = {}
) -> T:
    """Run `work` on a loop and a thread of its own.

    An interrupt cancels it. Work that pauses itself on that is waited for and returned, unless a second follows.
    """

    async def in_context() -> T:
        # No child processes, since each would run the user's script again.
        async with open_context(settings, processes=False) as ctx:
            return await work(ctx.with_agents(functions))

    runner, outcome = asyncio.Runner(loop_factory=asyncio.new_event_loop), Future[T]()
    loop = runner.get_loop()
    task = loop.create_task(in_context())

    def run() -> None:
        with runner:
            loop.run_until_complete(asyncio.wait([task]))
        if task.cancelled():
            outcome.set_exception(KeyboardInterrupt())
        elif error := task.exception():
            outcome.set_exception(error)
        else:
            outcome.set_result(task.result())

    threading.Thread(target=run, name="pd-arena", daemon=True).start()
    try:
        _wait_for(outcome)
    except BaseException as error:
        with suppress(RuntimeError):  # it has just ended
            loop.call_soon_threadsafe(task.cancel)
        say("Stopping once the moves under way are saved. Interrupt again to stop waiting.")
        _wait_for(outcome)
        if not isinstance(error, KeyboardInterrupt):
            raise
    return outcome.result()


def _wait_for(outcome: Future[Any]) -> None:
    while not wait([outcome], 0.2).done:  # on Windows, only a wait with an end can be interrupted
        pass


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Collect garbage less often while the block lasts.

    With Python's default, a tournament of functions spends an eighth of its time collecting garbage.
    """
    before = gc.get_threshold()
    if raised := 0 < before[0] < 10_000:  # else the user, or another thread's run, has seen to it
        gc.set_threshold(10_000)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(*before)


def progress_bar(unit: str) -> "tqdm[Any]":
    """A bar of plain text, which a notebook shows without widgets. It appears only once work has taken a second."""
    return tqdm(unit=f" {unit}", delay=1, mininterval=0.25, miniters=0, smoothing=0, file=sys.stderr)


def show_progress(bar: "tqdm[Any]", done: int, total: int | None, note: str = "") -> None:
    bar.total = total
    bar.set_postfix_str(note, refresh=False)
    bar.update(done - bar.n)


def say(text: str) -> None:
    print(f"\n{text}", file=sys.stderr, flush=True)


def warn(texts: Iterable[str]) -> None:
    """Warn at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_HERE):
        level, frame = level + 1, frame.f_back
    for text in texts:
        warnings.warn(text, UserWarning, stacklevel=level)
