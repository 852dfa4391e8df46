"""Stored matches on their way to analysis.

They travel as a few long strings, so that the process that serves requests does no work for each match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, TypeVarTuple

import numpy as np
from numpy.typing import NDArray

from pd_arena.experiments.results.cells import Cell, Matches, Played, SeatTurn
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Seat
from pd_arena.game.players import Turn

T = TypeVar("T")
Args = TypeVarTuple("Args")

PackedTurns = tuple[Seat, str, str, str]  # the seat, a `Turn` as JSON, and the matches and rounds that had it


@dataclass(frozen=True, slots=True)
class MatchPage:
    """Some stored matches of one cell. Each string is a list, joined by commas."""

    cell: Cell
    ids: str
    replicates: str
    seeds: str  # NO_SEED for none
    lengths: str
    moves: str  # in hexadecimal
    unfinished: dict[int, str]  # the status of each match that is not completed
    subjects: dict[int, str]
    turns: list[PackedTurns]
    subjects_b: dict[int, str] | None = None

    def open(self) -> Matches:
        ids = _numbers(self.ids)
        packed = [bytes.fromhex(moves) for moves in self.moves.split(",")]
        return Matches(
            Grid.unpack(packed, _numbers(self.lengths).tolist()),
            ids,
            _numbers(self.replicates),
            seeds=_numbers(self.seeds),
            statuses=[self.unfinished.get(each, "completed") for each in ids.tolist()]
            if self.unfinished
            else None,
            subjects=[self.subjects.get(each) for each in ids.tolist()] if self.subjects else None,
            subjects_b=[self.subjects_b.get(each) for each in ids.tolist()] if self.subjects_b else None,
            turns=open_turns(self.turns),
        )


def open_turns(packed: Sequence[PackedTurns]) -> list[SeatTurn]:
    """Unpack turns into one for each seat and round."""
    return [
        SeatTurn(match, number, seat, turn)
        for seat, facts, matches, rounds in packed
        for turn in [Turn.model_validate_json(facts)]
        for match, number in zip(_numbers(matches).tolist(), _numbers(rounds).tolist(), strict=True)
    ]


def apply(function: Callable[[Played, *Args], T], pages: Sequence[MatchPage], *args: *Args) -> T:
    """Unpack the pages, and call `function` on their matches."""
    return function(((page.cell, page.open()) for page in pages), *args)


def _numbers(joined: str) -> NDArray[np.int64]:
    return np.fromstring(joined, np.int64, sep=",")
