"""Cells sorted into what one agent did against one opponent under one set of factors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add
from typing import Any, NamedTuple

from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.catalogue import MetricInfo
from pd_arena.analysis.intervals import Span, Stat
from pd_arena.analysis.tally import Tally, pooled
from pd_arena.analysis.tally_table import TallyTable
from pd_arena.experiments.results.cells import Cell, FactorKey, Factors, Side, factor_key, reach_of
from pd_arena.experiments.results.summary import NO_TALLY, CellSummary, SideSummary
from pd_arena.game.moves import Seat

Summaries = Mapping[int, CellSummary]  # by the cell's id; a cell without one has no match yet


@dataclass(frozen=True, slots=True)
class Pool:
    """One agent's play against one opponent. It holds two cells where a symmetric game has both seatings."""

    agent: Entrant
    opponent: Entrant
    key: FactorKey
    cells: list[Cell]
    summaries: list[CellSummary]
    side: SideSummary
    varies: bool = True  # false where none of its cells can
    seat: Seat = "a"  # the agent's, which matters only where seats are roles

    @property
    def factors(self) -> Factors:
        return self.cells[0].factors_in(self.seat)

    @property
    def matches(self) -> int:
        return sum(summary.statuses.get("completed", 0) for summary in self.summaries)

    @property
    def subject(self) -> dict[str, Any]:
        """The fields of a `Subject`."""
        return {"agent": self.agent.slug, "factors": self.factors, "simulated": self.agent.simulated}


def pools_of(cells: Iterable[Cell], summaries: Summaries) -> list[Pool]:
    """Sort cells into pools, in order of factors, agent and opponent."""
    found: defaultdict[tuple[FactorKey, str, str], list[tuple[Cell, int, Side, bool]]] = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: (cell.a.slug, cell.id)):
        varies = cell.varies
        for index, side in enumerate(cell.sides):
            key = factor_key(cell.factors_in(side.seats[0]))
            found[key, side.agent.slug, side.opponent.slug].append((cell, index, side, varies))
    pools, empty = [], CellSummary()
    for (key, _, _), members in sorted(found.items(), key=lambda item: item[0]):
        own, indices, seen, free = zip(*members, strict=True)
        summed = [summaries.get(cell.id, empty) for cell in own]
        sides = [each.sides[index] for each, index in zip(summed, indices, strict=True) if each.sides]
        agent, opponent, seats = seen[0]
        total = reduce(add, sides) if sides else SideSummary()
        pools.append(Pool(agent, opponent, key, list(own), summed, total, any(free), seats[0]))
    return pools


def seats_of_people(pools: Sequence[Pool]) -> list[float] | None:
    """How many of a class sat in one match of each pool. Weighed by opponent, one odd seat would equal all the rest."""
    if not pools[0].agent.traits.waits_for_person:
        return None
    return [1 + (len(pool.cells[0].sides) == 1) for pool in pools]


class PoolSample(NamedTuple):
    """All that a mean over pools needs of one of them, for one metric."""

    tally: Tally
    span: Span
    played: Tally  # it counts every match
    varies: bool
    per_match: float | None


def samples_of(pools: Sequence[Pool], metric: MetricInfo) -> list[PoolSample]:
    seats = seats_of_people(pools)
    return [
        PoolSample(
            pool.side.tally(metric.name),
            _span(pool, metric),
            pool.side.tally("cooperation"),
            pool.varies,
            seats[place] if seats else None,
        )
        for place, pool in enumerate(pools)
    ]


def stat_of(pools: Sequence[Pool], metric: MetricInfo) -> Stat:
    """One metric's mean over pools, with its interval."""
    return stat_over(samples_of(pools, metric), metric)


def stat_over(samples: Sequence[PoolSample], metric: MetricInfo) -> Stat:
    """Average a metric over pools. No pool weighs more for having more matches, so sizes do not tilt a ranking."""
    tallies, spans, played, varies, per_match = zip(*samples, strict=True)
    return pooled(
        tallies,
        list(spans),
        yes_or_no=metric.yes_or_no,
        by_group=metric.group == "outcomes",
        played=played,
        per_match=per_match if all(per_match) else None,
        varies=varies,
    )


class PoolStats:
    """`stat_of` for many pools at once. Every match must define the first metric."""

    def __init__(self, subjects: Sequence[Sequence[Pool]], metrics: Sequence[MetricInfo]) -> None:
        pools, names = [pool for subject in subjects for pool in subject], [metric.name for metric in metrics]
        fixed = [None if metric.is_count else metric.range for metric in metrics]
        table = TallyTable(
            metrics,
            [[pool.side.tallies.get(name, NO_TALLY) for name in names] for pool in pools],
            [
                [span or _span(pool, each) for span, each in zip(fixed, metrics, strict=True)]
                for pool in pools
            ],
            [pool.varies for pool in pools],
        )
        self._rows = {id(pool): row for row, pool in enumerate(pools)}
        self._names, self._table = names, table

    def of_pool(self, pool: Pool) -> dict[str, Stat]:
        return dict(zip(self._names, self._table.of_groups[self._rows[id(pool)]], strict=True))

    def over(self, sets: Sequence[Sequence[Pool]]) -> list[dict[str, Stat]]:
        rows = [[self._rows[id(pool)] for pool in pools] for pools in sets]
        stats = self._table.pooled(rows, [seats_of_people(pools) for pools in sets])
        return [dict(zip(self._names, each, strict=True)) for each in stats]


def _span(pool: Pool, metric: MetricInfo) -> Span:
    if metric.range and not metric.is_count:
        return metric.range
    return reach_of(metric.name, pool.cells, pool.side.tally(metric.name).large_value, [pool.seat])


def by_subject(pools: Sequence[Pool]) -> list[list[Pool]]:
    """The pools of each agent under each set of factors."""
    return [list(group) for _, group in groupby(pools, lambda pool: (pool.key, pool.agent.slug))]
