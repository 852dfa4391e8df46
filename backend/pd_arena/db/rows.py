"""Finding, adding, changing and removing rows."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, col, select

from pd_arena.db.bulk import ROWS_A_STATEMENT, Rows, insert_rows
from pd_arena.db.pipeline import execute_later
from pd_arena.db.tables.columns import Document
from pd_arena.db.tables.games import HIDDEN_IDS, CellRow, Experiment, MatchRow, not_hidden
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import NotFound

Row = TypeVar("Row", bound=SQLModel)
Stored = Mapping[str, Any]

_OF_HIDDEN_CELL = sa.select(col(CellRow.id)).where(
    col(CellRow.id) == sa.bindparam("id"), ~not_hidden(CellRow.experiment_id)
)


def table(model: type[SQLModel]) -> sa.Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def missing(model: type[SQLModel], row_id: int) -> NotFound:
    return NotFound(f"There is no {model.__tablename__} {row_id}. It may have been deleted; check the list.")


def find(session: Session, model: type[Row], row_id: int) -> Row | None:
    """A row, unless it is a hidden experiment, or a match or probe of one."""
    row = session.get(model, row_id) if 0 <= row_id < 2**63 else None
    return None if _is_hidden(session, row) else row


def _is_hidden(session: Session, row: SQLModel | None) -> bool:
    if isinstance(row, MatchRow):
        return session.connection().scalar(_OF_HIDDEN_CELL, {"id": row.cell_id}) is not None
    if isinstance(row, Probe) and row.experiment_id is not None:
        return row.experiment_id in session.scalars(HIDDEN_IDS).all()
    return isinstance(row, Experiment) and row.hidden_by is not None


def get(session: Session, model: type[Row], row_id: int) -> Row:
    row = find(session, model, row_id)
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
    insert_rows(session, Rows("match", columns, rows), {})


def stored(model: type[SQLModel], values: Mapping[str, Any]) -> dict[str, Any]:
    """Columns as the database takes them, with documents as JSON. Call it before the write where you can."""
    documents = _documents(model)
    return {
        name: documents[name].dump(value) if name in documents else value for name, value in values.items()
    }


def insert_later(session: Session, model: type[SQLModel], rows: Sequence[Stored]) -> None:
    """Insert rows that all have the same columns. On Postgres the statement is sent along with the commit."""
    target = table(model)
    for source, values in _as_values(rows):
        given = _given(session, model, rows[0])
        sql = f'INSERT INTO "{target.name}" ({", ".join(given)}) SELECT {", ".join(given.values())}'
        execute_later(session, f"{sql} FROM {source} WHERE true", values, target)


def update_later(
    session: Session, model: type[SQLModel], rows: Sequence[Stored], *, add: bool = False
) -> None:
    """Update rows, as `insert_later` inserts. The first column finds each, and `add` adds the others to it."""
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
