"""From cells' summaries to the results. Nothing but ids depends on the order or the ids of the cells."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pd_arena.analysis.catalogue import BY_NAME, METRICS
from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.planes import Floats
from pd_arena.analysis.timeline import EDGES, cooperation_by_bin
from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results.cells import Cell, persona_rule, require_agent
from pd_arena.experiments.results.document import (
    Adherence,
    Curve,
    CurvePoint,
    Deviation,
    Dot,
    Group,
    Results,
    Standing,
    Timeline,
)
from pd_arena.experiments.results.layout import layout_of
from pd_arena.experiments.results.pools import (
    Pool,
    PoolStats,
    Summaries,
    by_subject,
    pools_of,
    seats_of_people,
)
from pd_arena.experiments.results.quality import distinct_of, quality_of
from pd_arena.experiments.results.selection import EVERYTHING, Selection
from pd_arena.experiments.results.summary import MAX_LAPSES
from pd_arena.experiments.results.totals import subtotals_of, totals_of

_DOTS_IN_ALL, _FEWEST_DOTS = 6000, 10
_OPTIONAL = {metric.name for metric in METRICS if metric.optional}


class ConditionRows(NamedTuple):
    """The lists of `Results` whose rows each belong to one condition, in its order."""

    groups: list[Group]
    standings: list[Standing]
    curves: list[Curve]
    timelines: list[Timeline]
    adherence: list[Adherence]


def assemble(cells: Sequence[Cell], summaries: Summaries, precision: Precision | None = None) -> Results:
    """Build the whole results document in one go."""
    layout, pools = layout_of(cells), pools_of(cells, summaries)
    subtotals = [subtotals_of(part, pools, precision) for part in layout.parts(layout.conditions, math.inf)]
    totals = totals_of(layout.players, subtotals, precision)
    return totals.model_copy(update=rows_of(pools, layout.groups)._asdict())


def rows_of(
    pools: Sequence[Pool], groups_in_all: int, selection: Selection = EVERYTHING, *, timelines: bool = True
) -> ConditionRows:
    """The selected rows of whole conditions. A rank counts the agents that are not selected too."""
    subjects = by_subject([pool for pool in pools if selection.has_levels(pool.key)])
    measured = set[str]().union(*(pool.side.tallies for pool in pools))
    stats = PoolStats(subjects, [each for each in METRICS if each.name in measured or not each.optional])
    standings = [_standing(*each) for each in zip(subjects, stats.over(subjects), strict=True)]
    chosen = [each for each in zip(subjects, standings, strict=True) if selection.has_agent(each[1].agent)]
    own = [pool for subject, _ in chosen for pool in subject]
    dots = max(_FEWEST_DOTS, _DOTS_IN_ALL // max(groups_in_all, 1))
    groups = [_group(pool, stats, dots) for pool in own if selection.has_opponent(pool.opponent.slug)]
    ranked = [each for each in _ranked(subjects, standings) if selection.has_agent(each.agent)]
    adherence = [_adherence(subject, each) for subject, each in chosen if persona_rule(subject[0].agent)]
    of_cooperation = own if selection.has_metric("cooperation") else []
    return ConditionRows(
        [selection.with_metrics(each) for each in groups],
        [selection.with_metrics(each) for each in ranked],
        _curves(by_subject(of_cooperation), stats, selection),
        timelines_in(of_cooperation) if timelines else [],
        [selection.with_metrics(each) for each in adherence],
    )


def curves_of(cells: Sequence[Cell], summaries: Summaries) -> list[Curve]:
    subjects = by_subject(pools_of(cells, summaries))
    return _curves(subjects, PoolStats(subjects, [BY_NAME["cooperation"]]), EVERYTHING)


def timelines_against(opponent: str, cells: Sequence[Cell], summaries: Summaries) -> list[Timeline]:
    """List each agent's timeline against one opponent. Those in the results are over all opponents."""
    require_agent(opponent, cells)
    return timelines_in(pools_of(cells, summaries), opponent)


def _measured(pools: Sequence[Pool], stats: dict[str, Stat]) -> dict[str, Stat]:
    for name in _OPTIONAL.intersection(stats):
        if not any(name in pool.side.tallies for pool in pools):
            del stats[name]
    return stats


def _group(pool: Pool, stats: PoolStats, dots: int) -> Group:
    distinct, exact = distinct_of(pool)
    return Group(
        **pool.subject,
        opponent=pool.opponent.slug,
        cells=[cell.id for cell in pool.cells],
        matches=pool.matches,
        distinct_trajectories=distinct,
        distinct_is_exact=exact,
        metrics=_measured([pool], stats.of_pool(pool)),
        dots=[
            Dot(match=match, replicate=replicate, cooperation=cooperation, payoff=payoff)
            for replicate, cooperation, payoff, match in pool.side.dots[:dots]
        ],
        quality=quality_of([pool]),
    )


