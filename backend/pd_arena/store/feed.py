"""Notifications that something was committed. They only say "look": the database is the log."""

import asyncio
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa
from sqlmodel import Session

CHANNEL = "pd_arena"
JOBS = "jobs"
POLL_SECONDS = 2


def topic(kind: str, owner_id: int) -> str:
    return f"{kind}:{owner_id}"


def announce(session: Session, name: str) -> None:
    """Wake the subscribers of a topic once this transaction commits."""
    session.info.setdefault("topics", set()).add(name)


class Subscription:
    def __init__(self) -> None:
        self.event = asyncio.Event()

    async def changed(self) -> None:
        """Wait for news since the last call, or just for a while: a notification can be missed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self.event.wait()
        self.event.clear()


class Feed:
    def __init__(self) -> None:
        self._subscriptions: dict[str, set[Subscription]] = {}

    @contextmanager
    def subscribe(self, name: str) -> Iterator[Subscription]:
        subscription = Subscription()
        self._subscriptions.setdefault(name, set()).add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions[name].remove(subscription)
            if not self._subscriptions[name]:
                del self._subscriptions[name]

    def publish(self, names: Iterable[str]) -> None:
        for name in names:
            for subscription in self._subscriptions.get(name, ()):
                subscription.event.set()

    def publish_all(self) -> None:
        self.publish(self._subscriptions)


def notify_other_processes(session: Session, process_id: str, names: list[str]) -> None:
    for start in range(0, len(names), 200):  # a payload must stay under 8,000 bytes
        payload = " ".join([process_id, *names[start : start + 200]])
        session.connection().execute(sa.select(sa.func.pg_notify(CHANNEL, payload)))


def listen(
    url: sa.URL, process_id: str, feed: Feed, loop: asyncio.AbstractEventLoop, closed: threading.Event
) -> None:
    """Pass on the notifications of other processes on Postgres. Runs in a thread until `closed`."""
    import psycopg

    address = url.set(drivername="postgresql").render_as_string(hide_password=False)
    while not closed.is_set():
        try:
            with psycopg.connect(address, autocommit=True, connect_timeout=5) as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                loop.call_soon_threadsafe(feed.publish_all)  # for what was said while nobody listened
                while not closed.is_set():
                    for notice in connection.notifies(timeout=0.2):
                        sender, *names = notice.payload.split()
                        if sender != process_id:
                            loop.call_soon_threadsafe(feed.publish, names)
        except psycopg.OperationalError:
            closed.wait(1)
