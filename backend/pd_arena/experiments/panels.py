"""What each panel of a figure shows: which agents, under which condition, and by what names."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pd_arena.agents.entrant import NAME_SUFFIXES
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import FactorKey, Factors, factor_key
from pd_arena.experiments.results.document import (
    Curve,
    CurvePoint,
    Group,
    Results,
    Standing,
    Subject,
    Timeline,
)
from pd_arena.schema import suggest

S = TypeVar("S", bound=Subject)

MOST_PANELS = 24
MOST_LINES = 6
MOST_AGENTS = 30  # on an axis


@dataclass(frozen=True, slots=True)
class Tile:
    """One pairing of a heat map, with the colours of its background and its number."""

    row: int
    column: int
    mean: float
    fill: str
    ink: str


@dataclass(frozen=True, slots=True)
class HeatMap:
    factors: Factors
    rows: list[str]
    columns: list[str]
    tiles: list[Tile]


def names_in(results: Results) -> dict[str, str]:
    """The name to show for each slug."""
    return {each.slug: each.name + NAME_SUFFIXES.get(each.played_by, "") for each in results.players}


def select(
    results: Results,
    subjects: Iterable[S],
    agents: Collection[str] | None = None,
    factors: Factors | None = None,
) -> list[S]:
    """Keep the subjects of these agents that have these levels. By default, mere opponents are left out."""
    names, levels = names_in(results), set(factor_key(factors or {}))
    if agents is None:
        agents = [each.slug for each in results.players if not each.opponent_only]
    wanted = {agents} if isinstance(agents, str) else set(agents)
    for slug in sorted(wanted - names.keys()):
        raise Invalid(f"'{slug[:100]}' does not play in this experiment.{suggest(slug, names)}")
    if levels and not any(levels.issubset(factor_key(each.factors)) for each in results.standings):
        raise Invalid(f"No condition of this experiment has {condition_text(factors or {})}.")
    return [each for each in subjects if each.agent in wanted and levels.issubset(factor_key(each.factors))]


def by_condition(subjects: Iterable[S]) -> list[list[S]]:
    """Group subjects that have the same factors."""
    found: defaultdict[FactorKey, list[S]] = defaultdict(list)
    for subject in subjects:
        found[factor_key(subject.factors)].append(subject)
    return list(found.values())


def on_metric(curve: Curve, metric: str, groups: Iterable[Group]) -> Curve:
    """The curve of any metric. Only that of cooperation pools the opponents that share an α."""
    if metric == "cooperation":
        return curve
    own = {g.opponent: g.metrics for g in groups if g.agent == curve.agent and g.factors == curve.factors}
    points = [
        CurvePoint(**dict(own[opponent][metric]), alpha=point.alpha, opponents=[opponent])
        for point in curve.points
        for opponent in point.opponents
        if metric in own[opponent]
    ]
    return curve.model_copy(update={"points": points})


def curve_panels(curves: Iterable[Curve]) -> list[list[Curve]]:
    return _panels(curve for curve in curves if sum(point.n > 0 for point in curve.points) > 1)


def timeline_panels(timelines: Iterable[Timeline]) -> list[list[Timeline]]:
    return _panels(each for each in timelines if len(each.mean) > 1)


def standing_panels(standings: Iterable[Standing], metric: str) -> list[list[Standing]]:
    """For each condition, the agents that have this metric, the highest first."""
    measured = by_condition(each for each in standings if metric in each.metrics and each.metrics[metric].n)
    return [sorted(panel, key=lambda each: -(each.metrics[metric].mean or 0)) for panel in measured]


def heat_maps(groups: Iterable[Group], names: Mapping[str, str]) -> list[HeatMap]:
    """Lay out each condition's payoffs, all on one scale of colour. Very large ones are left to the tables."""
    scored = [group for group in groups if group.matches]
    means = [group.metrics["payoff"].mean or 0 for group in scored]
    low, high = min(means, default=0), max(means, default=0)
    maps = []
    for panel in by_condition(scored):
        rows = sorted({group.agent for group in panel}, key=in_number_order)
        columns = sorted({group.opponent for group in panel}, key=in_number_order)
        if len(panel) > 1 and max(len(rows), len(columns)) <= MOST_AGENTS:
            tiles = [
                _tile(
                    rows.index(each.agent),
                    columns.index(each.opponent),
                    mean,
                    (mean - low) / (high - low or 1),
                )
                for each in panel
                for mean in [each.metrics["payoff"].mean or 0]
            ]
            maps.append(
                HeatMap(panel[0].factors, [names[s] for s in rows], [names[s] for s in columns], tiles)
            )
    return maps


def in_number_order(slug: str) -> tuple[str, int, str]:
    """A sort key that puts random-25 before random-100."""
    return slug.rstrip("0123456789"), len(slug), slug


def condition_text(factors: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {level_text(level)}" for name, level in factors.items())


def level_text(level: Any) -> str:
    text = level if isinstance(level, str) else json.dumps(level, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


def number_text(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def _tile(row: int, column: int, mean: float, level: float) -> Tile:
    # From near white to deep purple: blue and orange are kept for C and D.
    channels = (round(light + level * (dark - light)) for light, dark in ((246, 63), (244, 30), (250, 125)))
    return Tile(row, column, mean, f"#{bytes(channels).hex()}", "#fff" if level > 0.55 else "#111")


def _panels(subjects: Iterable[S]) -> list[list[S]]:
    """No more lines in one chart than there are colours."""
    panels = []
    for condition in by_condition(
        sorted(subjects, key=lambda each: (factor_key(each.factors), in_number_order(each.agent)))
    ):
        size = math.ceil(len(condition) / math.ceil(len(condition) / MOST_LINES))
        panels += [condition[start : start + size] for start in range(0, len(condition), size)]
    return panels
