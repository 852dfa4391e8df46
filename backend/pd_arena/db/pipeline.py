"""Writes that hold Postgres's lock while nothing crosses the network. On SQLite, their statements just run.

An *optimistic* write fetches all that it needs in one round trip, without the lock. A second round trip takes
the lock, checks that what was read still stands, makes the changes only if it does, and commits. If it does
not, or if the write turns out to need any other statement, the write is run again under the lock.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.sql.util import find_tables
from sqlmodel import Session

from pd_arena.db.tables.columns import Document

Statement = sa.Select[*tuple[Any, ...]]
Fetched = Sequence[Sequence[Any]]

WRITE_LOCK = 7064617265
_LOCK = f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
# A process that freezes while it holds the lock loses its connection.
_PATIENCE = "SET LOCAL idle_in_transaction_session_timeout = '30s'"
_STILL_STANDS = "pd_arena.still_stands"  # a setting that lasts for one transaction


class Query(NamedTuple):
    """A statement that was built once. Its only parameter, if any, is the `ids` of `among`."""

    statement: Statement
    ids: tuple[Any, ...] = ()
    may_change: bool = False  # an optimistic write commits although its answer has changed: see `require`


class NeedsLock(Exception):
    """An optimistic write has changed nothing, and is to be run again under the lock."""


@dataclass(slots=True)
class _Pipeline:
    optimistic: bool = False
    unsent: list[str] = field(default_factory=list)
    fetched: dict[Query, Fetched] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)


def is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def keep_order(engine: sa.Engine) -> None:
    """Make every other statement wait for the unsent ones. It may also outdate what was fetched."""

    @sa.event.listens_for(engine, "before_cursor_execute")
    def catch_up(connection: sa.Connection, *_: Any) -> None:
        if (pipeline := _pipeline(connection)).optimistic:
            raise NeedsLock
        pipeline.fetched.clear()
        _send(connection)


def begin(session: Session, queries: Sequence[Query], *, optimistic: bool) -> None:
    """Begin a write on Postgres, and fetch what it is going to ask for."""
    opening = ["BEGIN ISOLATION LEVEL REPEATABLE READ"] if optimistic else ["BEGIN", _PATIENCE, _LOCK]
    pipeline = _Pipeline(optimistic, opening)
    # In autocommit, the driver sends no BEGIN of its own.
    connection = session.connection(execution_options={"isolation_level": "AUTOCOMMIT", "pipeline": pipeline})
    texts = _texts(connection, queries)
    if optimistic:
        digest = _digest([text for query, text in zip(queries, texts, strict=True) if not query.may_change])
        *answers, [(seen,)] = _send(connection, *texts, f"SELECT {digest}", "COMMIT")
        pipeline.conditions.append(f"{digest} = '{seen}'")
    else:
        answers = _send(connection, *texts)[1:] if texts else []
    pipeline.fetched.update(zip(queries, map(_with_documents, queries, answers), strict=True))


def commit(session: Session) -> None:
    session.flush()
    pipeline = _pipeline(connection := session.connection())
    if not pipeline.optimistic:
        _send(connection, "COMMIT")
    elif pipeline.unsent:
        # Not an error on a conflict, since Postgres would copy the whole batch of prompts to its log.
        check = f"SELECT set_config('{_STILL_STANDS}', ({' AND '.join(pipeline.conditions)})::text, true)"
        changes = [f"{sql} AND current_setting('{_STILL_STANDS}')::boolean" for sql in pipeline.unsent]
        pipeline.unsent.clear()
        _, [(stands,)], *_ = _send(connection, "BEGIN", _PATIENCE, _LOCK, check, *changes, "COMMIT")
        if stands != "true":
            raise NeedsLock


def fetch(session: Session, queries: Sequence[Query]) -> list[Fetched]:
    """The rows of each query, as the transaction now stands."""
    session.flush()
    connection = session.connection()
    if is_sqlite(session):
        return [connection.execute(query.statement, {"ids": query.ids}).all() for query in queries]
    found = _pipeline(connection).fetched
    if missing := [query for query in queries if query not in found]:
        need_lock(session)
        answers = _send(connection, *_texts(connection, missing))[-len(missing) :]
        found = found | dict(zip(missing, map(_with_documents, missing, answers), strict=True))
    return [found[query] for query in queries]


def execute_later(session: Session, sql: str, values: Sequence[Any], changes: sa.Table | None = None) -> None:
    """Run a statement before the next that answers. `sql` has a `?` for each value, and ends in a WHERE clause."""
    session.flush()
    connection = session.connection()
    if is_sqlite(session):
        connection.exec_driver_sql(sql, tuple(values))
        return
    pipeline = _pipeline(connection)
    pipeline.unsent.append(_filled(connection, sql, values))
    for query in [each for each in pipeline.fetched if changes in _tables(each.statement)]:
        del pipeline.fetched[query]


def require(session: Session, condition: str, values: Sequence[Any]) -> None:
    """Commit an optimistic write only if this holds under the lock, before any of its changes."""
    connection = session.connection()
    if (pipeline := _pipeline(connection)).optimistic:
        pipeline.conditions.append(_filled(connection, f"({condition})", values))


def need_lock(session: Session) -> None:
    """Say that what follows may be decided only under the lock."""
    if _pipeline(session.connection()).optimistic:
        raise NeedsLock


def _pipeline(connection: sa.Connection) -> _Pipeline:
    """A transaction that only reads has nothing to keep between statements."""
    return connection.get_execution_options().get("pipeline") or _Pipeline()


def _cursor(connection: sa.Connection) -> Any:
    """The driver's cursor that quotes values itself: Postgres binds them only for one statement at a time."""
    from psycopg import ClientCursor

    driver: Any = connection.connection.driver_connection
    return ClientCursor(driver)


