"""A table held by column, each as its distinct values and an array that says which one each row has.

A file of millions of rows has few distinct values in most columns, so each is parsed once, and checks across
rows are array operations.
"""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.sheet import Sheet

T = TypeVar("T", covariant=True)
U = TypeVar("U")
H = TypeVar("H", bound=Hashable)
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Column(Generic[T]):
    name: str
    values: Sequence[T]
    ids: NDArray[np.integer]
    lines: NDArray[np.integer]

    def read(self, parse: Callable[[T], H]) -> "Column[H]":
        """Each value parsed, with those that come out equal made one. `parse` says what is wrong."""
        distinct: dict[H, int] = {}
        ids = []
        for index, value in enumerate(self.values):
            try:
                ids.append(distinct.setdefault(parse(value), len(distinct)))
            except Invalid as error:
                raise self.error(int(np.argmax(self.ids == index)), str(error)) from None
        return Column(self.name, list(distinct), np.array(ids, np.int32)[self.ids], self.lines)

    def error(self, row: int, problem: str) -> Invalid:
        return Invalid(f"Line {self.lines[row]}, column {quoted(self.name)}: {problem}")

    def at(self, rows: Rows) -> list[T]:
        return [self.values[index] for index in self.ids[rows].tolist()]

    def array(self) -> NDArray[np.int32]:
        """Every row's value, for a column of small whole numbers."""
        return np.array(self.values, np.int32).take(self.ids)

    def counts(self) -> list[int]:
        return list(np.bincount(self.ids, minlength=len(self.values)).tolist())


def together(columns: Sequence[Column[U]]) -> Column[tuple[U, ...]]:
    """Several columns as one, whose values are the combinations that occur."""
    ids = np.zeros(len(columns[0].ids), np.int64)
    for column in columns:
        _, rows, ids = np.unique(
            ids * len(column.values) + column.ids, return_index=True, return_inverse=True
        )
    values = list(zip(*(column.at(rows) for column in columns), strict=True))
    return Column(", ".join(column.name for column in columns), values, ids, columns[0].lines)


def read_columns(sheet: Sheet, positions: Iterable[int]) -> dict[int, Column[str]]:
    texts: dict[int, dict[str, int]] = {index: defaultdict(itertools.count().__next__) for index in positions}
    ids = {index: array("i") for index in texts}
    lines = array("i")
    numbered = sheet.rows()
    while chunk := list(itertools.islice(numbered, 256)):
        numbers, rows = zip(*chunk, strict=True)
        lines.extend(numbers)
        for index, seen in texts.items():
            ids[index].extend(map(seen.__getitem__, map(itemgetter(index), rows)))
    if not lines:
        raise Invalid(
            f"The file has a header on line {sheet.header_line} but no rows; add one for each round."
        )
    return {
        index: Column(sheet.header[index], list(texts[index]), np.asarray(ids[index]), np.asarray(lines))
        for index in texts
    }
