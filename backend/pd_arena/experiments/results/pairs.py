"""Every pair of an experiment's agents, or of a factor's levels, compared on one metric."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

from pydantic import Field

from pd_arena.analysis.catalogue import metric_named
from pd_arena.analysis.pairs import PairDifference, all_pairs
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import Cell, Played, studied_in
from pd_arena.experiments.results.comparison import (
    Comparer,
    ComparisonQuestion,
    Gathered,
    NothingShared,
    gather_for,
    levels_of,
    written,
)
from pd_arena.schema import Public, Strict, Text

MOST_SIDES = 20


class PairsQuestion(Strict):
    metric: Text = "cooperation"
    factor: Text | None = Field(None, description="Left out, the agents who sat in seat A are compared.")
    agent: Text | None = Field(
        None, description="With `factor`: whose play; by default all who sat in seat A."
    )


class Pairs(Public):
    """The differences between all pairs of agents, or of a factor's levels."""

    metric: str
    factor: str | None
    pairs: list[PairDifference] = Field(description="Each is the `overall` of its own comparison.")
    warnings: list[str]


class PairsComparer:
    """A `Comparer` for each pair, all fed by one reading of the matches."""

    def __init__(self, question: PairsQuestion, cells: Sequence[Cell]) -> None:
        metric_named(question.metric)
        self._question, self._sides = question, _sides(question.factor, cells)
        self._comparers: dict[tuple[str, str], Comparer] = {}
        for a, b in combinations(self._sides, 2):
            with suppress(NothingShared):
                self._comparers[a, b] = Comparer(ComparisonQuestion(a=a, b=b, **dict(question)), cells)
        needed = {cell.id for comparer in self._comparers.values() for cell in comparer.cells}
        self.cells = [cell for cell in cells if cell.id in needed]

    def gather(self, played: Played) -> list[Gathered]:
        return gather_for(list(self._comparers.values()), played)

    def compare(self, gathered: Sequence[list[Gathered]]) -> Pairs:
        found = {
            pair: comparer.compare([each[index] for each in gathered])
            for index, (pair, comparer) in enumerate(self._comparers.items())
        }
        named = [(side, side) for side in self._sides]
        pairs = all_pairs(named, lambda a, b: found[a, b].overall if (a, b) in found else None)
        possible = len(named) * (len(named) - 1) // 2
        warnings = [
            f"{possible - len(pairs):,} of {possible:,} pairs are left out, because they have no completed matches "
            "against one opponent under the same conditions."
        ] * (len(pairs) < possible)
        if any(each.warnings for each in found.values()):
            warnings.append("Some pairs have warnings, which their own comparisons give.")
        return Pairs(
            metric=self._question.metric, factor=self._question.factor, pairs=pairs, warnings=warnings
        )


def _sides(factor: str | None, cells: Sequence[Cell]) -> list[str]:
    if factor is None:
        sides, what = studied_in(cells), "agents"
    else:
        sides, what = list(map(written, levels_of(factor, cells).values())), "levels"
    if not 2 <= len(sides) <= MOST_SIDES:
        raise Invalid(f"All pairs are compared among 2 to {MOST_SIDES} {what}, and here are {len(sides):,}.")
    return sides
