"""Finding, adding and removing rows."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, select

from pd_arena.db.engine import is_sqlite
from pd_arena.errors import NotFound

Row = TypeVar("Row", bound=SQLModel)

_ROWS_A_STATEMENT = 500


_POSTGRES_TYPES = {
    "status": "text",
    "moves": "bytea",
    "subject": "text",
    "subject_b": "text",
    "label": "text",
}


def table(model: type[SQLModel]) -> sa.Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def missing(model: type[SQLModel], row_id: int) -> NotFound:
    return NotFound(f"There is no {model.__tablename__} {row_id}. It may have been deleted; check the list.")


def get(session: Session, model: type[Row], row_id: int) -> Row:
    row = session.get(model, row_id) if 0 <= row_id < 2**63 else None
    if row is None:
        raise missing(model, row_id)
    return row


@cache
def _select_by_id(model: type[SQLModel]) -> Any:
    """Built once: building a statement costs SQLAlchemy more than running it."""
    return select(model).where(among(table(model).primary_key.columns[0]))


def by_id(session: Session, model: type[Row], ids: Collection[Any]) -> dict[Any, Row]:
    key = table(model).primary_key.columns[0].name
    rows = session.exec(_select_by_id(model), params={"ids": list(set(ids))}) if ids else ()
    return {getattr(row, key): row for row in rows}


def among(column: Any) -> Any:
    """The condition that `column` is one of the parameter `ids`, for a statement that is built once."""
    return column.in_(sa.bindparam("ids", expanding=True))


def ids_by(key: Any, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    """For the rows whose `key` is among `ids`: each set of `columns`, after its keys with spaces between.

    SQLite's driver takes the GIL back after every row, so many rows crawl beside a busy event loop.
    """
    keys = sa.func.aggregate_strings(sa.cast(key, sa.Text), " ")
    return sa.select(keys, *columns).where(among(key)).group_by(*columns)


def add(session: Session, row: Row) -> Row:
    """Insert now, so that the row has its id."""
    session.add(row)
    session.flush()
    return row


def count(session: Session, model: type[SQLModel], *conditions: Any) -> int:
    return session.exec(select(sa.func.count()).select_from(model).where(*conditions)).one()


def remove(session: Session, model: type[SQLModel], *conditions: Any) -> None:
    session.flush()
    session.connection().execute(sa.delete(model).where(*conditions))


def insert_matches(session: Session, columns: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert many matches at once. `columns` are names from our own code, and no value is a document."""
    session.flush()
    connection, target = session.connection(), f'"match" ({", ".join(columns)})'
    if is_sqlite(session):
        # Not executemany, which takes the GIL back after every row and crawls beside a busy event loop.
        marks = f"({', '.join('?' * len(columns))})"
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            chunk = rows[start : start + _ROWS_A_STATEMENT]
            statement = f"INSERT INTO {target} VALUES {', '.join([marks] * len(chunk))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(chunk)))
    else:
        types = ", ".join(f"%s::{_POSTGRES_TYPES.get(name, 'bigint')}[]" for name in columns)
        arrays = tuple([row[index] for row in rows] for index in range(len(columns)))
        connection.exec_driver_sql(f"INSERT INTO {target} SELECT * FROM unnest({types})", arrays)
