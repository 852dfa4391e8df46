"""Comparing the rows of a saved table with the rows that it should have."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from pd_arena.experiments.exporting.formats import Schema
from pd_arena.experiments.rounds_table import TURN_FIELDS
from pd_arena.game.moves import SEATS
from pd_arena.publishing.comparing import is_close, mismatch, same_start
from pd_arena.publishing.verdict import Broken, Cause, Notes, Place, shown
from pd_arena.schema import counted

_MOVES = {f"{name}_{seat}" for name in ("moves", "chosen") for seat in SEATS}
_READ = {f"{name}_{seat}" for name in ("reasoning", "message", "blocked") for seat in SEATS}
_PLAY = {
    *(
        "match",
        "cell",
        "round",
        "rounds",
        "replicate",
        "seed",
        "status",
        "agent_a",
        "agent_b",
        "prior_matches",
    ),
    *(f"{name}_{seat}" for name in ("move", "moves", "chosen", *TURN_FIELDS) for seat in SEATS),
}


class TableCheck:
    """Compares rows of one file. `figures` is the cause of a difference in a value that is only worked out."""

    def __init__(
        self, name: str, header: Sequence[str], schema: Schema, notes: Notes, figures: Cause
    ) -> None:
        self._schema, self._notes, self._figures = schema, notes, figures
        for column in [each for each in header if each not in schema.kinds][:10]:
            notes.differs(Place(name), f"It has the column {shown(column)}, which it should not.", figures)
        for column in (each for each in schema.kinds if each not in header):
            notes.differs(Place(name), f"It lacks the column {shown(column)}.", figures)
        self._columns = [each for each in schema.kinds if each in header]
        if len(self._columns) < 2 or len(set(header)) < len(header):
            raise Broken(name, "Its header is not that of this table.")
        self._saved = itemgetter(*map(header.index, self._columns))
        self._expected = itemgetter(*map(list(schema.kinds).index, self._columns))
        self._aligned = list(header) == list(schema.kinds)

    def rows(
        self,
        place: Place,
        saved: Sequence[list[str]],
        expected: Sequence[tuple[str, ...]],
        *,
        numbered: str = "",
        of_replies: Cause = "changed",
    ) -> None:
        """Compare some rows. With `numbered`, a difference names its row as a "round" or a "row"."""
        if self._aligned and saved == list(map(list, expected)):
            return
        if len(saved) != len(expected):
            message = f"It has {counted(len(saved), 'row')}, and should have {len(expected):,}."
            self._notes.differs(place, message, self._figures if place.match is None else "changed")
        for number, (given, right) in enumerate(zip(saved, expected, strict=False), 1):
            at = place._replace(round=number) if numbered == "round" else place
            values = zip(self._columns, self._saved(given), self._expected(right), strict=True)
            self._row(at, f" in row {number:,}" * (numbered == "row"), values, of_replies)

    def _row(self, place: Place, row: str, values: Iterable[tuple[str, str, str]], of_replies: Cause) -> None:
        for column, saved, expected in values:
            if saved == expected or (self._schema.kinds[column] == "float" and _are_close(saved, expected)):
                continue
            at = place._replace(seat=column[-1]) if column.endswith(("_a", "_b")) else place
            if column in _MOVES:
                same = same_start(saved, expected)
                at, saved, expected = (
                    at._replace(round=same + 1),
                    saved[same : same + 1],
                    expected[same : same + 1],
                )
            cause = of_replies if column in _READ else "changed" if column in _PLAY else self._figures
            self._notes.differs(at, mismatch(column + row, saved, expected), cause)


def _are_close(saved: str, expected: str) -> bool:
    try:
        return is_close(float(saved), float(expected))
    except ValueError:
        return False