def _standing(pools: Sequence[Pool], stats: dict[str, Stat]) -> Standing:
    matches = [pool.matches for pool in pools]
    return Standing(
        **pools[0].subject,
        rank=None,
        opponents=sum(map(bool, matches)),
        matches=sum(matches),
        metrics=_measured(pools, stats),
        quality=quality_of(pools),
    )


def _ranked(subjects: Sequence[Sequence[Pool]], standings: Sequence[Standing]) -> list[Standing]:
    ranked = []
    for _, league in groupby(zip(subjects, standings, strict=True), lambda pair: pair[0][0].key):
        members = list(league)
        scored = [(standing.metrics["payoff"].mean, standing) for _, standing in members]
        comparable = _comparable([pools for pools, _ in members])
        scored.sort(key=lambda pair: np.inf if pair[0] is None else -pair[0])
        ranks: dict[float, int] = {}
        for place, (payoff, standing) in enumerate(scored, 1):
            standing.rank = None if payoff is None or not comparable else ranks.setdefault(payoff, place)
            ranked.append(standing)
    return ranked


def _comparable(league: Sequence[Sequence[Pool]]) -> bool:
    """Where seats are roles, a round robin gives each agent of one seat other opponents, and so no ranking."""
    met = {frozenset(pool.opponent.slug for pool in pools) for pools in league}
    return len(met) == 1 or not league[0][0].cells[0].has_roles


def _curves(subjects: Sequence[Sequence[Pool]], stats: PoolStats, selection: Selection) -> list[Curve]:
    return [curve for subject in subjects if (curve := _curve(subject, stats, selection))]


def _curve(pools: Sequence[Pool], stats: PoolStats, selection: Selection) -> Curve | None:
    by_alpha: defaultdict[float, list[Pool]] = defaultdict(list)
    for pool in pools:
        if pool.opponent.alpha is not None:
            by_alpha[pool.opponent.alpha].append(pool)
    points = [
        CurvePoint(
            **vars((stats.over([met])[0] if len(met) > 1 else stats.of_pool(met[0]))["cooperation"]),
            alpha=alpha,
            opponents=[pool.opponent.slug for pool in met],
        )
        for alpha, met in sorted(by_alpha.items())
        if any(selection.has_opponent(pool.opponent.slug) for pool in met)
    ]
    return Curve(**pools[0].subject, points=points) if points else None


def timelines_in(pools: Sequence[Pool], opponent: str | None = None) -> list[Timeline]:
    met = [pool for pool in pools if pool.side.rounds.counts and opponent in (None, pool.opponent.slug)]
    return [_timeline(subject) for subject in by_subject(met)]


def _timeline(pools: Sequence[Pool]) -> Timeline:
    # Seeds follow seat B, so the cells in which the agent sat there use the same random draws.
    families: defaultdict[str, list[Pool]] = defaultdict(list)
    for pool in pools:
        in_seat_b = any(cell.b.slug == pool.agent.slug for cell in pool.cells)
        families[pool.agent.slug if in_seat_b else pool.opponent.slug].append(pool)
    mean, low, high, n = cooperation_by_bin(
        [[pool.side.rounds for pool in family] for family in families.values()],
        [[pool.varies for pool in family] for family in families.values()],
        seats_of_people([pool for family in families.values() for pool in family]),
    )
    longest = max(pool.side.rounds.longest for pool in pools)

    def listed(values: Floats) -> list[float | None]:
        return [None if value != value else value for value in values.round(6).tolist()]

    return Timeline(
        **pools[0].subject,
        first_round=(EDGES[: len(n)] + 1).tolist(),
        last_round=np.minimum(EDGES[1 : len(n) + 1], longest).tolist(),
        mean=mean.round(6).tolist(),
        ci_low=listed(low),
        ci_high=listed(high),
        n=n.astype(np.int64).tolist(),
    )


def _adherence(pools: Sequence[Pool], standing: Standing) -> Adherence:
    lapses = [(lapse, pool.opponent.slug) for pool in pools for lapse in pool.side.lapses]
    lapses.sort(key=lambda pair: (pair[0].replicate, pair[1]))
    of_rule = [metric.name for metric in METRICS if metric.group == "rule"]
    return Adherence(
        **pools[0].subject,
        persona_type=pools[0].agent.persona_type,
        metrics={name: stat for name, stat in standing.metrics.items() if name in of_rule and stat.n},
        deviations=sum(pool.side.deviations for pool in pools),
        examples=[
            Deviation(
                match=lapse.match, seat=lapse.seat, opponent=opponent, total=lapse.total, rounds=lapse.rounds
            )
            for lapse, opponent in lapses[:MAX_LAPSES]
        ],
    )
