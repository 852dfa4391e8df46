"""The database as the event loop sees it: reads in a pool of threads, writes in one, with group commit.

Queries are plain functions of a session. A write may be run twice, so it must touch nothing but the database.
"""

import asyncio
import logging
import threading
import uuid
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlmodel import Session

from pd_arena.errors import Unavailable
from pd_arena.store.engine import connect, parse_url, reading, writing
from pd_arena.store.feed import Feed, listen, notify_other_processes
from pd_arena.store.migrate import prepare

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

Change = Callable[[Session, list[Any]], list[Any]]


@dataclass(frozen=True, slots=True)
class _Write:
    change: Change
    item: Any
    done: asyncio.Future[Any]


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.process_id = f"pd-arena-{uuid.uuid4().hex[:12]}"
        self.engine = connect(self.url, self.process_id)
        self._writes = connect(self.url, self.process_id)  # used by one thread, so it keeps one connection
        self.feed = Feed()
        self._readers = ThreadPoolExecutor(6, "db-read")
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._pending: list[_Write] = []
        self._flushing: asyncio.Task[None] | None = None
        self._listener: threading.Thread | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._closed = threading.Event()

    async def open(self) -> None:
        """Make, migrate and seed the database as needed."""
        loop = asyncio.get_running_loop()
        with self.outages():
            await loop.run_in_executor(self._writer, prepare, self.engine)
        if self.is_sqlite:
            self._watcher = asyncio.create_task(self._watch_other_processes())
        else:
            arguments = (self.url, self.process_id, self.feed, loop, self._closed)
            self._listener = threading.Thread(target=listen, args=arguments, name="db-listen", daemon=True)
            self._listener.start()

    async def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.cancel()
        if self._flushing:
            await self._flushing
        if self._listener:
            await asyncio.to_thread(self._listener.join)
        self._readers.shutdown()
        self._writer.shutdown()
        self.engine.dispose()
        self._writes.dispose()

    async def _watch_other_processes(self) -> None:
        """SQLite has no NOTIFY, but a connection can ask whether any other has committed."""

        def version() -> object:
            with suppress(Unavailable), self.outages(), self._writes.connect() as connection:
                return connection.exec_driver_sql("PRAGMA data_version").scalar()
            return None

        seen: object = None
        while True:
            await asyncio.sleep(0.1)
            if seen != (seen := await asyncio.get_running_loop().run_in_executor(self._writer, version)):
                self.feed.publish_all()

    async def read(self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def run() -> T:
            with self.outages(), reading(self.engine) as session:
                return query(session, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write(
        self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.write_together(lambda session, _: [change(session, *args, **kwargs)], None)

    async def write_together(self, change: Callable[[Session, list[Item]], list[T]], item: Item) -> T:
        """Call `change` once for all the items that wait for the same commit. It answers for each in turn."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._pending.append(_Write(change, item, done))
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return await done

    async def _flush(self) -> None:
        try:
            while self._pending:
                writes, self._pending = self._pending, []
                await self._settle(writes)
        finally:
            self._flushing = None

    async def _settle(self, writes: list[_Write]) -> None:
        groups: dict[Change, list[_Write]] = {}
        for write in writes:
            groups.setdefault(write.change, []).append(write)
        try:
            results, topics = await asyncio.get_running_loop().run_in_executor(
                self._writer, self._commit, groups
            )
        except Exception as error:
            # One write's error is not the others': all were rolled back, so each tries alone.
            alone = len(writes) > 1 and not isinstance(error, Unavailable)
            for write in writes:
                if alone:
                    await self._settle([write])
                elif not write.done.cancelled():
                    write.done.set_exception(error)
            return
        self.feed.publish(topics)
        for write, result in results:
            if not write.done.cancelled():
                write.done.set_result(result)

    def _commit(self, groups: dict[Change, list[_Write]]) -> tuple[list[tuple[_Write, Any]], list[str]]:
        results: list[tuple[_Write, Any]] = []
        with self.outages(), writing(self._writes) as session:
            for change, writes in groups.items():
                results += zip(writes, change(session, [write.item for write in writes]), strict=True)
                session.flush()
                session.expunge_all()
            topics = list(session.info.get("topics", ()))
            if not self.is_sqlite:
                notify_other_processes(session, self.process_id, topics)
        return results, topics

    @contextmanager
    def outages(self) -> Iterator[None]:
        """Turn a lost connection or a full disk into `Unavailable`."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            passing = isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError)
            # SQLite also calls a fault in the statement itself operational, and waiting would never mend that.
            faulty = getattr(error.orig, "sqlite_errorname", None) == "SQLITE_ERROR"
            if faulty or not (passing or error.connection_invalidated):
                raise
            cause = str(error.orig).partition("\n")[0]
            raise Unavailable(
                f"The database is not available ({cause}). "
                "Check that it is running, that its disk has room, and that PD_ARENA_DATABASE_URL is right."
            ) from error
        except sa.exc.TimeoutError as error:
            raise Unavailable("The database is too busy to answer. Try again shortly.") from error


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Wait out an outage. Play stands still meanwhile, and a reply that was paid for stays in memory."""
    delay = 0.1
    while True:
        try:
            return await attempt()
        except Unavailable as error:
            if delay == 0.1:
                log.warning("Waiting for the database: %s", error)
        await asyncio.sleep(delay)
        delay = min(2 * delay, 2)
