"""How far an agent's results move across the conditions of an experiment."""

from collections import defaultdict
from collections.abc import Sequence

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.intervals import figure
from pd_arena.experiments.results.cells import Level
from pd_arena.experiments.results.document import ConditionStat, FactorEffect, LevelStat, Robustness, Standing
from pd_arena.experiments.results.pools import Pool, stat_of

_METRICS = ("cooperation", "payoff")


def robustness_of(pools: Sequence[Pool], standings: Sequence[Standing]) -> list[Robustness]:
    """Measure the spread of each agent that has completed matches under more than one condition."""
    conditions: defaultdict[str, list[Standing]] = defaultdict(list)
    played: defaultdict[str, list[Pool]] = defaultdict(list)
    for standing in standings:
        conditions[standing.agent] += [standing] if standing.matches else []
    for pool in pools:
        played[pool.agent.slug] += [pool] if pool.matches else []
    return [
        _robustness(played[agent], conditions[agent], metric)
        for agent in sorted(conditions)
        if len(conditions[agent]) > 1
        for metric in _METRICS
    ]


def _robustness(pools: Sequence[Pool], standings: Sequence[Standing], metric: str) -> Robustness:
    stats = [ConditionStat(**dict(each.metrics[metric]), factors=each.factors) for each in standings]
    stats.sort(key=lambda stat: stat.mean or 0)
    levels: defaultdict[str, defaultdict[Level, list[Pool]]] = defaultdict(lambda: defaultdict(list))
    for pool in pools:
        for factor, level in pool.key:
            levels[factor][level].append(pool)
    effects = []
    for factor, by_level in levels.items():
        at_levels = [
            LevelStat(**dict(stat_of(met, BY_NAME[metric])), level=met[0].factors[factor])
            for _, met in sorted(by_level.items(), key=lambda item: item[0])
        ]
        effects.append(FactorEffect(factor=factor, spread=_spread(at_levels), levels=at_levels))
    return Robustness(
        agent=pools[0].agent.slug,
        simulated=any(pool.agent.simulated for pool in pools),
        metric=metric,
        conditions=len(stats),
        lowest=stats[0],
        highest=stats[-1],
        spread=_spread(stats),
        factors=sorted((each for each in effects if len(each.levels) > 1), key=lambda each: -each.spread),
    )


def _spread(stats: Sequence[ConditionStat | LevelStat]) -> float:
    means = [stat.mean for stat in stats if stat.mean is not None]
    return figure(max(means) - min(means))
