"""Per-match metrics of each side of a cell: those of the moves, and those that need a model's turns."""

import numpy as np

from pd_arena.analysis.metrics import Columns, both_seats
from pd_arena.analysis.planes import Floats, ratio
from pd_arena.analysis.talk import turn_metrics
from pd_arena.experiments.results.cells import Cell, Matches, persona_rule
from pd_arena.game.moves import PLAYED_A, PLAYED_B, Seat
from pd_arena.game.rules import Game

WITHOUT_REASKED = "cooperation_without_reasked"


def side_metrics(cell: Cell, matches: Matches) -> list[Columns]:
    """Measure each of `cell.sides`. A side with both seats averages those that define a metric."""
    rules = persona_rule(cell.a), persona_rule(cell.b)
    a, b = both_seats(matches.grid, cell.game.payoffs, *rules, cell.game.payoffs_b)
    a, b = a | _of_turns(cell, matches, "a", a), b | _of_turns(cell, matches, "b", b)
    if len(cell.sides) == 2:
        return [a, b]
    return [{name: _average(a.get(name, values), values) for name, values in (a | b).items()}]


def talk_metrics(game: Game, matches: Matches, seat: Seat) -> Columns:
    turns = [(row, each.round, each.turn) for row, each in matches.turns_played([seat])]
    return turn_metrics(matches.seen_from(seat), turns, game.tools) if turns else {}


def _average(a: Floats, b: Floats) -> Floats:
    return np.where(np.isnan(a), b, np.where(np.isnan(b), a, (a + b) / 2))


def _of_turns(cell: Cell, matches: Matches, seat: Seat, of_moves: Columns) -> Columns:
    rounds = matches.grid.lengths.astype(np.float64)
    cooperated = np.rint(of_moves["cooperation"] * rounds)
    bit = PLAYED_A if seat == "a" else PLAYED_B
    for row, each in matches.turns_played([seat]):
        if each.turn.reasked:
            rounds[row] -= 1
            cooperated[row] -= not matches.grid.codes[row, each.round - 1] & bit
    return {WITHOUT_REASKED: ratio(cooperated, rounds)} | talk_metrics(cell.game, matches, seat)
