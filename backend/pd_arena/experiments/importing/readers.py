"""CSV, JSON Lines, Parquet and workbooks, each read through pandas into the same sheet of text."""

import csv
import io
import itertools
import json
import re
import zipfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import union_categoricals
from python_calamine import CalamineError

from pd_arena.agents.decoding import decode_text
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid, TooLarge
from pd_arena.experiments.importing.header import TITLE_LINES, Header, find_header, header_names
from pd_arena.experiments.importing.sheet import MAX_COLUMNS, MAX_CSV_BYTES, MAX_ROWS, TextSheet
from pd_arena.experiments.rounds_table import FACTOR_PREFIX, guard, level_to_text
from pd_arena.schema import storable

_MAX_VALUES = 200_000_000
_MAX_WORKBOOK_VALUES = 10_000_000
_LONGEST_HEADER = 100_000
_JSON = re.compile(rb"\s*(\[\s*\{|\{\s*\n|\{.*+(\s*\Z|\s*\{))")
_EXTENT = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


class CsvSheet(TextSheet):
    """A sheet of UTF-8 CSV whose delimiter and header the caller already knows."""

    def __init__(self, content: bytes, delimiter: str, header: list[str], header_line: int) -> None:
        sheet = _csv_beneath(content, Header(header, header_line, delimiter))
        super().__init__(header, sheet.texts, sheet.ids, sheet.lines)


def read_sheet(data: bytes, headings: set[str]) -> TextSheet:
    """Read a file of any supported format, which is told from the bytes since a request has no file name."""
    if data.startswith(b"PAR1"):
        sheet = _parquet(data)
    elif data.startswith(b"PK\x03\x04"):
        sheet = _workbook(data, headings)
    else:
        content = decode_text(data).encode()
        sheet = _json_lines(content) if _JSON.match(content) else _csv(content, headings)
    if not len(sheet.lines):
        raise Invalid("The file has a header but no rows; add one for each round.")
    return sheet


