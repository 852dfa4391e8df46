"""A file's columns under our names for them."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import replace
from typing import TypeVar

from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, Rows, read_columns, together
from pd_arena.experiments.importing.mapping import ColumnMapping, lay_out
from pd_arena.experiments.importing.sheet import TextSheet

H = TypeVar("H", bound=Hashable)


class Table:
    """The columns by our names, at first with the file's own rows, which `open_table` turns into rounds."""

    def __init__(self, sheet: TextSheet, mapping: ColumnMapping) -> None:
        layout = lay_out(sheet.header, mapping)
        used = {*layout.factors.values(), *(index for group in layout.columns.values() for index in group)}
        read = read_columns(sheet, used)
        self.columns = {
            name: [
                replace(read[index], field=name if name in ColumnMapping.model_fields else None)
                for index in group
            ]
            for name, group in layout.columns.items()
        }
        self.factors = {name: replace(read[index], field="factors") for name, index in layout.factors.items()}
        self.headings = [
            name for name, texts in zip(sheet.header, sheet.texts, strict=True) if name and any(texts)
        ]
        self.warnings = list(sheet.warnings)
        self.totals: set[str] = set()  # columns of points that are known to hold a whole match's
        self.unplayed: Table | None = None  # a row for each match that has no rounds

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Column[str]:
        """The column's text. Where several columns were mapped to one name, their values are joined."""
        first, *others = self.columns[name]
        return self.keys(name).read(" / ".join) if others else first

    def keys(self, name: str) -> Column[tuple[str, ...]]:
        return together([column.read(values.name) for column in self.columns[name]])

    def read(self, name: str, parse: Callable[[str], H]) -> Column[H] | None:
        return self[name].read(parse) if name in self else None

    def take(self, rows: Rows) -> "Table":
        """A table of these rows, which may repeat."""
        taken, lines = copy(self), self["move_a"].lines[rows]
        taken.columns = {
            name: [each.take(rows, lines) for each in group] for name, group in self.columns.items()
        }
        taken.factors = {name: column.take(rows, lines) for name, column in self.factors.items()}
        return taken
