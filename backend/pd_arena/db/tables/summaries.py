"""Caches of results. Any row here can be deleted: it is made again from the matches."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import Id, big_integer, document


def _owner(target: str) -> Any:
    return Field(sa_column=sa.Column(Id, sa.ForeignKey(target, ondelete="CASCADE"), primary_key=True))


class SummaryRow(SQLModel, table=True):
    """The cached summary of a cell's matches up to the id `through`, but for those `pending`.

    A completed match never changes, so a row can fall behind but never be wrong. A lower id can commit after a
    higher one, so `matches` is checked against the cell's own count.
    """

    __tablename__ = "summary"

    cell_id: int = _owner("cell.id")
    version: int
    matches: int
    through: int = big_integer()
    pending: list[int] = document(list[int])
    summary: str  # a `CellSummary`


class AnswerRow(SQLModel, table=True):
    """A finished document, good for as long as the experiment's stamp stays the same."""

    __tablename__ = "answer"

    experiment_id: int = _owner("experiment.id")
    question: str = Field(primary_key=True)
    stamp: str
    body: str
