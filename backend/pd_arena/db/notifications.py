"""Passing news of commits between processes on Postgres."""

import asyncio
import threading
from collections.abc import Callable

import sqlalchemy as sa
from sqlmodel import Session

from pd_arena.db.pipeline import execute_later

CHANNEL = "pd_arena"


def notify_other_processes(session: Session, process_id: str, names: list[str]) -> None:
    for start in range(0, len(names), 200):  # a payload must stay under 8,000 bytes
        payload = " ".join([process_id, *names[start : start + 200]])
        execute_later(session, "SELECT pg_notify(?, ?) WHERE true", (CHANNEL, payload))


def listen(
    url: sa.URL,
    process_id: str,
    publish: Callable[[list[str] | None], None],
    loop: asyncio.AbstractEventLoop,
    closed: threading.Event,
) -> None:
    """Pass on the notifications of other processes on Postgres. Runs in a thread until `closed`."""
    import psycopg

    address = url.set(drivername="postgresql").render_as_string(hide_password=False)
    while not closed.is_set():
        try:
            with psycopg.connect(address, autocommit=True, connect_timeout=5) as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                loop.call_soon_threadsafe(publish, None)  # for what was said while nobody listened
                while not closed.is_set():
                    for notice in connection.notifies(timeout=0.2):
                        sender, *names = notice.payload.split()
                        if sender != process_id:
                            loop.call_soon_threadsafe(publish, names)
        except psycopg.OperationalError:
            closed.wait(1)