def sheet_of_records(numbered: Iterable[tuple[int, dict[str, Any]]]) -> TextSheet:
    """Make a sheet from JSON objects, each with its line."""
    frames, rest = [], iter(numbered)
    keys: set[str] = set()
    rows = 0
    while batch := list(itertools.islice(rest, 5_000)):  # objects take far more memory than a frame
        lines, records = zip(*batch, strict=True)
        keys.update(*records)
        _check_size(rows := rows + len(batch), len(keys), _MAX_VALUES // 4)
        frames.append(pd.DataFrame(list(records), index=lines, dtype=object))
    frame = pd.concat(frames)
    return _sheet(
        header_names(map(storable, frame.columns)), (frame[name] for name in frame), frame.index, raw=True
    )


def _json_lines(content: bytes) -> TextSheet:
    def record(number: int, line: str) -> dict[str, Any]:
        try:
            if isinstance(found := json.loads(line), dict):
                return found
        except (ValueError, RecursionError):
            pass
        raise Invalid(
            f"Line {number} is not a whole JSON object. JSON Lines has one on each line, as in "
            '{"match": 1, "round": 1, "move_a": "C", "move_b": "D"}.'
        )

    return sheet_of_records((n, record(n, line)) for n, line in enumerate(_lines(content), 1) if line.strip())


def _csv(content: bytes, headings: set[str]) -> TextSheet:
    csv.field_size_limit(MAX_CSV_BYTES)  # a model's reasoning can outgrow the default
    top = list(itertools.islice(_lines(content), TITLE_LINES))
    candidates = (
        Header(header_names(cells), number, delimiter)
        for number, line in enumerate(top, 1)
        for delimiter in ",;\t|"
        for cells in csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
    )
    return _csv_beneath(content, find_header(candidates, headings))


def _csv_beneath(content: bytes, header: Header) -> TextSheet:
    body = content[len("".join(itertools.islice(_lines(content), header.line)).encode()) :]
    lines, width = _measure(body, header)
    _check_size(len(lines), width)
    chunks = pd.read_csv(
        io.BytesIO(body),
        sep=header.source,
        names=range(width),
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        chunksize=2_000_000 // width,
    )
    frames = [chunk.astype("category") for chunk in chunks]  # text takes far more memory
    columns = (pd.Series(union_categoricals([frame[index] for frame in frames])) for index in range(width))
    return _sheet(header.names, columns, lines)


def _measure(body: bytes, header: Header) -> tuple["array[int]", int]:
    """Each row's line, and the greatest width. pandas tells neither, and lets a stray quote swallow rows."""
    reader = csv.reader(_lines(body), delimiter=header.source, skipinitialspace=True, strict=True)
    widest = width = len(header.names)
    lines = array("i", [first := header.line + 1])
    try:
        for row in itertools.islice(reader, MAX_ROWS + 1):
            if len(row) > width:
                widest = max(widest, len(row))
                if "".join(row[width:]).strip() and not "".join(row).lstrip().startswith("#"):
                    raise Invalid(
                        f"Line {lines[-1]} has {len(row)} values but the header has {width}; "
                        f"put quotes around any value that holds {header.source!r}."
                    )
            lines.append(first + reader.line_num)
    except csv.Error:
        raise Invalid(
            f"Line {lines[-1]} has a quotation mark that is not closed at the end of its value; "
            "close it, and write any inside the value as two."
        ) from None
    return lines[:-1], widest


def _parquet(data: bytes) -> TextSheet:
    try:
        import pyarrow.parquet
    except ImportError:
        raise Invalid(
            "Parquet needs pyarrow, which is not installed here. Install it with 'pip install pyarrow', "
            "or save the table as CSV."
        ) from None
    with _reading("Parquet", pyarrow.ArrowException):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        names, rows = file.schema_arrow.names, file.metadata.num_rows
        _check_size(rows, len(names))
        # A column at a time, and text as categories, since a small file can unpack to a great deal.
        options = {"ignore_metadata": True, "integer_object_nulls": True}
        columns = (
            pd.read_parquet(
                io.BytesIO(data), "pyarrow", columns=[name], read_dictionary=[name], to_pandas_kwargs=options
            )[name]
            for name in names
        )
        return _sheet(header_names(names), columns, np.arange(1, rows + 1), raw=True)


def _workbook(data: bytes, headings: set[str]) -> TextSheet:
    with _reading("an .xlsx workbook", CalamineError, zipfile.BadZipFile):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > 3 * MAX_CSV_BYTES:
                raise TooLarge("The workbook unpacks to more than the limit of 300 MB; save it as CSV.")
            # One stray cell in a far corner makes a sheet of every cell before it.
            for name in archive.namelist():
                if extent := _EXTENT.search(archive.open(name).read(4096)):
                    width = sum((code - 64) * 26**place for place, code in enumerate(extent[1][::-1]))
                    _check_size(int(extent[2]), width, _MAX_WORKBOOK_VALUES)
        frames = pd.read_excel(
            io.BytesIO(data), sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    candidates = (
        Header(header_names(map(_text, cells)), number, name)
        for name, frame in frames.items()
        for number, cells in enumerate(frame.head(TITLE_LINES).itertuples(index=False), 1)
    )
    header = find_header(candidates, headings)
    frame = frames.pop(header.source).iloc[header.line :]
    sheet = _sheet(header.names, (frame[index] for index in frame), frame.index + 1)
    if others := ", ".join(quoted(name) for name, other in frames.items() if not other.empty):
        return replace(sheet, warnings=[f"Only the sheet {quoted(header.source)} was read, not {others}."])
    return sheet


def _sheet(
    header: list[str], columns: Iterable["pd.Series[Any]"], lines: ArrayLike, *, raw: bool = False
) -> TextSheet:
    """Without blank rows, comments, or the header again. `raw` text has no spreadsheet guard to undo."""
    lines = np.asarray(lines, np.int32)
    texts, ids = [], []
    filled, remarks, named = (np.zeros(len(lines), np.int16) for _ in range(3))
    for name, column in zip(header, columns, strict=False):
        if raw and name.startswith(FACTOR_PREFIX) and "early_failures" in header:  # one of our exports
            column = column.map(_level_text, na_action="ignore")
        codes, values = pd.factorize(
            column.map(_text) if column.dtype == object else column, use_na_sentinel=False
        )
        texts.append(
            [guard(text) if raw and text[:1] == "'" else text for text in map(_text, values.tolist())]
        )
        ids.append(codes.astype(np.min_scalar_type(-len(values) - 1)))
        bare = [text.strip().lstrip("\ufeff") for text in texts[-1]]
        filled += np.array([bool(text) for text in bare], np.bool_)[codes]
        remarks += np.array([text[:1] == "#" for text in bare], np.bool_)[codes]
        named += np.array([text == name for text in bare], np.bool_)[codes]
    kept = (filled > np.minimum(remarks, 1)) & (named < len(header))
    return TextSheet(header, texts, [each[kept] for each in ids], lines[kept])


def _text(value: Any) -> str:
    """A typed value as a CSV would hold it."""
    if isinstance(value, str):
        return value if value.isascii() and "\0" not in value else storable(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict | np.ndarray):
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        return storable(json.dumps(plain, ensure_ascii=False, default=str))
    return "" if pd.isna(value) else str(value).removesuffix(".0")


def _level_text(value: Any) -> Any:
    """Where values have types, the level "1.10" is text and not 1.1. Parquet holds mixed levels as JSON, though."""
    return level_to_text(value) if isinstance(value, str) and not re.match(r'[{\["]|null$', value) else value


def _check_size(rows: int, columns: int, most: int = _MAX_VALUES) -> None:
    if columns > MAX_COLUMNS:
        raise Invalid(f"The file has more columns than the limit of {MAX_COLUMNS:,}; remove unused ones.")
    if rows > MAX_ROWS or rows * columns > most:
        raise Invalid(
            f"The file has more than the limit of {MAX_ROWS:,} rows or {most:,} cells, blank ones included; "
            "split it, or remove unused rows and columns."
        )


@contextmanager
def _reading(kind: str, *faults: type[Exception]) -> Iterator[None]:
    faults += (OSError, ValueError)
    try:
        yield
    except Invalid:
        raise
    except faults:
        raise Invalid(f"The file cannot be read as {kind}; save it again, or as CSV.") from None


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
