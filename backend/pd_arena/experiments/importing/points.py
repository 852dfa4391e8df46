"""The payoff matrix that a file's columns of points imply, where they follow from the moves."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, Rows
from pd_arena.experiments.importing.mapping import OF_POINTS
from pd_arena.experiments.importing.ordering import Ordering
from pd_arena.experiments.importing.settings import BY_OUTCOME, Setting, payoffs_shown
from pd_arena.experiments.importing.table import Table
from pd_arena.game.moves import SEATS, Seat, other_seat
from pd_arena.game.rules import Payoffs, format_points

ASSUMED = "these payoffs are assumed"  # marks the warning that the results repeat
_DILEMMA = np.argsort(Payoffs().by_outcome)
_TOTAL_WORDS = ("total", "cum", "sum", "final", "running")
Points = dict[Seat, Column[float | None]]
Fit = Callable[[Rows, Sequence[Seat]], Payoffs | None]  # the one matrix of these seats in these matches


@dataclass(frozen=True, slots=True)
class Implied:
    """The payoffs that a file's points imply. A matrix's `model_fields_set` holds the entries that it shows."""

    columns: list[str]  # those that were read; if none fit, all that were tried
    matrices: dict[Hashable, Payoffs]  # by condition; empty if none fit
    matrices_b: dict[Hashable, Payoffs] = field(default_factory=dict)  # where seat B's points fit another

    def single(self) -> Payoffs | None:
        """The matrix, if there is one for the whole file and both seats, and every entry is shown."""
        first, *others = set(self.matrices.values()) or {Payoffs()}
        return (
            first
            if not others and not self.matrices_b and len(first.model_fields_set) == len(BY_OUTCOME)
            else None
        )


def points_warnings(implied: Implied, settings: Iterable[Setting]) -> list[str]:
    """Which matrix was read from the points, unless it is the usual one, and which payoffs are assumed."""
    usual, columns, warnings = Payoffs(), " and ".join(map(quoted, implied.columns[:4])), []
    matrices, of_b = set(implied.matrices.values()), set(implied.matrices_b.values())
    if of_b:
        read = (
            " and each combination of factors"
            if len(matrices) > 1 or len(of_b) > 1
            else f": {_listed(next(iter(matrices)))} in seat A, and {_listed(next(iter(of_b)))} in seat B"
        )
        warnings.append(
            f"The points in {columns} fit no single matrix, so they were read as one for each seat{read}."
        )
    elif matrices - {usual}:
        read = (
            "a matrix for each combination of factors" if len(matrices) > 1 else _listed(next(iter(matrices)))
        )
        warnings.append(f"The points in {columns} were read as {read}.")
    assumed = {
        name
        for setting in settings
        for name, stated in zip(Payoffs.model_fields, setting.matrix, strict=True)
        if stated is None and name not in implied.matrices.get(setting.levels, usual).model_fields_set
    }
    assumed_b = {name for each in of_b for name in Payoffs.model_fields if name not in each.model_fields_set}
    if assumed or assumed_b:
        listed = filter(None, [_listed(usual, assumed), _listed(usual, assumed_b, "_b")])
        why = "do not settle every payoff" if matrices else "fit no single matrix"
        warnings.append(
            f"{f'The points in {columns} {why}' if columns else 'No points were found in the file'}, "
            f"so {ASSUMED}: {', '.join(listed)}. "
            "If the game had others, import again and give them."
        )
    return warnings


def _listed(payoffs: Payoffs, names: Container[str] = BY_OUTCOME, suffix: str = "") -> str:
    return ", ".join(f"{name}{suffix} {format_points(points)}" for name, points in payoffs if name in names)


def implied_payoffs(
    table: Table, ordering: Ordering, played: dict[Seat, Column[bool]], conditions: Sequence[Hashable]
) -> Implied:
    """Fit one matrix to the file's points, or else one for each condition, or else one for each seat.

    `conditions` has each match's.
    """
    matches: dict[Hashable, list[int]] = defaultdict(list)
    for index, condition in enumerate(conditions):
        matches[condition].append(index)
    for by_seat in (False, True):
        for columns, fit in _readings(table, ordering, played):
            fits = {}
            if whole := _matrices(fit, np.arange(len(conditions)), by_seat):
                fits = dict.fromkeys(matches, whole)
            elif len(matches) > 1:
                fits = {
                    key: pair
                    for key, some in matches.items()
                    if (pair := _matrices(fit, np.array(some), by_seat))
                }
            if len(fits) == len(matches):
                of_b = {key: b for key, (_, b) in fits.items() if b}
                return Implied(columns, {key: a for key, (a, _) in fits.items()}, of_b)
    tried = [table[name].name for name in table.columns if name.startswith(OF_POINTS)]
    return Implied([name for name in table.headings if name in tried], {})


def _matrices(fit: Fit, matches: Rows, by_seat: bool) -> tuple[Payoffs, Payoffs | None] | None:
    """Seat A's matrix, with seat B's if no one matrix fits both."""
    if shared := fit(matches, SEATS):
        return shared, None
    if by_seat and (a := fit(matches, ["a"])) and (b := fit(matches, ["b"])):
        return a, b
    return None


def _readings(
    table: Table, ordering: Ordering, played: dict[Seat, Column[bool]]
) -> Iterator[tuple[list[str], Fit]]:
    """Each pair of columns as a round's points, then as running totals, then as the match's total."""
    found: list[tuple[list[str], Points, bool]] = []
    for stem in dict.fromkeys(name[:-2] for name in table.columns if name.startswith(OF_POINTS)):
        names = {seat: name for seat in SEATS if (name := f"{stem}_{seat}") in table}
        # A column that only looks like points may hold anything.
        with suppress(*([] if stem == "payoff" else [Invalid])):
            points = {seat: table[name].read(values.points) for seat, name in names.items()}
            if any(value is not None for column in points.values() for value in column.values):
                headings = list(dict.fromkeys(column.name for column in points.values()))
                found.append((headings, points, not table.totals.isdisjoint(names.values())))
    for headings, points, total in found:
        if not total and not any(word in headings[0].lower() for word in _TOTAL_WORDS):
            yield headings, partial(_fit_rounds, ordering, played, points)
    for headings, points, total in found:
        if not total:
            gains = {seat: _gains(column, ordering) for seat, column in points.items()}
            yield headings, partial(_fit_rounds, ordering, played, gains)
    for headings, points, _ in found:
        yield headings, partial(_fit_totals, _equations(ordering, played, points))


def _numbers(column: Column[float | None]) -> NDArray[np.float64]:
    return np.array(column.values, np.float64).take(column.ids)


def _gains(column: Column[float | None], ordering: Ordering) -> Column[float | None]:
    totals = _numbers(column)[ordering.rows]
    steps = np.diff(totals, prepend=0)
    steps[ordering.starts] = totals[ordering.starts]
    gains = np.empty_like(steps)
    gains[ordering.rows] = steps.round(9).clip(-1e9, 1e9)
    return Column.of(column.name, gains, column.lines).read(
        lambda text: None if text == "nan" else float(text)
    )


def _fit_rounds(
    ordering: Ordering, played: dict[Seat, Column[bool]], points: Points, matches: Rows, seats: Sequence[Seat]
) -> Payoffs | None:
    lengths = ordering.lengths[matches]
    shifts = np.repeat(ordering.starts[matches] - (lengths.cumsum() - lengths), lengths)
    rows = ordering.rows[shifts + np.arange(len(shifts))]
    a, b = (played[seat].take(rows) for seat in SEATS)
    shown = payoffs_shown(a, b, {seat: column.take(rows) for seat, column in points.items() if seat in seats})
    entries = list(shown.model_dump(exclude_unset=True).values()) if shown else []
    # Points that are the same whatever the moves, as when oTree's are never set, do not follow from them.
    return None if len(entries) > 1 == len(set(entries)) else shown


def _equations(
    ordering: Ordering, played: dict[Seat, Column[bool]], points: Points
) -> dict[Seat, NDArray[np.float64]]:
    """By seat and match: how often each outcome came, and the points on the match's last row."""
    last, size = ordering.rows[ordering.starts + ordering.lengths - 1], len(ordering.labels)
    seats = {}
    for seat, column in points.items():
        outcomes = (2 * played[seat].array() + played[other_seat(seat)].array())[ordering.rows]
        counts = np.bincount(np.repeat(4 * np.arange(size), ordering.lengths) + outcomes, minlength=4 * size)
        seats[seat] = np.column_stack([counts.reshape(size, 4), _numbers(column)[last]])
    return seats


def _fit_totals(
    equations: dict[Seat, NDArray[np.float64]], matches: Rows, seats: Sequence[Seat]
) -> Payoffs | None:
    rows = np.reshape([each[matches] for seat, each in equations.items() if seat in seats], (-1, 5))
    rows = np.unique(rows[~np.isnan(rows[:, 4])], axis=0)
    if not len(rows):
        return Payoffs()
    seen, totals = rows[:, :4].any(axis=0), rows[:, 4]
    counts = rows[:, :4][:, seen]
    solution, _, rank, _ = np.linalg.lstsq(counts, totals)
    if np.allclose(counts @ (usual := np.compress(seen, Payoffs().by_outcome)), totals):
        solution = usual
    # With no total to spare any numbers would fit, so they count only if they make a dilemma.
    elif rank < seen.sum() or (len(rows) == rank and not np.array_equal(solution.argsort(), _DILEMMA)):
        return None
    solution = solution.round(6) + 0.0
    if not np.allclose(counts @ solution, totals) or len(solution) > 1 == len(set(solution)):
        return None
    return Payoffs(
        **dict(zip(np.compress(seen, BY_OUTCOME).tolist(), solution.clip(-1e9, 1e9).tolist(), strict=True))
    )
