"""How many matches each cell of a design has left to play, at the least and at the most."""

from collections.abc import Sequence
from dataclasses import dataclass

from pd_arena.agents.entrant import Matchup
from pd_arena.experiments.design import Design
from pd_arena.experiments.estimate import Load
from pd_arena.experiments.precision import Precision, Sums, in_pairings, next_sizes
from pd_arena.experiments.results.cells import Cell


@dataclass(frozen=True, slots=True)
class CellSoFar:
    """What an experiment that is to be extended already has in one cell."""

    replicates: int = 0
    completed: int = 0
    rounds_played: int = 0  # in its unfinished matches
    sums: Sums | None = None  # given with a precision


def loads_of(
    design: Design, matchups: Sequence[Matchup], so_far: Sequence[CellSoFar]
) -> tuple[list[Load], list[Load]]:
    """The least and the most. Without a precision they are the same."""
    least = most = [max(each.replicates, design.replicates) for each in so_far]
    if design.precision:
        cells = [Cell(index, each.a, each.b, each.game, each.factors) for index, each in enumerate(matchups)]
        least, most = _bounds(design.precision, cells, dict(enumerate(least)), so_far, design.studied)

    def loads(sizes: Sequence[int]) -> list[Load]:
        return [
            Load(matchup, size - each.completed, each.rounds_played)
            for matchup, size, each in zip(matchups, sizes, so_far, strict=True)
        ]

    return loads(least), loads(most)


def _bounds(
    precision: Precision,
    cells: Sequence[Cell],
    sizes: dict[int, int],
    so_far: Sequence[CellSoFar],
    studied: set[str],
) -> tuple[list[int], list[int]]:
    """Each cell's final size. Where a pairing has completed all its matches, the rule already says what follows."""
    least, most = dict(sizes), dict(sizes)
    sums = {
        index: each.sums
        for index, each in enumerate(so_far)
        if each.sums and each.sums.matches == sizes[index]
    }
    for pairing in in_pairings(cells):
        may_grow = any(cell.varies for cell in pairing)
        if all(cell.id in sums for cell in pairing):
            least |= (grown := next_sizes(precision, pairing, sizes, sums, studied))
            may_grow = bool(grown)
        if may_grow:
            most |= {cell.id: max(sizes[cell.id], precision.max_replicates) for cell in pairing}
    return list(least.values()), list(most.values())
