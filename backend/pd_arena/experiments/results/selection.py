"""Narrowing results to some agents, opponents, levels and metrics. It leaves rows out, and changes no figure."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StringConstraints

from pd_arena.analysis.catalogue import metric_named
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import FactorKey, Level, factor_key, level_key
from pd_arena.experiments.results.comparison import written
from pd_arena.experiments.results.document import Adherence, FactorEffect, Group, Results, Standing
from pd_arena.experiments.results.layout import ConditionCells, ResultsLayout
from pd_arena.schema import IsText, suggest

Measured = TypeVar("Measured", Group, Standing, Adherence)
Levels = Mapping[str, Mapping[Level, Any]]

Values = Annotated[list[Annotated[str, StringConstraints(max_length=25_000), IsText]], Field(max_length=1000)]
LEVEL_HELP = "Such as `noise=0.05`, or `0.05` where only one factor has that level."
_MOST_NAMED = 20


class Narrowing(BaseModel):
    """The part of the results that a request asks for.

    Each may be repeated, and one that is left out keeps everything.
    """

    agent: Values = []
    opponent: Values = []
    level: Values = Field([], description=LEVEL_HELP)
    metric: Values = []


@dataclass(frozen=True, slots=True)
class Selection:
    """A `Narrowing` that has been checked against an experiment."""

    agents: Collection[str] = ()
    opponents: Collection[str] = ()
    levels: Mapping[str, Collection[Level]] = field(default_factory=dict)
    metrics: Collection[str] = ()
    conditions: Collection[FactorKey] | None = None  # for a report, which picks them one by one

    def has_agent(self, slug: str) -> bool:
        return not self.agents or slug in self.agents

    def has_opponent(self, slug: str) -> bool:
        return not self.opponents or slug in self.opponents

    def has_metric(self, name: str) -> bool:
        return not self.metrics or name in self.metrics

    def has_levels(self, key: FactorKey) -> bool:
        picked = self.conditions is None or key in self.conditions
        return picked and all(self._has_level(name, level) for name, level in key)

    def _has_level(self, factor: str, level: Level) -> bool:
        return factor not in self.levels or level in self.levels[factor]

    def _of_effect(self, effect: FactorEffect) -> FactorEffect:
        kept = [each for each in effect.levels if self._has_level(effect.factor, level_key(each.level))]
        return effect.model_copy(update={"levels": kept})

    def conditions_in(self, layout: ResultsLayout) -> list[ConditionCells]:
        return [condition for condition in layout.conditions if self.has_levels(condition.key)]

    def with_metrics(self, row: Measured) -> Measured:
        if not self.metrics:
            return row
        kept = {name: stat for name, stat in row.metrics.items() if name in self.metrics}
        return row.model_copy(update={"metrics": kept})

    def of_totals(self, totals: Results) -> Results:
        """Narrow the lists of `totals_of`. `conditions` has no part, since a report counts all shortfalls."""
        robustness = [
            row.model_copy(update={"factors": list(map(self._of_effect, row.factors))})
            for row in totals.robustness
            if self.has_agent(row.agent) and self.has_metric(row.metric)
        ]
        precision = totals.precision
        if precision:
            short = [
                row
                for row in precision.short
                if self.has_agent(row.agent)
                and self.has_opponent(row.opponent)
                and all(self._has_level(name, level) for name, level in factor_key(row.factors))
            ]
            precision = precision.model_copy(update={"short": short})
        return totals.model_copy(update={"robustness": robustness, "precision": precision})


WHOLE, EVERYTHING = Narrowing(), Selection()


def selection_of(narrowing: Narrowing, layout: ResultsLayout) -> Selection:
    """Check a narrowing against an experiment, and find what it keeps."""
    known = [player.slug for player in layout.players]
    for slug in (*narrowing.agent, *narrowing.opponent):
        if slug not in known:
            raise Invalid(
                f"'{slug[:100]}' does not play in this experiment; use one of {_listed(known)}."
                + suggest(slug, known)
            )
    levels = levels_in(layout)
    chosen: dict[str, set[Level]] = {}
    for text in narrowing.level:
        factor, level = _factor_and_level(text, levels)
        chosen.setdefault(factor, set()).add(level)
    metrics = {metric_named(name).name for name in narrowing.metric}
    return Selection(set(narrowing.agent), set(narrowing.opponent), chosen, metrics)


def levels_in(layout: ResultsLayout) -> Levels:
    levels: defaultdict[str, dict[Level, Any]] = defaultdict(dict)
    for condition in layout.conditions:
        for name, level in condition.key:
            levels[name][level] = condition.factors[name]
    return dict(levels)


def _factor_and_level(text: str, levels: Levels) -> tuple[str, Level]:
    if not levels:
        raise Invalid("This experiment has no factors, so leave 'level' out.")
    named = [(name, text[len(name) + 1 :]) for name in levels if text.startswith(f"{name}=")]
    for readings in (named, [(name, text) for name in levels]):
        found = [(name, level) for name, value in readings if (level := _level(value, levels[name]))]
        if len(found) == 1:
            return found[0]
        if found:
            choices = _listed([f"{name}={text}" for name, _ in found])
            raise Invalid(f"'{text[:100]}' is a level of several factors; use one of {choices}.")
    factors = [name for name, _ in named] or list(levels)
    each = max(1, _MOST_NAMED // len(factors))
    choices = "; ".join(
        _listed([f"{name}={written(levels[name][key])}" for key in sorted(levels[name])], each)
        for name in factors
    )
    raise Invalid(f"'{text[:100]}' is not a level of this experiment; use one of {choices}.")


def _level(text: str, levels: Mapping[Level, Any]) -> Level | None:
    """The level that `text` writes, as plain text or as JSON."""
    if level_key(text) in levels:
        return level_key(text)
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        if level_key(parsed) in levels:
            return level_key(parsed)
        if isinstance(parsed, dict | list):  # JavaScript writes 1.0 as 1
            return next((key for key, level in levels.items() if level == parsed), None)
    return None


def _listed(choices: Sequence[str], most: int = _MOST_NAMED) -> str:
    more = len(choices) - most
    return ", ".join(choice[:100] for choice in choices[:most]) + f" and {more:,} more" * (more > 0)
