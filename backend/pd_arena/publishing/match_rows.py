"""Matches and their turns, read back from matches.csv and rounds.csv."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, Json, StringConstraints

from pd_arena.experiments.exporting.matches import StoredMatch, Turns
from pd_arena.experiments.exporting.tables import kind_of
from pd_arena.experiments.rounds_table import TURN_FIELDS, unguard
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.players import PriorMatches, Turn
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.publishing.files import read_rows, reading
from pd_arena.publishing.manifest import MATCHES, ROUNDS, Count, Id, Storable
from pd_arena.publishing.verdict import Broken, shown
from pd_arena.schema import Public, Reason, Status, storable

Row = list[str]
Moves = Annotated[str, StringConstraints(pattern="^[CD]*$", max_length=MAX_ROUNDS)]


class _MatchRow(Public):
    """The columns of matches.csv that follow from no others."""

    match: Id
    cell: Id
    replicate: Count
    status: Status
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    moves_a: Moves = ""
    moves_b: Moves = ""
    chosen_a: Moves = ""
    chosen_b: Moves = ""
    error: str | None = None
    error_code: str = ""
    label: Storable | None = None
    subject: Storable | None = None
    subject_b: Storable | None = None
    prior_matches: Json[PriorMatches] | None = None


class MatchTable:
    """A table with rows for each match, read in the order in which it was saved."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        rows = read_rows(folder, name)
        self.header = [unguard(each) for each in next(rows)]
        groups = itertools.groupby(rows, itemgetter(*self.places(["match"])))
        self._groups = ((key, list(group)) for key, group in groups)
        self._next: tuple[str, list[Row]] | None = None
        self._strays: list[str] = []  # the matches of rows that were passed over

    def places(self, columns: Iterable[str]) -> list[int]:
        columns = list(columns)
        if missing := [name for name in columns if name not in self.header]:
            raise Broken(self.name, f"It lacks the column {shown(missing[0])}.")
        return [self.header.index(name) for name in columns]

    def take(self, match_id: int, order: Mapping[str, int]) -> list[Row]:
        """A match's rows. `order` has the place of every match, by its id as text."""
        wanted = order[str(match_id)]
        while found := self._next or next(self._groups, None):
            key, rows = self._next = found
            place = order.get(key, -1)
            if place > wanted:
                break
            self._next = None
            if place == wanted:
                return rows
            self._strays.append(key)
        return []

    def finish(self) -> list[str]:
        """The matches of all rows that were never taken."""
        return [*self._strays, *(self._next or ())[:1], *(key for key, _ in self._groups)]


def read_matches(folder: Path) -> Iterator[StoredMatch]:
    rows = read_rows(folder, MATCHES)
    places = [(name, place) for place, name in enumerate(next(rows)) if name in _MatchRow.model_fields]
    for number, row in enumerate(rows, 2):
        with reading(MATCHES, number):
            given = _MatchRow.model_validate({name: unguard(row[at]) for name, at in places if row[at]})
            moves = given.moves_a, given.moves_b, given.chosen_a, given.chosen_b
            if len(set(map(len, moves))) > 1:
                raise ValueError(f"the moves of match {given.match} are not all of one length")
        yield StoredMatch(
            given.match,
            given.cell,
            given.replicate,
            given.seed,
            given.status,
            Record(*moves),
            None if given.error is None else Reason(code=given.error_code, message=given.error),
            given.label,
            given.subject,
            given.subject_b,
            given.prior_matches,
        )


def turns_in(table: MatchTable, rows: Sequence[Row], seats: Iterable[Seat] = SEATS) -> Turns:
    """The turns in one match's rows of rounds.csv."""
    turns = {}
    for seat in seats:
        texts = itemgetter(*table.places(f"{name}_{seat}" for name in TURN_FIELDS))
        for number, row in enumerate(rows, 1):
            if any(given := texts(row)):
                with reading(ROUNDS):
                    fields = {
                        field: _value(name, text)
                        for (name, field), text in zip(TURN_FIELDS.items(), given, strict=True)
                        if text
                    }
                    turns[number, seat] = Turn.model_validate(fields)
    return turns


def _value(column: str, text: str) -> Any:
    return json.loads(text) if kind_of(column) == "json" else storable(unguard(text))
