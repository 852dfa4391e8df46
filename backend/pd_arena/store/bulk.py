"""Storing thousands of finished matches at once."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlmodel import Session

from pd_arena.store.engine import is_sqlite

_ROWS_A_STATEMENT = 500


def insert_matches(session: Session, columns: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    """`columns` are names from our own code, and the values are plain: no documents."""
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


_POSTGRES_TYPES = {"status": "text", "moves": "bytea", "subject": "text", "label": "text"}
