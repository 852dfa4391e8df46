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
    """Which rows make up each match."""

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
                f"{quoted(self.labels[match])}.",
                f"{_WIDER_KEY}; otherwise make the two agree, or choose another column.",
            )
        return column.at(firsts)


def order_rows(keys: Column[tuple[str, ...]], rounds: Column[int]) -> Ordering:
    """Sort a file's rows into matches, and each match by round."""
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
            gap = f"Line {line} is round {found} of {match}, but round {due} is missing."
            # A file may lack a round here and there. Where most do not follow, a column is wrong.
            follows = np.append(False, np.diff(numbers) == 1)
            follows[starts] = numbers[starts] == first
            faulty = np.count_nonzero(~np.logical_and.reduceat(follows, starts))
            if follows.mean() >= 0.5 and faulty <= max(2, len(starts) / 2):
                raise Invalid(f"{gap} Add the missing round, or remove the match's rounds after the gap.")
            if lengths.mean() < 1.5 or (np.bincount(numbers).argmax() == first and faulty < len(starts)):
                cause = (
                    f"{gap} Most matches have such gaps, so {quoted(keys.name)} does not seem to name them."
                )
                raise Invalid(cause, field="match", advice="Check the columns that 'match' names.")
            cause = f"{gap} Most matches have such gaps, so {quoted(rounds.name)} does not seem to count their rounds."
            raise Invalid(cause, field="round", advice="Check the column that 'round' names.")
        if due == first:
            raise Invalid(
                f"Line {line} is round 0 of {match}, but the other matches start at 1; renumber it."
            )
        # Rounds that are the same throughout each of several matches are some other column.
        stuck = (
            len(starts) > 1 and (numbers == np.repeat(numbers[starts], lengths)).all() and lengths.min() > 1
        )
        raise Invalid(
            f"Line {line} repeats round {found} of {match}, which is already on line "
            f"{rounds.lines[rows[place - 1]]}.",
            field="round" if stuck else "match",
            advice="Check the column that 'round' names."
            if stuck
            else f"{_WIDER_KEY}; otherwise remove one of the two.",
        )
    if lengths.max() > MAX_ROUNDS:
        raise Invalid(f"A match is longer than the limit of {MAX_ROUNDS:,} rounds; shorten it.")
    return ordering


def _natural(label: str) -> str:
    """Sorts game 2 before game 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), label.casefold())
