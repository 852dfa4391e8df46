"""Two agents, or two levels of a factor, compared on one metric."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from pd_arena.analysis.catalogue import metric_named
from pd_arena.analysis.differences import NO_SEED, Difference, Sample, contrast, difference, holm
from pd_arena.analysis.metrics import Columns
from pd_arena.analysis.planes import Floats
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import (
    Cell,
    FactorKey,
    Factors,
    Level,
    Matches,
    Played,
    factor_key,
    level_key,
    reach_of,
    require_agent,
    span_of,
)
from pd_arena.experiments.results.scoring import side_metrics
from pd_arena.game.moves import SEATS, Seat
from pd_arena.schema import Public, Strict, Text, suggest

Stratum = tuple[str, str, FactorKey]  # the agent (empty where agents are compared), opponent, other factors
ANYONE = "anyone"
Measure = Callable[[Cell], list[Columns]]


class NothingShared(Invalid):
    """Two sides meet no opponent under the same conditions."""


class ComparisonQuestion(Strict):
    """Which two agents or levels to compare, and by which metric."""

    a: Text = Field(description="An agent's slug, or a level of `factor`.", examples=["cooperative"])
    b: Text = Field(description="The other. Differences are `a` minus `b`.", examples=["tit-for-tat"])
    metric: Text = "cooperation"
    factor: Text | None = Field(None, description="Left out, `a` and `b` are agents.")
    agent: Text | None = Field(
        None, description="With `factor`: whose play; by default all who sat in seat A."
    )


class OpponentDifference(Difference):
    """One row of a comparison: the difference against one opponent, under one condition."""

    agent: str | None = Field(description="Null where agents are compared.")
    opponent: str
    factors: Factors = Field(description="Those that the two sides have in common.")
    p_holm: float | None = Field(description="`p_value` adjusted for the number of rows tested.")


class Comparison(Public):
    a: str
    b: str
    metric: str
    factor: str | None
    simulated: bool
    overall: Difference | None = Field(description="The mean of the rows; null until there is one.")
    opponents: list[OpponentDifference]
    warnings: list[str]


class Gathered(NamedTuple):
    """What a comparison has taken from one batch of matches."""

    samples: list[tuple[Stratum, int, Sample]]  # each with its arm
    incomplete: int


class Comparer:
    """Checks a question against the cells, says which it needs, and answers from their matches."""

    def __init__(self, question: ComparisonQuestion, cells: Sequence[Cell]) -> None:
        self._question = question
        metric_named(question.metric)
        if question.factor is None:
            if question.agent is not None:
                raise Invalid("'agent' goes with 'factor'; to compare two agents, give only 'a' and 'b'.")
            for slug in (question.a, question.b):
                require_agent(slug, cells)
            self._arms = [level_key(question.a), level_key(question.b)]
        else:
            if question.agent is not None:
                require_agent(question.agent, cells)
            self._arms = [_level(question.factor, text, cells) for text in (question.a, question.b)]
            cells = _seated_alike(question.factor, self._arms, cells)
        if self._arms[0] == self._arms[1]:
            raise Invalid("'a' and 'b' are the same; choose two different agents or levels.")
        self._agents = {question.agent} if question.agent else {cell.a.slug for cell in cells}

        found = [
            (cell, cell.sides[index].seats[0], arm, stratum)
            for cell in cells
            for index, arm, stratum in self._places(cell)
        ]
        first, second = ({stratum for _, _, arm, stratum in found if arm == side} for side in (0, 1))
        shared = first & second
        if not shared:
            in_room = any(cell.a.traits.waits_for_person for cell in cells)
            raise NothingShared(
                f"'{question.a[:100]}' and '{question.b[:100]}' meet no opponent under the same conditions; "
                + (
                    "compare stages, or play a mixed one."
                    if in_room
                    else "choose two that do, or extend the experiment."
                )
            )
        self._cells_of: defaultdict[tuple[Stratum, int], list[Cell]] = defaultdict(list)
        for cell, _, arm, stratum in found:
            self._cells_of[stratum, arm].append(cell)
        found = [each for each in found if each[-1] in shared]
        self._roles = {(stratum, arm): seat for cell, seat, arm, stratum in found if cell.has_roles}
        self._factors = {stratum: self._others(cell, seat) for cell, seat, _, stratum in found}
        self._by_id = {cell.id: cell for cell, _, _, _ in found}
        self.cells = list(self._by_id.values())

    def gather(self, played: Played) -> Gathered:
        """From some of the matches of `self.cells`."""
        return gather_for([self], played)[0]

    def _samples(
        self, cell_id: int, done: Matches, measure: Measure
    ) -> Iterator[tuple[Stratum, int, Sample]]:
        columns = measure(cell := self._by_id[cell_id])
        for side, arm, stratum in self._places(cell):
            if len(sample := _sample(done, columns[side].get(self._question.metric))):
                yield stratum, arm, sample

    def compare(self, gathered: Sequence[Gathered]) -> Comparison:
        question, incomplete = self._question, sum(each.incomplete for each in gathered)
        parts: defaultdict[tuple[Stratum, int], list[Sample]] = defaultdict(list)
        for stratum, arm, sample in (found for each in gathered for found in each.samples):
            parts[stratum, arm].append(sample)

        strata = [each for each in sorted(self._factors) if parts[each, 0] and parts[each, 1]]

        def side(stratum: Stratum, arm: int) -> Sample:
            seat = self._roles.get((stratum, arm), "a")
            return _joined(parts[stratum, arm], question.metric, self._cells_of[stratum, arm], seat)

        contrasts = [contrast(side(each, 0), side(each, 1)) for each in strata]
        span, yes_or_no = span_of(question.metric, self.cells), metric_named(question.metric).yes_or_no
        rows = [difference([each], span, yes_or_no) for each in contrasts]
        return Comparison(
            **question.model_dump(exclude={"agent"}),
            simulated=any(cell.a.simulated or cell.b.simulated for cell in self.cells),
            overall=difference(contrasts, span, yes_or_no) if contrasts else None,
            opponents=[
                OpponentDifference(
                    **row.model_dump(),
                    agent=stratum[0] or None,
                    opponent=stratum[1],
                    factors=self._factors[stratum],
                    p_holm=adjusted,
                )
                for stratum, row, adjusted in zip(
                    strata, rows, holm([row.p_value for row in rows]), strict=True
                )
            ],
            warnings=self._warnings(incomplete, len(self._factors) - len(strata)),
        )

    def _others(self, cell: Cell, seat: Seat) -> Factors:
        return {name: level for name, level in cell.factors_in(seat).items() if name != self._question.factor}

    def _places(self, cell: Cell) -> Iterator[tuple[int, int, Stratum]]:
        """The index of each side of the cell that takes part, its arm (0 for `a`) and its stratum."""
        factor = self._question.factor
        for index, (agent, opponent, seats) in enumerate(cell.sides):
            levels = cell.factors_in(seats[0])
            if factor is None or (factor in levels and agent.slug in self._agents):
                arm = level_key(agent.slug if factor is None else levels[factor])
                if arm in self._arms:
                    stratum = (
                        "" if factor is None else agent.slug,
                        # In a room the opponent is what tells one stage from another.
                        ANYONE if factor and agent.traits.waits_for_person else opponent.slug,
                        factor_key(self._others(cell, seats[0])),
                    )
                    yield index, self._arms.index(arm), stratum

    def _warnings(self, incomplete: int, empty: int) -> list[str]:
        warnings = []
        if incomplete:
            warnings.append(f"Matches left out because they did not complete: {incomplete:,}.")
        if empty:
            warnings.append(
                f"{empty:,} of {len(self._factors):,} rows are left out, because on one side "
                f"no completed match defines '{self._question.metric}'."
            )
        if not all(cell.independent for cell in self.cells):
            warnings.append("These replicates are not independent, so the p-values may be too small.")
        if len({seat for (_, arm), seat in self._roles.items() if arm == 0}) > 1:
            warnings.append(
                "The seats have different payoffs. Each row is of one seat, but the overall difference "
                "averages the rows of both."
            )
        return warnings


def gather_for(comparers: Sequence[Comparer], played: Played) -> list[Gathered]:
    """What each comparer needs of these matches. They are measured once, however many compare them."""
    samples: list[list[tuple[Stratum, int, Sample]]] = [[] for _ in comparers]
    incomplete = [0] * len(comparers)
    for cell, matches in played:
        done = matches.completed()
        measure = _measuring(done)
        for index, comparer in enumerate(comparers):
            if cell.id in comparer._by_id:
                samples[index] += comparer._samples(cell.id, done, measure)
                incomplete[index] += len(matches.grid) - len(done.grid)
    return list(map(Gathered, samples, incomplete))


def _measuring(done: Matches) -> Measure:
    """One cell's metrics, which differ between comparers only in whether its seats are kept apart."""
    known: dict[bool, list[Columns]] = {}

    def measure(cell: Cell) -> list[Columns]:
        if cell.has_roles not in known:
            known[cell.has_roles] = side_metrics(cell, done)
        return known[cell.has_roles]

    return measure


