"""Connections to SQLite and Postgres, and the one lock that puts all writes in a row."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from pd_arena.db import pipeline
from pd_arena.db.pipeline import Query
from pd_arena.db.pipeline import is_sqlite as is_sqlite
from pd_arena.errors import Invalid

_CLOCK = Query(sa.select(sa.literal_column("extract(epoch FROM clock_timestamp())")), may_change=True)


def parse_url(text: str) -> sa.URL:
    fix = "Set PD_ARENA_DATABASE_URL to sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise Invalid(f"The database URL cannot be read. {fix}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise Invalid(f"The database must be a SQLite file or Postgres. {fix}")
    return sa.URL.create("sqlite", database=str(Path(str(url.database)).expanduser().resolve()))


def sibling(url: sa.URL, suffix: str) -> Path:
    """A file that belongs beside a SQLite database."""
    return Path(f"{url.database}.{suffix}")


def connect(url: sa.URL, process_id: str) -> sa.Engine:
    # Parameters hold users' text and would otherwise be copied into every logged error.
    common: dict[str, Any] = {"pool_size": 8, "max_overflow": 24, "hide_parameters": True}
    if url.drivername != "sqlite":
        options = {"application_name": process_id, "connect_timeout": 5, "client_encoding": "utf8"}
        engine = sa.create_engine(url, pool_pre_ping=True, connect_args=options, **common)
        pipeline.keep_order(engine)
        return engine

    engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None}, **common)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # FULL, because a reply that was paid for must survive a power cut.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


@contextmanager
def reading(engine: sa.Engine) -> Iterator[Session]:
    """A session that sees one snapshot."""
    with Session(engine, expire_on_commit=False) as session:
        begin = "BEGIN" if is_sqlite(session) else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        session.connection().exec_driver_sql(begin)
        yield session


@contextmanager
def writing(
    engine: sa.Engine, queries: Sequence[Query] = (), *, optimistic: bool = False
) -> Iterator[Session]:
    """A transaction that no other writer overlaps, on either database.

    Budgets, limits and fences are then plain reads and writes, with no row locks to order. Group commit
    keeps the lock from being the bottleneck. `db.pipeline` explains `queries` and `optimistic`.
    """
    with Session(engine, expire_on_commit=False) as session, session.begin():
        if is_sqlite(session):
            session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session
            return
        pipeline.begin(session, queries and [_CLOCK, *queries], optimistic=optimistic)
        yield session
        pipeline.commit(session)


def now(session: Session) -> float:
    """The database's clock, which machines agree on."""
    return time.time() if is_sqlite(session) else float(pipeline.fetch(session, [_CLOCK])[0][0][0])
