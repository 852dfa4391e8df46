"""Inserting and updating many rows with one statement, which on Postgres is sent along with the commit."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlmodel import Session, SQLModel

from pd_arena.db.pipeline import execute_later
from pd_arena.db.rows import table
from pd_arena.db.tables.columns import Document

_ROWS_A_STATEMENT = 500  # SQLite limits the number of parameters

Stored = Mapping[str, Any]


def stored(model: type[SQLModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Columns as the database takes them, with documents as JSON. Call it before the write where you can."""
    documents = _documents(model)
    return {
        name: documents[name].dump(value) if name in documents else value for name, value in values.items()
    }


def insert_rows(session: Session, model: type[SQLModel], rows: Sequence[Stored]) -> None:
    """All rows must have the same columns."""
    for marks, values in _as_values(rows):
        columns = ", ".join(f'"{name}"' for name in rows[0])
        sql = f'INSERT INTO "{model.__tablename__}" ({columns}) VALUES {marks}'
        execute_later(session, sql, values, table(model))


def update_rows(session: Session, model: type[SQLModel], rows: Sequence[Stored]) -> None:
    """Each row's first column finds the stored one, whose others it sets."""
    target, dialect = table(model), session.get_bind().dialect
    for marks, values in _as_values(rows):
        key, *columns = (
            f'"{name}" = CAST(given.column{number} AS {target.c[name].type.compile(dialect)})'
            for number, name in enumerate(rows[0], 1)
        )
        sql = f'UPDATE "{target.name}" SET {", ".join(columns)} FROM (VALUES {marks}) AS given WHERE {key}'
        execute_later(session, sql, values, target)


def _as_values(rows: Sequence[Stored]) -> Iterator[tuple[str, list[Any]]]:
    """Not executemany, which takes the GIL back after every row and crawls beside a busy event loop."""
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        marks = f"({','.join('?' * len(rows[0]))})"
        yield ",".join([marks] * len(some)), [row[name] for row in some for name in rows[0]]


@cache
def _documents(model: type[SQLModel]) -> dict[str, Document]:
    return {column.name: column.type for column in table(model).columns if isinstance(column.type, Document)}
