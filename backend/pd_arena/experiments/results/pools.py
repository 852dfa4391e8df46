"""Cells sorted into what one agent did against one opponent under one set of factors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add
from typing import Any

from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.catalogue import MetricInfo
from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.tally import pooled
from pd_arena.experiments.results.cells import Cell, FactorKey, Factors, factor_key, reach_of
from pd_arena.experiments.results.summary import CellSummary, SideSummary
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
    found: defaultdict[tuple[FactorKey, str, str], list[tuple[Cell, int]]] = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: (cell.a.slug, cell.id)):
        for index, side in enumerate(cell.sides):
            key = factor_key(cell.factors_in(side.seats[0]))
            found[key, side.agent.slug, side.opponent.slug].append((cell, index))
    pools, empty = [], CellSummary()
    for (key, _, _), members in sorted(found.items(), key=lambda item: item[0]):
        summed = [summaries.get(cell.id, empty) for cell, _ in members]
        sides = [each.sides[index] for each, (_, index) in zip(summed, members, strict=True) if each.sides]
        agent, opponent, seats = members[0][0].sides[members[0][1]]
        total = reduce(add, sides) if sides else SideSummary()
        own = [cell for cell, _ in members]
        pools.append(
            Pool(agent, opponent, key, own, summed, total, any(cell.varies for cell in own), seats[0])
        )
    return pools


def seats_of_people(pools: Sequence[Pool]) -> list[float] | None:
    """How many of a class sat in one match of each pool. Weighed by opponent, one odd seat would equal all the rest."""
    if not pools[0].agent.traits.waits_for_person:
        return None
    return [1 + (len(pool.cells[0].sides) == 1) for pool in pools]


def stat_of(pools: Sequence[Pool], metric: MetricInfo) -> Stat:
    """Average a metric over pools. No pool weighs more for having more matches, so sizes do not tilt a ranking."""
    tallies = [pool.side.tally(metric.name) for pool in pools]
    spans = [
        metric.range
        if metric.range and not metric.is_count
        else reach_of(metric.name, pool.cells, tally.large_value, [pool.seat])
        for pool, tally in zip(pools, tallies, strict=True)
    ]
    if len(pools) == 1:
        return tallies[0].stat(spans[0], metric.yes_or_no, pools[0].varies)
    return pooled(
        tallies,
        spans,
        yes_or_no=metric.yes_or_no,
        by_group=metric.group == "outcomes",
        played=[pool.side.tally("cooperation") for pool in pools],  # every match defines it
        per_match=seats_of_people(pools),
        varies=[pool.varies for pool in pools],
    )


def by_subject(pools: Sequence[Pool]) -> list[list[Pool]]:
    """The pools of each agent under each set of factors."""
    return [list(group) for _, group in groupby(pools, lambda pool: (pool.key, pool.agent.slug))]
