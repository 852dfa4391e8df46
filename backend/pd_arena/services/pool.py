"""Heavy array work, off the event loop and over the cores."""

import asyncio
import gc
import importlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
# Below this many rounds, a thread is done before a process could be handed the work.
SMALL_ROUNDS = 300_000


class ProcessPool:
    def __init__(self, enabled: bool = True) -> None:
        self._enabled = enabled
        self._processes: ProcessPoolExecutor | None = None

    async def run(self, rounds: float, function: Callable[[*Args], T], *args: *Args) -> T:
        """`rounds` is the size of the work. The function and its arguments must pickle."""
        if rounds < SMALL_ROUNDS or not self._enabled:
            return await asyncio.to_thread(function, *args)
        loop, processes = asyncio.get_running_loop(), self._start()
        try:
            return await loop.run_in_executor(processes, function, *args)
        except BrokenExecutor:  # something killed a child, and the work is pure, so it can be done again
            if self._processes is processes:
                self.close()
            return await loop.run_in_executor(self._start(), function, *args)

    async def warm(self, *modules: str) -> None:
        """Start the processes and have them import these, so that the first large run waits for neither."""
        for _ in range(CORES):
            self._start().submit(_import, modules)
        await asyncio.to_thread(_import, modules)  # small work stays in this process

    def _start(self) -> ProcessPoolExecutor:
        if self._processes is None:
            self._processes = ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"), _serve_parent)
        return self._processes

    def close(self) -> None:
        if self._processes:
            self._processes.shutdown(cancel_futures=True)
            self._processes = None


async def in_order(work: Iterable[Coroutine[Any, Any, T]]) -> AsyncGenerator[T, None]:
    """The results of work that ends in the pool. It runs ahead, but only so far that memory stays bounded."""
    tasks: deque[asyncio.Task[T]] = deque()
    try:
        for each in work:
            tasks.append(asyncio.create_task(each))
            if len(tasks) > CORES + 1:
                yield await tasks.popleft()
        while tasks:
            yield await tasks.popleft()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _import(modules: tuple[str, ...]) -> None:
    for name in modules:
        importlib.import_module(name)
    gc.freeze()  # or the first large run stops for a walk through all that was imported


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, give way to it, and exit with it however it ends."""
    gc.set_threshold(200_000)  # summaries are many small objects with no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
