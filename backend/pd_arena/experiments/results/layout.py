"""Who meets whom under which conditions. The cells alone say so, before any match is read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pd_arena.agents.entrant import Entrant
from pd_arena.experiments.results.cells import Cell, FactorKey, Factors, factor_key, studied_in
from pd_arena.experiments.results.document import Outline, ResultsPlayer
from pd_arena.game.moves import SEATS

GROUPS_A_PART = 800


@dataclass(slots=True)
class ConditionCells:
    """One set of factors. A cell whose seats are roles belongs to two."""

    key: FactorKey
    factors: Factors
    cells: dict[int, Cell] = field(default_factory=dict)
    agents: dict[str, Entrant] = field(default_factory=dict)
    pairings: set[tuple[str, str]] = field(default_factory=set)  # each is a group of the results


@dataclass(frozen=True, slots=True)
class Part:
    """Whole conditions, whose results can be made without the other conditions' cells."""

    keys: set[FactorKey]
    cells: list[Cell]
    groups_in_all: int  # in the experiment
    in_seat_a: set[str]  # likewise


@dataclass(frozen=True, slots=True)
class ResultsLayout:
    """An experiment's cells, sorted into conditions, and its players."""

    cells: Sequence[Cell]
    conditions: list[ConditionCells]  # in the order of the results
    players: list[ResultsPlayer]

    @property
    def groups(self) -> int:
        return sum(len(condition.pairings) for condition in self.conditions)

    @property
    def outline(self) -> Outline:
        conditions = [condition.factors for condition in self.conditions]
        return Outline(players=self.players, conditions=conditions, cells=len(self.cells))

    def parts(self, conditions: Iterable[ConditionCells], most_groups: float = GROUPS_A_PART) -> list[Part]:
        groups, in_seat_a = self.groups, {cell.a.slug for cell in self.cells}
        return [
            Part(
                {condition.key for condition in run},
                list({number: cell for each in run for number, cell in each.cells.items()}.values()),
                groups,
                in_seat_a,
            )
            for run in _runs(conditions, most_groups)
        ]


def layout_of(cells: Sequence[Cell]) -> ResultsLayout:
    found: dict[FactorKey, ConditionCells] = {}
    shared: dict[tuple[int, int, bool], list[ConditionCells]] = {}  # most cells share their factors and game
    for cell in cells:
        if not (by_seat := shared.get(alike := (id(cell.factors), id(cell.game), cell.seats_apart))):
            keyed = [(factor_key(factors), factors) for factors in map(cell.factors_in, SEATS)]
            by_seat = shared[alike] = [
                found.setdefault(key, ConditionCells(key, each)) for key, each in keyed
            ]
        for condition, agent, opponent in zip(by_seat, (cell.a, cell.b), (cell.b, cell.a), strict=True):
            condition.cells[cell.id], condition.agents[agent.slug] = cell, agent
            condition.pairings.add((agent.slug, opponent.slug))
    conditions = [found[key] for key in sorted(found)]
    agents = {slug: agent for condition in conditions for slug, agent in condition.agents.items()}
    studied = set(studied_in(cells))
    return ResultsLayout(
        cells, conditions, [_player(agents[slug], slug in studied) for slug in sorted(agents)]
    )


def _player(agent: Entrant, studied: bool) -> ResultsPlayer:
    return ResultsPlayer(
        slug=agent.slug,
        name=agent.name,
        played_by="simulated" if agent.simulated else agent.played_by,
        persona_type=agent.persona_type,
        alpha=agent.alpha,
        opponent_only=not studied,
    )


def _runs(conditions: Iterable[ConditionCells], most_groups: float) -> Iterator[list[ConditionCells]]:
    run: list[ConditionCells] = []
    groups = 0
    for condition in conditions:
        if run and groups + len(condition.pairings) > most_groups:
            yield run
            run, groups = [], 0
        run.append(condition)
        groups += len(condition.pairings)
    if run:
        yield run
