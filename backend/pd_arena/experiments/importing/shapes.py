"""A table of any shape, turned into one with a row for each round."""

import json

from pd_arena.errors import Invalid
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.match_rows import split_matches
from pd_arena.experiments.importing.player_rows import join_players
from pd_arena.experiments.importing.sheet import TextSheet
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.rounds_table import EMPTY_PAIRINGS, unguard


def open_table(sheet: TextSheet, mapping: ColumnMapping) -> Table:
    """The file's rounds, and as `unplayed` its matches that have none."""
    table = Table(sheet, mapping)
    if mapping.by_player:
        table = join_players(table)
    if mapping.by_match:
        return split_matches(table, MoveSymbols(mapping))
    if listed := table.read(EMPTY_PAIRINGS, _checked):
        from pd_arena.experiments.importing.readers import sheet_of_records  # pandas is slow to load

        blank = dict.fromkeys(sheet.header)
        records = [
            (int(listed.lines[(listed.ids == index).argmax()]), blank | pairing)
            for index, text in enumerate(listed.values)
            for pairing in json.loads(text)
        ]
        table.unplayed = Table(sheet_of_records(records), mapping) if records else None
    return table


def _checked(text: str) -> str:
    text = unguard(text).strip() or "[]"
    try:
        if all(isinstance(each, dict) for each in json.loads(text)):
            return text
    except (ValueError, TypeError, RecursionError):
        pass
    raise Invalid("this is not the JSON list that an export writes; clear it or rename the column.")
