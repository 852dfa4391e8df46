"""Many rows at once: made ready outside the write lock, cut to a size that commits quickly, and inserted."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, SQLModel

from pd_arena.db.engine import is_sqlite
from pd_arena.db.tables.columns import Document

T = TypeVar("T")

PIECE_BYTES = 2**20
ROW_BYTES = 200  # what a row and its index entries are taken to cost, apart from its texts
ROWS_A_STATEMENT = 500  # SQLite limits the number of parameters


class Rows(NamedTuple):
    """Values as the database holds them, with documents as text. The names are from our own code."""

    table: str
    columns: Sequence[str]
    values: Sequence[tuple[Any, ...]]

    def belonging_to(self, ids: Sequence[int]) -> "Rows":
        """These rows, whose first column is a position in `ids`, with that id in its place."""
        return self._replace(values=[(ids[row[0]], *row[1:]) for row in self.values])


def cut(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of at most `PIECE_BYTES`, but for an item that is larger by itself."""
    run: list[T] = []
    total = 0
    for item in items:
        total += (size := size_of(item))
        if total > PIECE_BYTES and run:
            yield run
            run, total = [], size
        run.append(item)
    if run:
        yield run


def _size_of(row: tuple[Any, ...]) -> int:
    return ROW_BYTES + sum([len(value) for value in row if isinstance(value, (str, bytes))])


def in_pieces(
    model: type[SQLModel], columns: Sequence[str], values: Iterable[tuple[Any, ...]]
) -> Iterator[Rows]:
    """Cut rows into pieces that each commit quickly."""
    return (Rows(str(model.__tablename__), columns, run) for run in cut(values, _size_of))


def encode(model: type[SQLModel], rows: Iterable[Mapping[str, Any]]) -> Iterator[Rows]:
    """Rows in pieces, from mappings that all have the same keys."""
    rest = iter(rows)
    if (first := next(rest, None)) is None:
        return
    stored = SQLModel.metadata.tables[str(model.__tablename__)].c
    encoders = {name: _encoder(stored[name].type) for name in first}
    values = (tuple([each(row[name]) for name, each in encoders.items()]) for row in chain([first], rest))
    yield from in_pieces(model, tuple(first), values)


def _encoder(kind: sa.types.TypeEngine[Any]) -> Callable[[Any], Any]:
    if isinstance(kind, Document):
        return kind.dump
    if isinstance(kind, sa.Float):  # an array for Postgres cannot mix them with integers
        return lambda value: None if value is None else float(value)
    return lambda value: value


def insert_rows(session: Session, rows: Rows, alike: Mapping[str, int]) -> Sequence[int]:
    """Insert rows that all have the values `alike`, and give their ids in order, if the table numbers them."""
    session.flush()
    connection, stored = session.connection(), SQLModel.metadata.tables[rows.table]
    names = ", ".join(f'"{name}"' for name in (*alike, *rows.columns))
    insert, same = f'INSERT INTO "{rows.table}" ({names})', [f"{value:d}" for value in alike.values()]
    numbered = "id" in stored.c
    if is_sqlite(session):
        # Not executemany or RETURNING, which take the GIL back after every row and crawl beside a busy event loop.
        marks, ids = f"({', '.join([*same, *'?' * len(rows.columns)])})", list[int]()
        for start in range(0, len(rows.values), ROWS_A_STATEMENT):
            some = rows.values[start : start + ROWS_A_STATEMENT]
            statement = f"{insert} VALUES {', '.join([marks] * len(some))}"
            last = connection.exec_driver_sql(statement, tuple(chain.from_iterable(some))).lastrowid
            ids += range(last - len(some) + 1, last + 1) if numbered else ()
        return ids
    # In binary, since the text of an array needs every quote in a document escaped.
    types = ", ".join(f"%b::{stored.c[name].type.compile(connection.dialect)}[]" for name in rows.columns)
    arrays = tuple([row[index] for row in rows.values] for index in range(len(rows.columns)))
    statement = f"{insert} SELECT {', '.join([*same, '*'])} FROM unnest({types})"
    if not numbered:
        connection.exec_driver_sql(statement, arrays)
        return []
    statement = f"WITH added AS ({statement} RETURNING id) SELECT array_agg(id ORDER BY id) FROM added"
    return connection.exec_driver_sql(statement, arrays).scalar() or []
