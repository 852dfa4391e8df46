"""Inserts and updates that answer nothing, and so on Postgres are sent along with the commit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlmodel import Session, SQLModel

from pd_arena.db.bulk import ROWS_A_STATEMENT
from pd_arena.db.pipeline import execute_later
from pd_arena.db.rows import table
from pd_arena.db.tables.columns import Document

Stored = Mapping[str, Any]


def stored(model: type[SQLModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Columns as the database takes them, with documents as JSON. Call it before the write where you can."""
    documents = _documents(model)
    return {
        name: documents[name].dump(value) if name in documents else value for name, value in values.items()
    }


def insert_later(session: Session, model: type[SQLModel], rows: Sequence[Stored]) -> None:
    """All rows must have the same columns."""
    target = table(model)
    for source, values in _as_values(rows):
        given = _given(session, model, rows[0])
        sql = f'INSERT INTO "{target.name}" ({", ".join(given)}) SELECT {", ".join(given.values())}'
        execute_later(session, f"{sql} FROM {source} WHERE true", values, target)


def update_later(
    session: Session, model: type[SQLModel], rows: Sequence[Stored], *, add: bool = False
) -> None:
    """Each row's first column finds the stored one, whose others it sets, or with `add` is added to."""
    target = table(model)
    for source, values in _as_values(rows):
        (key, wanted), *columns = _given(session, model, rows[0]).items()
        changes = ", ".join(f"{name} = {f'{name} + ' * add}{value}" for name, value in columns)
        sql = f'UPDATE "{target.name}" SET {changes} FROM {source} WHERE {key} = {wanted}'
        execute_later(session, sql, values, target)


def _given(session: Session, model: type[SQLModel], names: Iterable[str]) -> dict[str, str]:
    """By quoted column, the SQL for its value in `_as_values`."""
    columns, dialect = table(model).columns, session.get_bind().dialect
    return {
        f'"{name}"': f"CAST(given.column{number} AS {columns[name].type.compile(dialect)})"
        for number, name in enumerate(names, 1)
    }


def _as_values(rows: Sequence[Stored]) -> Iterator[tuple[str, list[Any]]]:
    """Not executemany, which takes the GIL back after every row and crawls beside a busy event loop."""
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        some = rows[start : start + ROWS_A_STATEMENT]
        marks = f"({','.join('?' * len(rows[0]))})"
        yield (
            f"(VALUES {','.join([marks] * len(some))}) AS given",
            [row[name] for row in some for name in rows[0]],
        )


@cache
def _documents(model: type[SQLModel]) -> dict[str, Document]:
    return {column.name: column.type for column in table(model).columns if isinstance(column.type, Document)}
