"""Rows in any order, sorted into matches whose rounds run from 1 with no gap and no repeat."""

import re
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.design import MAX_MATCHES
from pd_arena.experiments.importing.columns import Column, Rows
from pd_arena.game.rules import MAX_ROUNDS

T = TypeVar("T")

_WIDER_KEY = "If these are different matches, add the column that tells them apart to 'match'"


@dataclass(frozen=True, slots=True)
class Ordering:
    labels: list[str]
    rows: Rows  # match by match, round by round
    starts: Rows  # where each match begins in `rows`
    lengths: Rows
    from_zero: bool

    def each(self, column: Column[T]) -> list[T]:
        """Each match's value, in a column that must not change within a match."""
        firsts = self.rows[self.starts]
        changed = column.ids[self.rows] != np.repeat(column.ids[firsts], self.lengths)
        if changed.any():
            place = int(changed.argmax())
            match = int(self.starts.searchsorted(place, "right")) - 1
            rows = np.array([self.rows[place], firsts[match]])
            here, there = ("a blank" if value is None else quoted(str(value)) for value in column.at(rows))
            raise column.error(
                rows[0],
                f"{here} differs from {there} on line {column.lines[rows[1]]}, in the same match "
                f"{quoted(self.labels[match])}. {_WIDER_KEY}; otherwise make the two agree.",
            )
        return column.at(firsts)


def order_rows(keys: Column[tuple[str, ...]], rounds: Column[int]) -> Ordering:
    if len(keys.values) > MAX_MATCHES:
        raise Invalid(f"The file has more matches than the limit of {MAX_MATCHES:,}; split it.")
    # By label and not by first appearance, so that the order of the rows changes nothing.
    labels = [" / ".join(key) for key in keys.values]
    ranked = sorted(range(len(labels)), key=lambda index: (_natural(labels[index]), keys.values[index]))
    matches, numbers = np.argsort(ranked)[keys.ids], rounds.array()
    rows = np.argsort(matches * (MAX_ROUNDS + 1) + numbers, kind="stable")
    lengths = np.bincount(matches)
    starts = lengths.cumsum() - lengths
    numbers = numbers[rows]
    first = 0 if 2 * np.count_nonzero(numbers[starts] == 0) > len(starts) else 1
    ordering = Ordering([labels[index] for index in ranked], rows, starts, lengths, first == 0)

    expected = np.arange(len(rows)) - np.repeat(starts, lengths) + first
    if (wrong := numbers != expected).any():
        place = int(wrong.argmax())
        found, due, line = numbers[place], expected[place], rounds.lines[rows[place]]
        match = f"match {quoted(ordering.labels[matches[rows[place]]])}"
        if found > due:
            raise Invalid(
                f"Line {line} is round {found} of {match}, but round {due} is missing. "
                "Add the missing round, or remove the match's rounds after the gap."
            )
        if due == first:
            raise Invalid(
                f"Line {line} is round 0 of {match}, but the other matches start at 1; renumber it."
            )
        raise Invalid(
            f"Line {line} repeats round {found} of {match}, which is already on line "
            f"{rounds.lines[rows[place - 1]]}. {_WIDER_KEY}; otherwise remove one of the two."
        )
    if lengths.max() > MAX_ROUNDS:
        raise Invalid(f"A match is longer than the limit of {MAX_ROUNDS:,} rounds; shorten it.")
    return ordering


def _natural(label: str) -> str:
    """Sorts game 2 before game 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), label.casefold())
