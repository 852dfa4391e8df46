"""How far an agent's results move across the conditions of an experiment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.intervals import Stat, figure
from pd_arena.experiments.results.cells import FactorKey, Factors, Level
from pd_arena.experiments.results.document import ConditionStat, FactorEffect, LevelStat, Robustness, Standing
from pd_arena.experiments.results.pools import Pool, PoolSample, PoolStats, by_subject, samples_of, stat_over

_METRICS = [BY_NAME["cooperation"], BY_NAME["payoff"]]


class Outcomes(NamedTuple):
    """An agent's completed matches under one condition, by metric."""

    agent: str
    simulated: bool
    key: FactorKey
    factors: Factors
    stats: dict[str, Stat]
    samples: dict[str, list[PoolSample]]


def outcomes_of(subjects: Sequence[Sequence[Pool]]) -> list[Outcomes]:
    played = [pools for pools in subjects if any(pool.matches for pool in pools)]
    return [
        Outcomes(
            pools[0].agent.slug,
            pools[0].agent.simulated,
            pools[0].key,
            pools[0].factors,
            stats,
            {metric.name: samples_of(pools, metric) for metric in _METRICS},
        )
        for pools, stats in zip(played, PoolStats(played, _METRICS).over(played), strict=True)
    ]


def robustness_of(pools: Sequence[Pool], standings: Sequence[Standing]) -> list[Robustness]:
    """`robustness_in_all` of the agents that have these standings."""
    agents = {standing.agent for standing in standings}
    return robustness_in_all(outcomes_of(by_subject([pool for pool in pools if pool.agent.slug in agents])))


def robustness_in_all(outcomes: Sequence[Outcomes]) -> list[Robustness]:
    """Measure the spread of each agent that has completed matches under more than one condition."""
    conditions: defaultdict[str, list[Outcomes]] = defaultdict(list)
    for each in outcomes:
        conditions[each.agent].append(each)
    return [
        _robustness(conditions[agent], metric.name)
        for agent in sorted(conditions)
        if len(conditions[agent]) > 1
        for metric in _METRICS
    ]


def _robustness(conditions: Sequence[Outcomes], metric: str) -> Robustness:
    ordered = sorted(conditions, key=lambda each: each.stats[metric].mean or 0)
    ends = [
        ConditionStat(**vars(each.stats[metric]), factors=each.factors) for each in (ordered[0], ordered[-1])
    ]
    levels: defaultdict[str, defaultdict[Level, list[Outcomes]]] = defaultdict(lambda: defaultdict(list))
    for each in conditions:
        for factor, level in each.key:
            levels[factor][level].append(each)
    effects = []
    for factor, by_level in levels.items():
        at_levels = [
            LevelStat(**vars(_over(met, metric)), level=met[0].factors[factor])
            for _, met in sorted(by_level.items(), key=lambda item: item[0])
        ]
        effects.append(FactorEffect(factor=factor, spread=_spread(at_levels), levels=at_levels))
    return Robustness(
        agent=conditions[0].agent,
        simulated=any(each.simulated for each in conditions),
        metric=metric,
        conditions=len(conditions),
        lowest=ends[0],
        highest=ends[1],
        spread=_spread(ends),
        factors=sorted((each for each in effects if len(each.levels) > 1), key=lambda each: -each.spread),
    )


def _over(conditions: Sequence[Outcomes], metric: str) -> Stat:
    if len(conditions) == 1:
        return conditions[0].stats[metric]
    return stat_over([sample for each in conditions for sample in each.samples[metric]], BY_NAME[metric])


def _spread(stats: Sequence[ConditionStat | LevelStat]) -> float:
    means = [stat.mean for stat in stats if stat.mean is not None]
    return figure(max(means) - min(means))
