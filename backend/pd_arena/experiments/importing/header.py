"""Which line of a CSV or a workbook is the header, when titles and notes may stand above it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pd_arena.errors import Invalid
from pd_arena.experiments.importing.layouts import WORKING_LAYOUT
from pd_arena.experiments.importing.mapping import fold
from pd_arena.experiments.importing.sheet import MAX_COLUMNS
from pd_arena.experiments.rounds_table import unguard

TITLE_LINES = 100


class Header(NamedTuple):
    """A file's column names, and where they were found."""

    names: list[str]
    line: int
    source: str  # a CSV's delimiter, or the name of a workbook's sheet


def header_names(cells: Iterable[str]) -> list[str]:
    """A row's cells as headings, without invisible characters or blanks at the end."""
    names = [unguard(re.sub("[\u200b\ufeff]", "", cell).strip()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def find_header(lines: Iterable[Header], headings: set[str]) -> Header:
    """The line with the most familiar names, or else the first full line of the shape that most have."""

    def known(header: Header) -> int:
        return len(headings.intersection(map(fold, header.names[:MAX_COLUMNS])))

    if not (candidates := [each for each in lines if sum(map(bool, each.names)) > 1]):
        raise Invalid(f"The file holds no table. {WORKING_LAYOUT}")
    if known(best := max(candidates, key=known)) > 1:
        return best
    shapes = Counter((each.source, len(each.names)) for each in candidates)
    usual = max(shapes, key=lambda shape: shapes[shape] * shape[1])
    alike = [each for each in candidates if (each.source, len(each.names)) == usual]
    return next((each for each in alike if all(each.names[1:])), alike[0])
