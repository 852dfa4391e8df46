"""The games that an experiment played, for its report."""

from collections.abc import Iterable
from typing import NamedTuple

from pd_arena.experiments.results.cells import Cell, Factors
from pd_arena.game.kinds import kind_of
from pd_arena.game.moves import SEATS
from pd_arena.game.rules import format_points


class PlayedGame(NamedTuple):
    kind: str | None
    payoffs_a: str
    payoffs_b: str
    factors: Factors  # the levels that all its cells share


def games_of(cells: Iterable[Cell]) -> list[PlayedGame]:
    """One entry for each pair of matrices."""
    games: dict[tuple[str, str], PlayedGame] = {}
    for cell in cells:
        a, b = (
            ", ".join(format_points(points) for _, points in cell.game.payoffs_of(seat)) for seat in SEATS
        )
        game = games.get((a, b)) or PlayedGame(kind_of(cell.game), a, b, cell.factors)
        shared = {name: level for name, level in game.factors.items() if cell.factors.get(name) == level}
        games[a, b] = game._replace(factors=shared)
    return list(games.values())
