"""A CSV as spreadsheets save it: find the header, then read the rows beneath it with their line numbers."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pd_arena.agents.decoding import decode_text
from pd_arena.errors import Invalid, TooLarge
from pd_arena.experiments.importing.mapping import fold
from pd_arena.experiments.rounds_table import unguard

MAX_CSV_BYTES = 100 * 2**20
MAX_COLUMNS = 2_000

_DELIMITERS = ",;\t|"
_TITLE_LINES = 100
_LONGEST_HEADER = 100_000


@dataclass(frozen=True, slots=True)
class Sheet:
    content: bytes  # UTF-8, which takes a quarter of the memory that a StringIO would
    delimiter: str
    header: list[str]
    header_line: int

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data, as wide as the header, with the line that it starts on."""
        lines = itertools.islice(_lines(self.content), self.header_line, None)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        width, first = len(self.header), self.header[0]
        line = start = self.header_line + 1
        try:
            for row in reader:
                if len(row) == width and row[0] and row[0] != first:
                    yield line, row
                elif self._is_data(row):
                    if "".join(row[width:]).strip():
                        raise Invalid(
                            f"Line {line} has {len(row)} values but the header has {width}; "
                            f"put quotes around any value that holds {self.delimiter!r}."
                        )
                    yield line, row[:width] + [""] * (width - len(row))
                line = start + reader.line_num
        except csv.Error:
            raise Invalid(
                f"Line {line} has a quotation mark that is not closed at the end of its value; "
                "close it, and write any inside the value as two."
            ) from None

    def _is_data(self, row: list[str]) -> bool:
        """Not blank, not a comment, and not the header again, as it is in files joined end to end."""
        filled = [value.strip() for value in row if value.strip()]
        if not filled or (len(filled) == 1 and filled[0].startswith("#")):
            return False
        return filled != [name for name in self.header if name]


def open_sheet(data: bytes, headings: set[str]) -> Sheet:
    """`headings` are folded names that tell the header from any titles above it."""
    if len(data) > MAX_CSV_BYTES:
        raise TooLarge("The CSV is larger than the limit of 100 MB; split it, or remove unused columns.")
    csv.field_size_limit(MAX_CSV_BYTES)  # a model's reasoning can outgrow the default
    content = decode_text(data).encode()
    top = [line[:_LONGEST_HEADER] for line in itertools.islice(_lines(content), _TITLE_LINES)]
    candidates = [
        Sheet(content, delimiter, header, number)
        for number, line in enumerate(top, 1)
        for delimiter in _DELIMITERS
        if delimiter in line and sum(map(bool, header := _split(line, delimiter))) > 1
    ]
    if not candidates:
        raise Invalid(
            "The file holds no table. It needs a header and a row for each round, "
            "with values divided by commas, semicolons or tabs."
        )
    sheet = _find_header(candidates, headings)
    if len(sheet.header) > MAX_COLUMNS:
        raise Invalid(f"The file has more columns than the limit of {MAX_COLUMNS:,}; remove unused ones.")
    return sheet


def _find_header(candidates: list[Sheet], headings: set[str]) -> Sheet:
    def known(sheet: Sheet) -> int:
        return len(headings.intersection(map(fold, sheet.header[:MAX_COLUMNS])))

    if known(best := max(candidates, key=known)) > 1:
        return best
    # No familiar names: take the first full line of the shape that most lines have.
    shapes = Counter((sheet.delimiter, len(sheet.header)) for sheet in candidates)
    usual = max(shapes, key=lambda shape: shapes[shape] * shape[1])
    alike = [sheet for sheet in candidates if (sheet.delimiter, len(sheet.header)) == usual]
    return next((sheet for sheet in alike if all(sheet.header[1:])), alike[0])


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _split(line: str, delimiter: str) -> list[str]:
    names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    names = [unguard(re.sub("[\u200b\ufeff]", "", name).strip()) for name in names]
    while names and not names[-1]:
        names.pop()
    return names