def _seated_alike(factor: str, arms: Sequence[Level], cells: Sequence[Cell]) -> Sequence[Cell]:
    """Where one level makes the game asymmetric, the other's seats are kept apart too, so that rows match."""
    compared = (cell for cell in cells if factor in cell.factors and level_key(cell.factors[factor]) in arms)
    if any(cell.has_roles for cell in compared):
        return [replace(cell, seats_apart=True) for cell in cells]
    return cells


def levels_of(factor: str, cells: Sequence[Cell]) -> dict[Level, Any]:
    conditions = [cell.factors_in(seat) for cell in cells for seat in SEATS]
    names = sorted({name for each in conditions for name in each})
    if factor not in names:
        advice = f"use one of {', '.join(names)}.{suggest(factor, names)}" if names else "compare two agents."
        raise Invalid(f"'{factor[:100]}' is not a factor of this experiment; {advice}")
    return {level_key(each[factor]): each[factor] for each in conditions if factor in each}


def _level(factor: str, text: str, cells: Sequence[Cell]) -> Level:
    """The level that `text` writes, as plain text or as JSON."""
    levels = levels_of(factor, cells)
    if level_key(text) in levels:
        return level_key(text)
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        for key, level in levels.items():
            if level == parsed:
                return key
    known = ", ".join(written(levels[key]) for key in sorted(levels)[:20])
    raise Invalid(f"'{text[:100]}' is not a level of '{factor[:100]}'; use one of {known}.")


