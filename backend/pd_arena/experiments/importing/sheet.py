"""A file's table, whatever its format: a header, and the text beneath it by column."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pd_arena.errors import TooLarge

MAX_CSV_BYTES = 100 * 2**20  # for every format
MAX_COLUMNS = 2_000
MAX_ROWS = 10_000_000


@dataclass(frozen=True, slots=True)
class TextSheet:
    """A file's cells as text. Each column holds its distinct texts once."""

    header: list[str]
    texts: list[list[str]]  # each column's distinct values
    ids: list[NDArray[np.integer]]  # and which of them each row has
    lines: NDArray[np.integer]  # where each row starts in the file
    warnings: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data, with the line that it starts on."""
        for row, line in enumerate(self.lines):
            yield int(line), [texts[ids[row]] for texts, ids in zip(self.texts, self.ids, strict=True)]


def open_sheet(data: bytes, headings: set[str]) -> TextSheet:
    """Read CSV, JSON Lines, Parquet or a workbook. `headings` are folded names that mark the header."""
    from pd_arena.experiments.importing.readers import read_sheet  # pandas is slow to load

    if len(data) > MAX_CSV_BYTES:
        raise TooLarge("The file is larger than the limit of 100 MB; split it, or remove unused columns.")
    return read_sheet(data, headings)
