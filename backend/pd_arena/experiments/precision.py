"""Playing to a precision: the target, and the rule that says when a cell has enough replicates. No database."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from pd_arena.analysis.catalogue import BY_NAME, metric_named
from pd_arena.analysis.intervals import Stat, figure
from pd_arena.analysis.tally import Tally, tallies
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import Cell, Matches, factor_key, span_of
from pd_arena.experiments.results.pools import pools_of, stat_of
from pd_arena.experiments.results.scoring import side_metrics
from pd_arena.experiments.results.summary import CellSummary, SideSummary
from pd_arena.schema import IsNumber, Name, Strict

BATCH = 10


class Precision(Strict):
    """How narrow each cell's 95% interval is to be."""

    metric: Name = Field("cooperation", description="One of `GET /metrics`.")
    half_width: Annotated[float, Field(gt=0), IsNumber] = Field(
        0.05, description="Half the distance between the interval's bounds, in the metric's own terms."
    )
    max_replicates: Annotated[int, Field(ge=1), IsNumber] = Field(100, description="The most in one cell.")

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, data: Any) -> Any:
        if not isinstance(data, dict | cls):
            raise Invalid("Give its settings by name, as in {half_width: 0.05, max_replicates: 100}.")
        return data

    @field_validator("metric")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return metric_named(name.lower()).name

    @field_validator("half_width")
    @classmethod
    def _asks_for_something(cls, half_width: float, info: ValidationInfo) -> float:
        metric = BY_NAME.get(info.data.get("metric", ""))
        if metric and metric.range and not metric.is_count:
            low, high = metric.range
            if 2 * half_width >= high - low:
                raise Invalid(
                    f"{metric.label} lies between {low:g} and {high:g}, so any interval is that narrow. "
                    "For five percentage points, write 0.05."
                )
        return half_width

    @property
    def target(self) -> str:
        """Such as '±0.05 in cooperation'."""
        label = BY_NAME[self.metric].label
        return f"±{self.half_width:g} in {label if label.startswith('C after') else label.lower()}"

    def is_missed_by(self, stat: Stat) -> bool:
        """Whether an interval is too wide. An exact or undefined mean has none."""
        return (half_width_of(stat) or 0) > self.half_width


@dataclass(frozen=True, slots=True)
class Sums:
    """One metric over some completed matches of a cell, with a tally for each of the cell's sides."""

    metric: str
    matches: int = 0
    through: int = 0  # none of them has a later replicate
    sides: list[Tally] = field(default_factory=list)

    def __add__(self, other: "Sums") -> "Sums":
        sides = [x + y for x, y in zip_longest(self.sides, other.sides, fillvalue=Tally())]
        return Sums(self.metric, self.matches + other.matches, max(self.through, other.through), sides)


def half_width_of(stat: Stat) -> float | None:
    return None if stat.ci_low is None or stat.ci_high is None else figure((stat.ci_high - stat.ci_low) / 2)


def measure(metric: str, cell: Cell, matches: Matches) -> Sums:
    """Sum a metric over the completed matches, as the cell's summary does."""
    done = matches.completed()
    if not len(done.grid):
        return Sums(metric)
    replicates, spans = np.asarray(done.replicates, np.int64), {metric: span_of(metric, [cell])}
    sides = [
        tallies({metric: columns[metric]}, replicates, spans)[metric] if metric in columns else Tally()
        for columns in side_metrics(cell, done)
    ]
    return Sums(metric, len(replicates), int(replicates.max()), sides)


def in_pairings(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Cells as they are judged: alone, or with the cell of the other seating where results pool the two."""
    found: defaultdict[object, list[Cell]] = defaultdict(list)
    for cell in cells:
        slugs = cell.a.slug, cell.b.slug
        found[factor_key(cell.factors), slugs if cell.has_roles else frozenset(slugs)].append(cell)
    return list(found.values())


def next_sizes(
    precision: Precision,
    pairing: Sequence[Cell],
    sizes: Mapping[int, int],
    sums: Mapping[int, Sums],
    studied: Collection[str],
) -> dict[int, int]:
    """The new size of each cell of a pairing that is to grow, once all its `sizes` matches have ended.

    The intervals that count are those of the `studied` agents: all who sit in seat A anywhere in the design.
    """
    smallest = min(sizes[cell.id] for cell in pairing)
    if smallest >= precision.max_replicates:
        return {}
    summaries = {
        cell.id: CellSummary(sides=[SideSummary(tallies={precision.metric: t}) for t in sums[cell.id].sides])
        for cell in pairing
    }
    if not any(
        precision.is_missed_by(stat_of([pool], BY_NAME[precision.metric]))
        for pool in pools_of(pairing, summaries)
        if pool.agent.slug in studied
    ):
        return {}
    grown = min(smallest + BATCH, precision.max_replicates)
    return {cell.id: grown for cell in pairing if sizes[cell.id] == smallest}


def stopping_points(
    precision: Precision, first: int, played: Sequence[tuple[Cell, Matches]]
) -> dict[int, int]:
    """Replay the rule on each cell's matches from a first batch of `first`, and give the size at which it stops.

    A cell that was extended, or whose failed matches were tried again, may have been judged on other terms.
    """
    matches, studied = {cell.id: each for cell, each in played}, {cell.a.slug for cell, _ in played}
    sizes, sums = dict.fromkeys(matches, 0), dict.fromkeys(matches, Sums(precision.metric))
    for pairing in in_pairings(cell for cell, _ in played):
        grown = {cell.id: first for cell in pairing}
        while grown:
            for cell in (cell for cell in pairing if cell.id in grown):
                batch = matches[cell.id].between(sizes[cell.id] + 1, grown[cell.id])
                sums[cell.id] += measure(precision.metric, cell, batch)
            sizes |= grown
            grown = next_sizes(precision, pairing, sizes, sums, studied)
    return sizes
