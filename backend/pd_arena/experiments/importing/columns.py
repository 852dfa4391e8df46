"""A table held by column, each as its distinct values and an array that says which one each row has.

A file of millions of rows has few distinct values in most columns, so each is parsed once, and checks across
rows are array operations.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.sheet import TextSheet

T = TypeVar("T", covariant=True)
U = TypeVar("U")
H = TypeVar("H", bound=Hashable)
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Column(Generic[T]):
    """One column of a file: its distinct values, and for each row which of them it holds."""

    name: str
    values: Sequence[T]
    ids: NDArray[np.integer]
    lines: NDArray[np.integer]
    field: str | None = None  # of the mapping, to blame for a wrong value

    @staticmethod
    def of(name: str, numbers: NDArray[Any], lines: NDArray[np.integer]) -> "Column[str]":
        """A column made of numbers, as a file would write them."""
        distinct, ids = np.unique(numbers, return_inverse=True)
        return Column(name, list(map(str, distinct.tolist())), ids, lines)

    def read(self, parse: Callable[[T], H]) -> "Column[H]":
        """Each value parsed, with those that come out equal made one. `parse` says what is wrong."""
        distinct: dict[H, int] = {}
        ids = []
        for index, value in enumerate(self.values):
            try:
                ids.append(distinct.setdefault(parse(value), len(distinct)))
            except Invalid as error:
                row, advice = int(np.argmax(self.ids == index)), str(error)[len(error.cause) + 1 :]
                raise self.error(row, error.cause, advice, error.field) from None
        return Column(self.name, list(distinct), np.array(ids, np.int32)[self.ids], self.lines, self.field)

    def error(self, row: int, problem: str, advice: str = "", field: str | None = None) -> Invalid:
        cause = f"Line {self.lines[row]}, column {quoted(self.name)}: {problem}"
        return Invalid(cause, field=field or self.field, advice=advice)

    def take(self, rows: Rows | slice, lines: NDArray[np.integer] | None = None) -> "Column[T]":
        """These rows, with only the values that they have. Columns of one table can share `lines`."""
        ids = self.ids[rows]
        used = np.bincount(ids, minlength=len(self.values)) > 0
        ids = (used.cumsum() - 1).astype(np.min_scalar_type(-len(used) - 1))[ids]
        values = list(itertools.compress(self.values, used.tolist()))
        return Column(self.name, values, ids, self.lines[rows] if lines is None else lines, self.field)

    def at(self, rows: Rows) -> list[T]:
        return [self.values[index] for index in self.ids[rows].tolist()]

    def array(self) -> NDArray[np.int32]:
        """Every row's value, for a column of small whole numbers."""
        return np.array(self.values, np.int32).take(self.ids)

    def counts(self) -> list[int]:
        return list(np.bincount(self.ids, minlength=len(self.values)).tolist())


def combinations(columns: Sequence[Column[U]]) -> tuple[Rows, Rows]:
    """For each row a number that stands for its values in these columns, and for each number a row."""
    ids = np.zeros(len(columns[0].ids), np.intp)
    for column in columns:
        _, rows, ids = np.unique(
            ids * len(column.values) + column.ids, return_index=True, return_inverse=True
        )
    return ids, rows


def together(columns: Sequence[Column[U]]) -> Column[tuple[U, ...]]:
    """Several columns as one, whose values are the combinations that occur."""
    ids, rows = combinations(columns)
    values = list(zip(*(column.at(rows) for column in columns), strict=True))
    first = columns[0]
    return Column(", ".join(column.name for column in columns), values, ids, first.lines, first.field)


def read_columns(sheet: TextSheet, positions: Iterable[int]) -> dict[int, Column[str]]:
    whole = {i: Column(sheet.header[i], sheet.texts[i], sheet.ids[i], sheet.lines) for i in positions}
    return {index: column.take(slice(None)) for index, column in whole.items()}
