"""From cells' summaries to the results. Nothing but ids depends on the order or the ids of the cells."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from pd_arena.analysis.catalogue import BY_NAME, METRICS
from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.planes import Floats
from pd_arena.analysis.timeline import EDGES, cooperation_by_bin
from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results.cells import Cell, persona_rule, require_agent, studied_in
from pd_arena.experiments.results.document import (
    Adherence,
    Curve,
    CurvePoint,
    Deviation,
    Dot,
    Group,
    Results,
    ResultsPlayer,
    Standing,
    Timeline,
)
from pd_arena.experiments.results.pools import Pool, Summaries, by_subject, pools_of, seats_of_people, stat_of
from pd_arena.experiments.results.quality import distinct_of, quality_of, warnings_of
from pd_arena.experiments.results.robustness import robustness_of
from pd_arena.experiments.results.shortfalls import precision_reached, shortfall_warnings
from pd_arena.experiments.results.summary import MAX_LAPSES

_DOTS_IN_ALL, _FEWEST_DOTS = 6000, 10


def assemble(cells: Sequence[Cell], summaries: Summaries, precision: Precision | None = None) -> Results:
    """Build the whole results document."""
    pools = pools_of(cells, summaries)
    subjects = by_subject(pools)
    standings = [_standing(subject) for subject in subjects]
    dots = max(_FEWEST_DOTS, _DOTS_IN_ALL // max(len(pools), 1))
    quality = quality_of(pools, of_one_agent=False)
    reached = precision_reached(precision, pools) if precision else None
    short = shortfall_warnings(precision, reached) if precision and reached else []
    return Results(
        players=_players(pools),
        groups=[_group(pool, dots) for pool in pools],
        standings=_ranked(subjects, standings),
        curves=_curves(subjects),
        timelines=_timelines(pools),
        adherence=[
            _adherence(subject, standing)
            for subject, standing in zip(subjects, standings, strict=True)
            if persona_rule(subject[0].agent)
        ],
        robustness=robustness_of(pools, standings),
        quality=quality,
        warnings=warnings_of(pools, quality) + short,
        precision=reached,
    )


def curves_of(cells: Sequence[Cell], summaries: Summaries) -> list[Curve]:
    return _curves(by_subject(pools_of(cells, summaries)))


def timelines_against(opponent: str, cells: Sequence[Cell], summaries: Summaries) -> list[Timeline]:
    """List each agent's timeline against one opponent. Those in the results are over all opponents."""
    require_agent(opponent, cells)
    return _timelines([pool for pool in pools_of(cells, summaries) if pool.opponent.slug == opponent])


def _players(pools: Sequence[Pool]) -> list[ResultsPlayer]:
    studied = studied_in(cell for pool in pools for cell in pool.cells)
    return [
        ResultsPlayer(
            slug=slug,
            name=agent.name,
            played_by="simulated" if agent.simulated else agent.played_by,
            persona_type=agent.persona_type,
            alpha=agent.alpha,
            opponent_only=slug not in studied,
        )
        for slug, agent in sorted({pool.agent.slug: pool.agent for pool in pools}.items())
    ]


def _metrics(pools: Sequence[Pool]) -> dict[str, Stat]:
    measured = {name for pool in pools for name in pool.side.tallies}
    return {
        metric.name: stat_of(pools, metric)
        for metric in METRICS
        if not metric.optional or metric.name in measured
    }


def _group(pool: Pool, dots: int) -> Group:
    distinct, exact = distinct_of(pool)
    return Group(
        **pool.subject,
        opponent=pool.opponent.slug,
        cells=[cell.id for cell in pool.cells],
        matches=pool.matches,
        distinct_trajectories=distinct,
        distinct_is_exact=exact,
        metrics=_metrics([pool]),
        dots=[
            Dot(match=match, replicate=replicate, cooperation=cooperation, payoff=payoff)
            for replicate, cooperation, payoff, match in pool.side.dots[:dots]
        ],
        quality=quality_of([pool]),
    )


def _standing(pools: Sequence[Pool]) -> Standing:
    return Standing(
        **pools[0].subject,
        rank=None,
        opponents=sum(pool.matches > 0 for pool in pools),
        matches=sum(pool.matches for pool in pools),
        metrics=_metrics(pools),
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


def _curves(subjects: Sequence[Sequence[Pool]]) -> list[Curve]:
    return [curve for subject in subjects if (curve := _curve(subject))]


def _curve(pools: Sequence[Pool]) -> Curve | None:
    by_alpha: defaultdict[float, list[Pool]] = defaultdict(list)
    for pool in pools:
        if pool.opponent.alpha is not None:
            by_alpha[pool.opponent.alpha].append(pool)
    points = [
        CurvePoint(
            **stat_of(met, BY_NAME["cooperation"]).model_dump(),
            alpha=alpha,
            opponents=[pool.opponent.slug for pool in met],
        )
        for alpha, met in sorted(by_alpha.items())
    ]
    return Curve(**pools[0].subject, points=points) if points else None


def _timelines(pools: Sequence[Pool]) -> list[Timeline]:
    return [_timeline(subject) for subject in by_subject([pool for pool in pools if pool.side.rounds.counts])]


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