def _filled(connection: sa.Connection, sql: str, values: Sequence[Any]) -> str:
    return str(_cursor(connection).mogrify(sql.replace("?", "%s"), values))


def _texts(connection: sa.Connection, queries: Sequence[Query]) -> list[str]:
    expanded = [_compiled(query.statement).construct_expanded_state({"ids": query.ids}) for query in queries]
    return [_cursor(connection).mogrify(each.statement, each.parameters) for each in expanded]


def _digest(texts: list[str]) -> str:
    answers = (
        f"(SELECT array_agg(found::text ORDER BY found::text) FROM ({text}) AS found)" for text in texts
    )
    return f"encode(sha256(textsend(ROW({', '.join(answers)})::text)), 'hex')"


def _send(connection: sa.Connection, *statements: str) -> list[Fetched]:
    """Send the unsent statements and these in one round trip. Gives the rows of each that answers."""
    from psycopg import Error

    unsent = _pipeline(connection).unsent
    if not (unsent or statements):
        return []
    sql, cursor = ";\n".join([*unsent, *statements]), _cursor(connection)
    unsent.clear()
    try:
        return [result.fetchall() for result in cursor.execute(sql).results() if result.description]
    except Error as error:
        if lost := cursor.connection.closed:
            connection.invalidate()
        raise sa.exc.DBAPIError.instance(None, None, error, Error, connection_invalidated=lost) from error


@cache
def _compiled(statement: Statement) -> sa.sql.compiler.SQLCompiler:
    return statement.compile(dialect=sa.make_url("postgresql+psycopg://").get_dialect()())


@cache
def _tables(statement: Statement) -> set[sa.FromClause]:
    return set(find_tables(statement, check_columns=True))


def _with_documents(query: Query, rows: Fetched) -> Fetched:
    types = [column.type for column in query.statement.selected_columns]
    return [
        [
            kind.load(value) if isinstance(kind, Document) else value
            for kind, value in zip(types, row, strict=True)
        ]
        for row in rows
    ]
