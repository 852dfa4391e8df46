"""The database as the event loop sees it: reads in a pool of threads, writes in one, with group commit.

Queries are plain functions of a session. A write may be run twice, so it must touch nothing but the database.
"""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple

import sqlalchemy as sa
from sqlmodel import Session
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from pd_arena.db.engine import connect, parse_url, reading, writing
from pd_arena.db.migrate import prepare
from pd_arena.db.notifications import listen, notify_other_processes
from pd_arena.db.pipeline import NeedsLock, Query
from pd_arena.errors import Unavailable

log = logging.getLogger(__name__)

Args = TypeVarTuple("Args")
T = TypeVar("T")
Item = TypeVar("Item")

Change = Callable[[Session, list[Any]], list[Any]]
Reads = Callable[[list[Item]], Sequence[Query]]

JOBS = "jobs"
POLL_SECONDS = 2
_SECONDS_BETWEEN_WARNINGS = 30


@dataclass(frozen=True, slots=True)
class _Write:
    change: Change
    item: Any
    reads: Reads[Any] | None
    done: asyncio.Future[Any]


_Committed = tuple[list[tuple[_Write, Any]], list[str]]  # each write's result, and the topics announced


class Database:
    """One process's connections, and the feed that tells it of commits."""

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
        self._warn_at = 0.0

    async def open(self) -> None:
        """Make, migrate and seed the database as needed."""
        loop = asyncio.get_running_loop()
        with self.outages():
            await loop.run_in_executor(self._writer, prepare, self.engine)
        if self.is_sqlite:
            self._watcher = asyncio.create_task(self._watch_other_processes())
        else:
            arguments = (self.url, self.process_id, self.feed.publish, loop, self._closed)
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
                self.feed.publish(None)

    async def read(
        self, query: Callable[[Session, *Args], T], *args: *Args, wait: bool = False, **named: Any
    ) -> T:
        """Run a query on one snapshot. With `wait`, an outage is waited out, and not raised."""

        def run() -> T:
            with self.outages(), reading(self.engine) as session:
                return query(session, *args, **named)

        loop = asyncio.get_running_loop()
        return await self.attempt(lambda: loop.run_in_executor(self._readers, run), wait=wait)

    async def write(
        self, change: Callable[[Session, *Args], T], *args: *Args, wait: bool = False, **named: Any
    ) -> T:
        """Commit a change. With `wait`, an outage is waited out, and not raised."""
        return await self.write_together(
            lambda session, _: [change(session, *args, **named)], None, wait=wait
        )

    async def write_together(
        self,
        change: Callable[[Session, list[Item]], list[T]],
        item: Item,
        *,
        wait: bool = False,
        reads: Reads[Item] | None = None,
    ) -> T:
        """Call `change` once for all the items that wait for the same commit. It answers for each in turn.

        `reads` names the queries that it will `fetch`, and makes it optimistic, as `db.pipeline` explains.
        """
        reads = None if self.is_sqlite else reads  # where a round trip costs nothing

        def enqueue() -> asyncio.Future[T]:
            self._pending.append(
                write := _Write(change, item, reads, asyncio.get_running_loop().create_future())
            )
            if self._flushing is None:
                self._flushing = asyncio.create_task(self._flush())
            return write.done

        return await self.attempt(enqueue, wait=wait)

    async def attempt(self, work: Callable[[], Awaitable[T]], *, wait: bool) -> T:
        """Do something that needs the database. While it waits, play stands still and paid replies stay in memory."""
        try:
            return await work()
        except Unavailable as error:
            if not wait:
                raise
            if time.monotonic() >= self._warn_at:
                log.warning("Waiting for the database: %s", error)
                self._warn_at = time.monotonic() + _SECONDS_BETWEEN_WARNINGS

        async def again() -> T:
            return await work()

        return await AsyncRetrying(retry=retry_if_exception_type(Unavailable), wait=wait_exponential(0.1, 2))(
            again
        )

    async def _flush(self) -> None:
        try:
            while self._pending:
                writes, self._pending = self._pending, []
                optimistic = [write for write in writes if write.reads]
                others = [write for write in writes if not write.reads]
                for some in filter(None, (optimistic, others)):
                    await self._commit_or_split(some)
        finally:
            self._flushing = None

    async def _commit_or_split(self, writes: list[_Write]) -> None:
        try:
            results, topics = await asyncio.get_running_loop().run_in_executor(
                self._writer, self._commit, writes
            )
        except Exception as error:
            # One write's error is not the others': all were rolled back, so each tries alone.
            alone = len(writes) > 1 and not isinstance(error, Unavailable)
            for write in writes:
                if alone:
                    await self._commit_or_split([write])
                elif not write.done.cancelled():
                    write.done.set_exception(error)
            return
        self.feed.publish(topics)
        for write, result in results:
            if not write.done.cancelled():
                write.done.set_result(result)

    def _commit(self, writes: list[_Write]) -> _Committed:
        groups: dict[Change, list[_Write]] = {}
        for write in writes:
            groups.setdefault(write.change, []).append(write)
        queries = [
            query
            for group in groups.values()
            if (reads := group[0].reads)
            for query in reads([write.item for write in group])
        ]
        if queries:
            with suppress(NeedsLock):
                return self._run(groups, queries, optimistic=True)
        return self._run(groups, queries, optimistic=False)

    def _run(
        self, groups: dict[Change, list[_Write]], queries: list[Query], *, optimistic: bool
    ) -> _Committed:
        results: list[tuple[_Write, Any]] = []
        with self.outages(), writing(self._writes, queries, optimistic=optimistic) as session:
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
            # SQLite also calls a fault in the statement itself operational, and waiting would never fix that.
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


def topic(kind: str, owner_id: int) -> str:
    """The name under which changes to one row are announced. `kind` is its table."""
    return f"{kind}:{owner_id}"


def announce(session: Session, name: str) -> None:
    """Wake the subscribers of a topic once this transaction commits."""
    session.info.setdefault("topics", set()).add(name)


class Subscription:
    """One listener's news from the `Feed`."""

    def __init__(self) -> None:
        self.event = asyncio.Event()

    async def changed(self, at_most: float = POLL_SECONDS) -> None:
        """Wait for news since the last call, or just for a while: a notification can be missed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await self.event.wait()
        self.event.clear()


class Feed:
    """News that something was committed. It only says "look": the database is the log."""

    def __init__(self) -> None:
        self._subscriptions: dict[str, set[Subscription]] = {}

    @contextmanager
    def subscribe(self, name: str, *others: str) -> Iterator[Subscription]:
        subscription, names = Subscription(), {name, *others}
        for each in names:
            self._subscriptions.setdefault(each, set()).add(subscription)
        try:
            yield subscription
        finally:
            for each in names:
                self._subscriptions[each].remove(subscription)
                if not self._subscriptions[each]:
                    del self._subscriptions[each]

    def publish(self, names: Iterable[str] | None) -> None:
        """Wake the subscribers of these topics, or with None those of every topic."""
        for name in self._subscriptions if names is None else names:
            for subscription in self._subscriptions.get(name, ()):
                subscription.event.set()
