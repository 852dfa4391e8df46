"""Column types that behave the same on SQLite and Postgres."""

from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlmodel import Field

# SQLite numbers rows by itself only in a column declared INTEGER, which there holds 64 bits.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Document(sa.TypeDecorator[Any]):
    """A value of any pydantic type, stored as JSON text. Assign a new value; changes in place go unseen."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._adapter = TypeAdapter[Any](shape)
        # The cells of an experiment repeat a few games and agents. What cannot change can be shared.
        frozen = getattr(shape, "model_config", {}).get("frozen", False)
        self._parse_short = lru_cache(maxsize=256 * frozen)(self._adapter.validate_json)

    def dump(self, value: Any) -> str | None:
        return (
            None if value is None else self._adapter.dump_json(value, exclude_computed_fields=True).decode()
        )

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return self.dump(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return self.load(value)

    def load(self, value: str | None) -> Any:
        if value is None:
            return None
        return self._parse_short(value) if len(value) < 20_000 else self._adapter.validate_json(value)


def document(shape: Any) -> Any:
    """A column that holds a value of this shape as JSON."""
    return Field(sa_column=sa.Column(Document(shape), nullable=False))


def optional_document(shape: Any) -> Any:
    return Field(None, sa_column=sa.Column(Document(shape)))


def serial() -> Any:
    """A primary key that the database numbers."""
    return Field(None, sa_column=sa.Column(Id, primary_key=True))


def reference(target: str, *, nullable: bool = False, **options: Any) -> Any:
    """A column that holds the id of another table's row."""
    return Field(None, sa_column=sa.Column(Id, sa.ForeignKey(target), nullable=nullable, **options))


def big_integer(default: int | None = 0) -> Any:
    return Field(default, sa_column=sa.Column(sa.BigInteger, nullable=default is None))


def word(default: str) -> Any:
    """A text column for a Literal, which SQLModel has no column for."""
    return Field(default, sa_column=sa.Column(sa.String, nullable=False))


def partial_index(name: str, column: str, where: sa.TextClause, *further: str) -> sa.Index:
    """An index of some rows. A query uses it only if it repeats `where` to the letter."""
    return sa.Index(name, column, *further, sqlite_where=where, postgresql_where=where)
