"""CSV, JSON Lines and Parquet, each written a page at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pd_arena.errors import Invalid
from pd_arena.experiments.rounds_table import guard, level_from_text

Format = Literal["csv", "jsonl", "parquet"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
}

# A `json` value is JSON text, and a `level` is as `level_to_text` writes it. Any value may be None.
Kind = Literal["int", "float", "bool", "text", "json", "level"]
Page = Mapping[str, Sequence[Any]]  # by column


@dataclass(frozen=True, slots=True)
class Schema:
    """A table's columns and the kind of value in each."""

    kinds: dict[str, Kind]
    levels: dict[str, set[str]]  # every value of each `level` column, so that Parquet can give it one type


class Writer(Protocol):
    """Turns the pages of a table into the bytes of one file format."""

    def write(self, page: Page) -> bytes: ...

    def finish(self) -> bytes: ...


def open_writer(format: Format, schema: Schema) -> Writer:
    return _WRITERS[format](schema)


def _convert(values: Sequence[Any], convert: Callable[[Any], Any] | None) -> Iterable[Any]:
    """Most columns repeat a few values, so each is converted once."""
    if convert is None:
        return values
    return map({value: convert(value) for value in set(values) - {None}}.get, values)


_AS_TEXT: dict[Kind, Callable[[Any], str]] = {
    "int": str,
    "float": lambda number: repr(number).removesuffix(".0"),
    "bool": lambda flag: "true" if flag else "false",
}


def csv_rows(schema: Schema, page: Page) -> Iterator[tuple[str, ...]]:
    """A page's rows as the texts that a CSV file holds."""
    columns = (_as_texts(page[name], _AS_TEXT.get(kind, guard)) for name, kind in schema.kinds.items())
    return zip(*columns, strict=True)


def _as_texts(values: Sequence[Any], convert: Callable[[Any], str]) -> Iterable[str]:
    texts = {value: "" if value is None else convert(value) for value in set(values)}
    return map(texts.__getitem__, values)


class _Csv:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._unwritten = [[guard(name) for name in schema.kinds]]

    def write(self, page: Page) -> bytes:
        return self._lines(csv_rows(self._schema, page))

    def finish(self) -> bytes:
        return self._lines([])

    def _lines(self, rows: Iterable[Iterable[Any]]) -> bytes:
        text = io.StringIO(newline="")
        writer = csv.writer(text)
        writer.writerows(self._unwritten)
        writer.writerows(rows)
        self._unwritten = []
        return text.getvalue().encode()


class _JsonLines:
    def __init__(self, schema: Schema) -> None:
        converters: dict[Kind, Callable[[str], Any]] = {"json": json.loads, "level": level_from_text}
        self._converters = {name: converters.get(kind) for name, kind in schema.kinds.items()}

    def write(self, page: Page) -> bytes:
        rows = zip(
            *(_convert(page[name], convert) for name, convert in self._converters.items()), strict=True
        )
        # In ASCII, since some readers take U+2028 for the end of a line.
        lines = (
            json.dumps(dict(zip(self._converters, row, strict=True)), separators=(",", ":")) for row in rows
        )
        return "".join(f"{line}\n" for line in lines).encode()

    def finish(self) -> bytes:
        return b""


class _Parquet:
    _GROUP_ROWS = 250_000
    _GROUP_BYTES = 6 * 2**20

    def __init__(self, schema: Schema) -> None:
        try:
            import pyarrow
            import pyarrow.parquet
        except ImportError:
            raise Invalid(
                "Parquet needs pyarrow, which is not installed here. Install it with 'pip install pyarrow', "
                "or export as csv or jsonl."
            ) from None
        self._arrow = pyarrow
        kinds = schema.kinds | {name: kind_of_levels(levels) for name, levels in schema.levels.items()}
        self._converters = {
            name: None if kinds[name] == "json" else level_from_text for name in schema.levels
        }
        types = {"int": pyarrow.int64(), "float": pyarrow.float64(), "bool": pyarrow.bool_()}
        self._schema = pyarrow.schema(
            {name: types.get(kind, pyarrow.string()) for name, kind in kinds.items()}
        )
        self._file = io.BytesIO()
        # By default it takes 1,024 values at a time and keeps a copy of each, and a request can be a megabyte long.
        options = {"use_dictionary": False, "write_batch_size": 8} if "request" in kinds else {}
        self._writer = pyarrow.parquet.ParquetWriter(self._file, self._schema, compression="zstd", **options)
        self._held: list[Any] = []  # pages are too small to be row groups

    def write(self, page: Page) -> bytes:
        from pd_arena.experiments.exporting.arrow import array_of

        columns = [
            array_of(list(_convert(page[each.name], self._converters.get(each.name))), each.type)
            for each in self._schema
        ]
        self._held.append(self._arrow.Table.from_arrays(columns, schema=self._schema))
        if (
            sum(map(len, self._held)) >= self._GROUP_ROWS
            or sum(t.nbytes for t in self._held) >= self._GROUP_BYTES
        ):
            self._flush()
        return self._take()

    def finish(self) -> bytes:
        self._flush()
        self._writer.close()
        return self._take()

    def _take(self) -> bytes:
        """Remove what has been written so far. pyarrow counts its own place in the file."""
        written = self._file.getvalue()
        self._file.truncate(self._file.seek(0))
        return written

    def _flush(self) -> None:
        if self._held:
            self._writer.write_table(self._arrow.concat_tables(self._held))
            self._held = []


_WRITERS: dict[Format, Callable[[Schema], Writer]] = {"csv": _Csv, "jsonl": _JsonLines, "parquet": _Parquet}


def kind_of_levels(texts: set[str]) -> Kind:
    """The type of column that holds all of a factor's levels."""
    levels = [level for level in map(level_from_text, texts) if level is not None]
    types = set(map(type, levels))
    if types <= {int, float} and all(abs(level) <= 2**53 for level in levels):
        return "float" if float in types else "int"
    return "bool" if types == {bool} else "text" if types == {str} else "json"
