"""What a class's matches add up to: each student's standing, and cooperation by round."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pydantic import Field

from pd_arena.analysis.intervals import figure
from pd_arena.analysis.nearest import likenesses_in
from pd_arena.analysis.sfem import candidates_named, evidence
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Record, Seat, other_seat
from pd_arena.game.rules import Game
from pd_arena.schema import Public


@dataclass(frozen=True, slots=True)
class StudentSide:
    """One student's part in one match."""

    student: int
    stage: int
    seat: Seat
    record: Record
    first_round: int  # in its stage
    partner: int | None  # None for a machine
    agent: str | None  # that machine's name
    replaces: bool  # it follows a match that was cut short

    def score(self, game: Game) -> float:
        return game.payoffs_of(self.seat).score(
            self.record.moves(self.seat), self.record.moves(other_seat(self.seat))
        )


class StudentStanding(Public):
    score: float = Field(description="Over all stages.")
    rounds: int
    cooperation: float | None
    rank: int = Field(description="By score, among the students who have played a round. Ties share it.")
    among: int
    nearest: list[str] = Field(
        description="The known strategies most like their play: several if it fits them equally. "
        "Empty while a stage is played."
    )


class RoundShare(Public):
    """The share of C in one round."""

    round: int
    cooperation: float
    n: int = Field(description="Moves.")


def standings(
    sides: Sequence[StudentSide], game: Game, *, with_strategies: bool
) -> dict[int, StudentStanding]:
    """The standing of each student who has played a round."""
    played = [side for side in sides if len(side.record)]
    by_student: defaultdict[int, list[int]] = defaultdict(list)
    for row, side in enumerate(played):
        by_student[side.student].append(row)
    scores = {each: figure(sum(played[row].score(game) for row in rows)) for each, rows in by_student.items()}
    nearest = _nearest(played, by_student) if with_strategies and played else {}
    rising, found = sorted(scores.values()), {}
    for student, rows in by_student.items():
        chosen = "".join(played[row].record.chosen(played[row].seat) for row in rows)
        found[student] = StudentStanding(
            score=scores[student],
            rounds=len(chosen),
            cooperation=share_of_c([chosen]),
            rank=1 + len(rising) - bisect_right(rising, scores[student]),
            among=len(rising),
            nearest=nearest.get(student, []),
        )
    return found


def _nearest(played: Sequence[StudentSide], by_student: Mapping[int, list[int]]) -> dict[int, list[str]]:
    grid = Grid.of([side.record.seen_from(side.seat) for side in played])
    counts = {name: evidence(grid, {name: machine}) for name, machine in candidates_named().items()}
    nearest = {}
    for student, rows in by_student.items():
        alike = likenesses_in({name: each[rows].sum(axis=0) for name, each in counts.items()})
        fits = [(each.log_likelihood, each.agreement) for each in alike]
        nearest[student] = [each.policy for each, fit in zip(alike, fits, strict=True) if fit == fits[0]]
    return nearest


def share_of_c(moves: Iterable[str]) -> float | None:
    joined = "".join(moves)
    return figure(joined.count("C") / len(joined)) if joined else None


def by_round(sides: Iterable[StudentSide]) -> list[RoundShare]:
    """How many of these students chose to cooperate, in each round of their stage."""
    rows = (" " * (side.first_round - 1) + side.record.chosen(side.seat) for side in sides)
    rounds = ("".join(moves).replace(" ", "") for moves in zip_longest(*rows, fillvalue=""))
    return [
        RoundShare(round=number, cooperation=share_of_c([moves]) or 0, n=len(moves))
        for number, moves in enumerate(rounds, 1)
        if moves
    ]
