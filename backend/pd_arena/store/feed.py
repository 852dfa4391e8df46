"""Notifications that something was committed. They only say "look": the database is the log."""

import asyncio
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa
from sqlmodel import Session

CHANNEL = "pd_arena"
JOBS = "jobs"


def topic(kind: str, owner_id: int) -> str:
    return f"{kind}:{owner_id}"


def announce(session: Session, name: str) -> None:
    """Wake the subscribers of a topic once this transaction commits."""
    session.info.setdefault("topics", set()).add(name)


class Subscription:
    def __init__(self, poll_seconds: float) -> None:
        self.event = asyncio.Event()
        self._poll_seconds = poll_seconds

    async def changed(self) -> None:
        """Wait for news since the last call, or just for a while: a notification can be missed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._poll_seconds):
                await self.event.wait()
        self.event.clear()


class Feed:
    def __init__(self, poll_seconds: float) -> None:
        self._poll_seconds = poll_seconds
        self._subscriptions: dict[str, set[Subscription]] = {}

    @contextmanager
    def subscribe(self, name: str) -> Iterator[Subscription]:
        subscription = Subscription(self._poll_seconds)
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
                while not closed.is_set():
                    for notice in connection.notifies(timeout=0.2):
                        sender, *names = notice.payload.split()
                        if sender != process_id:
                            loop.call_soon_threadsafe(feed.publish, names)
        except psycopg.OperationalError:
            closed.wait(1)
