"""What an import would do, for a person who is choosing the mapping."""

import itertools
from collections import Counter

from pydantic import Field

from pd_arena.errors import ArenaError
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.games import games_in, matrix_text
from pd_arena.experiments.importing.mapping import ColumnMapping, guess_mapping, likely_headings
from pd_arena.experiments.importing.match_rows import with_shape
from pd_arena.experiments.importing.shapes import open_table
from pd_arena.experiments.importing.sheet import open_sheet
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.game.moves import Move
from pd_arena.schema import Public

_SHOWN_ROWS = 10
_SHOWN_NAMES = 20


class MoveSymbol(Public):
    symbol: str
    count: int
    move: Move | None = Field(description="Null until `cooperate` or `defect` says what it means.")


class ImportPreview(Public):
    columns: list[str] = Field([], description="The header.")
    rows: list[list[str]] = Field([], description="The first rows, with long values shortened.")
    mapping: ColumnMapping = Field(description="The mapping given, with gaps guessed. Import with this one.")
    symbols: list[MoveSymbol] = Field([], description="The commonest values in the two columns of moves.")
    agents: list[str] = Field([], description="The first players' names.")
    matches: int | None = Field(None, description="Null while there is a problem.")
    rounds: int | None = None
    warnings: list[str] = Field([], description="What an import would warn of.")
    problem: str | None = Field(None, description="Why an import with this mapping would be refused.")
    field: str | None = Field(None, description="The field of the mapping that looks wrong, where one does.")
    cause: str | None = Field(
        None, description="With `field`: the problem, less any advice in the API's terms."
    )


def preview_games(data: bytes, mapping: ColumnMapping) -> ImportPreview:
    """Read as much of a file as possible. What stops the reading is the `problem`, never an exception."""
    preview = ImportPreview(mapping=mapping)
    try:
        sheet = open_sheet(data, likely_headings(mapping))
        preview.columns = sheet.header
        for _, row in itertools.islice(sheet.rows(), _SHOWN_ROWS):
            preview.rows.append([value[:200] for value in row])
        preview.mapping = with_shape(sheet, guess_mapping(sheet.header, mapping))
        table = open_table(sheet, preview.mapping)
        preview.symbols = _symbols(table, MoveSymbols(preview.mapping))
        games = games_in(table, preview.mapping)
    except ArenaError as error:
        preview.problem, preview.field, preview.cause = str(error), error.field, error.field and error.cause
        return preview
    if games.shown and not any(name in table for name in ("payoff_a", "reward", "reward_b")):
        preview.mapping = preview.mapping.model_copy(update={"payoffs": matrix_text(games.shown)})
    names = dict.fromkeys(entrant.name for cell in games.cells for entrant in (cell.a, cell.b))
    preview.agents = list(names)[:_SHOWN_NAMES]
    preview.matches = sum(len(cell.matches) for cell in games.cells)
    preview.rounds = sum(len(match.record) for cell in games.cells for match in cell.matches)
    preview.warnings = games.warnings
    return preview


def _symbols(table: Table, symbols: MoveSymbols) -> list[MoveSymbol]:
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for column in (table["move_a"], table["move_b"]):
        # A column chosen by mistake may hold millions of different values.
        for text, count in itertools.islice(zip(column.values, column.counts(), strict=True), 1000):
            counts[spellings.setdefault(values.symbol(text), text.strip()[:200])] += count
    return [
        MoveSymbol(symbol=text, count=count, move=symbols.find(text))
        for text, count in counts.most_common(_SHOWN_NAMES)
    ]
