"""Small helpers that every query module uses."""

from collections.abc import Collection
from functools import cache
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, select

from pd_arena.errors import NotFound
from pd_arena.schema import Public

Row = TypeVar("Row", bound=SQLModel)
T = TypeVar("T")


class Page(Public, Generic[T]):
    items: list[T]
    total: int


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
    """For a statement that is built once: `column` is one of the parameter `ids`."""
    return column.in_(sa.bindparam("ids", expanding=True))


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
