"""A file's columns under our names for them."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, read_columns, together
from pd_arena.experiments.importing.mapping import ColumnMapping, lay_out
from pd_arena.experiments.importing.sheet import Sheet

H = TypeVar("H", bound=Hashable)


class Table:
    def __init__(self, sheet: Sheet, mapping: ColumnMapping) -> None:
        layout = lay_out(sheet.header, mapping)
        used = {*layout.factors.values(), *(index for group in layout.columns.values() for index in group)}
        columns = read_columns(sheet, used)
        self._columns = {name: [columns[index] for index in group] for name, group in layout.columns.items()}
        self.factors = {name: columns[index] for name, index in layout.factors.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> Column[str]:
        """The column's text. Where several columns were mapped to one name, their values are joined."""
        first, *others = self._columns[name]
        return self.keys(name).read(" / ".join) if others else first

    def keys(self, name: str) -> Column[tuple[str, ...]]:
        return together([column.read(values.name) for column in self._columns[name]])

    def read(self, name: str, parse: Callable[[str], H]) -> Column[H] | None:
        return self[name].read(parse) if name in self else None