def written(level: Any) -> str:
    """A factor's level as a user would write it in a question."""
    return level if isinstance(level, str) else json.dumps(level, ensure_ascii=False, separators=(",", ":"))


def _sample(matches: Matches, values: Floats | None) -> Sample:
    size = len(matches.grid)
    given = [None] * size if matches.seeds is None else matches.seeds
    sample = Sample(
        np.full(size, np.nan) if values is None else values,
        np.asarray(matches.replicates, np.int64),
        np.array([NO_SEED if seed is None else seed for seed in given], np.int64),
        np.asarray(matches.ids, np.int64),
    )
    return sample.take(np.flatnonzero(~np.isnan(sample.values)))


def _joined(samples: Sequence[Sample], metric: str, cells: Sequence[Cell], seat: Seat) -> Sample:
    """In an order of their own, so that sums do not depend on the order of storage."""
    columns = zip(*((each.values, each.replicates, each.seeds, each.ids) for each in samples), strict=True)
    values, replicates, seeds, ids = map(np.concatenate, columns)
    whole = Sample(values, replicates, seeds, ids).take(np.lexsort((values, replicates)))
    span = reach_of(
        metric, cells, float(whole.values @ whole.values / max(whole.values.sum(), 1e-12)), [seat]
    )
    return replace(whole, span=span, varies=any(cell.varies for cell in cells))
