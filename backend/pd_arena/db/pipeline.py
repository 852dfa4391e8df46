"""Several statements in one round trip to Postgres. On SQLite, where a round trip is free, they just run.

A write transaction holds the lock while it waits for the network. So the writes that come with every call
fetch all that they need at once, and what they change is sent along with the commit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from pd_arena.db.tables.columns import Document

Statement = sa.Select[*tuple[Any, ...]]
Rows = Sequence[Sequence[Any]]


class Query(NamedTuple):
    """A statement on one table, built once. Its only parameter, if any, is the `ids` of `among`."""

    statement: Statement
    ids: tuple[Any, ...] = ()


@dataclass(slots=True)
class _Pipeline:
    unsent: list[str] = field(default_factory=list)
    fetched: dict[Query, Rows] = field(default_factory=dict)


def is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def keep_order(engine: sa.Engine) -> None:
    """Make every other statement wait for the unsent ones. It may also outdate what was fetched."""

    @sa.event.listens_for(engine, "before_cursor_execute")
    def catch_up(connection: sa.Connection, *_: Any) -> None:
        if pipeline := connection.get_execution_options().get("pipeline"):
            pipeline.fetched.clear()
            _send(connection)


def begin(session: Session, *statements: str) -> None:
    """Begin a transaction on Postgres, and send these with whatever it does first."""
    # In autocommit, the driver sends no BEGIN of its own.
    options = {"isolation_level": "AUTOCOMMIT", "pipeline": _Pipeline(["BEGIN", *statements])}
    session.connection(execution_options=options)


def commit(session: Session) -> None:
    session.flush()
    _send(session.connection(), "COMMIT")


def execute_later(session: Session, sql: str, values: Sequence[Any], changes: sa.Table | None = None) -> None:
    """Run a statement before the next one that answers. `sql` is our own, with a `?` for each value."""
    session.flush()
    connection = session.connection()
    if is_sqlite(session):
        connection.exec_driver_sql(sql, tuple(values))
        return
    pipeline = _pipeline(connection)
    pipeline.unsent.append(_cursor(connection).mogrify(sql.replace("?", "%s"), values))
    for query in [each for each in pipeline.fetched if changes in _tables(each.statement)]:
        del pipeline.fetched[query]


def prefetch(session: Session, queries: Sequence[Query]) -> None:
    """Fetch now what several changes are about to ask for."""
    if queries and not is_sqlite(session):
        answers = fetch(session, queries)
        _pipeline(session.connection()).fetched.update(zip(queries, answers, strict=True))


def fetch(session: Session, queries: Sequence[Query]) -> list[Rows]:
    """The rows of each query, as the transaction now stands."""
    session.flush()
    connection = session.connection()
    if is_sqlite(session):
        return [connection.execute(statement, {"ids": ids}).all() for statement, ids in queries]
    fetched = _pipeline(connection).fetched
    found = {query: fetched.pop(query) for query in queries if query in fetched}
    if missing := [query for query in queries if query not in found]:
        cursor = _cursor(connection)
        expanded = [_compiled(statement).construct_expanded_state({"ids": ids}) for statement, ids in missing]
        answers = _send(connection, *(cursor.mogrify(each.statement, each.parameters) for each in expanded))
        for query, rows in zip(missing, answers[-len(missing) :], strict=True):
            found[query] = _with_documents(query.statement, rows, connection.dialect)
    return [found[query] for query in queries]


def _pipeline(connection: sa.Connection) -> _Pipeline:
    """A transaction that only reads has nothing to keep between statements."""
    return connection.get_execution_options().get("pipeline") or _Pipeline()


def _cursor(connection: sa.Connection) -> Any:
    """The driver's cursor that quotes values itself: Postgres binds them only for one statement at a time."""
    from psycopg import ClientCursor

    driver: Any = connection.connection.driver_connection
    return ClientCursor(driver)


def _send(connection: sa.Connection, *statements: str) -> list[Rows]:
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
    return set(statement.get_final_froms())


def _with_documents(statement: Statement, rows: Rows, dialect: sa.Dialect) -> Rows:
    types = [column.type for column in statement.selected_columns]
    if not any(isinstance(each, Document) for each in types):
        return rows
    return [
        [
            kind.process_result_value(value, dialect) if isinstance(kind, Document) else value
            for kind, value in zip(types, row, strict=True)
        ]
        for row in rows
    ]
