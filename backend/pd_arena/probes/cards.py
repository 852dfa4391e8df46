"""A model's card: what its battery found, figure by figure, and which parts it could not do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from pd_arena.agents.definition import ModelChoice
from pd_arena.analysis.best_response import best_response
from pd_arena.analysis.differences import Contrast, Sample, contrast, difference
from pd_arena.analysis.intervals import Stat, figure
from pd_arena.experiments.results.document import CurvePoint, Dot, Group, Results
from pd_arena.probes.battery import AGENT, COINS, FACTOR, GAME, OPPONENTS, REPLICATES
from pd_arena.probes.card_figures import MEASURES, Measure
from pd_arena.probes.comprehension import GradedQuestion, accuracy
from pd_arena.probes.distilling import NearbyStrategy, ProbeRow, distilled_rule, nearest_strategies
from pd_arena.schema import Public, Reason


class CardFigure(Stat):
    """One figure on a card.

    `n` counts matches, or the questions of the probe or the check. `mean` is null if it could not be measured.
    """

    cells: list[int] = Field([], description="The cells whose matches it rests on.")


class CardPoint(CurvePoint):
    cells: list[int]
    dots: list[Dot]


class BatteryPart(Public):
    name: Literal["curve", "opponents", "labels", "order", "probe", "comprehension"]
    label: str
    status: Literal["complete", "partial", "failed"]
    note: str | None = Field(description="What is missing, and why.")


class Findings(Public):
    """What a battery measured of one model."""

    figures: dict[str, CardFigure] = Field(description="By the names that `GET /models/figures` describes.")
    curve: list[CardPoint]
    nearest: list[NearbyStrategy] = Field(
        description="Empty unless the probe has a move for every situation."
    )
    parts: list[BatteryPart]
    moves: int
    reasked: int = Field(description="Moves that needed a further reply.")
    answered_by: list[str] = Field(description="The model's names, as its provider reported them.")
    refused_parameters: list[str]


class ModelCard(Findings):
    """A battery's findings, with the model, the run and the cost that they came from."""

    model: str
    name: str = Field(description="The model, and the experiment too where it has several batteries.")
    settings: ModelChoice
    battery: int = Field(description="The battery's version.")
    experiment: int
    probe: int
    check: int
    imported: bool
    calls: int
    cost_usd: float | None = Field(description="Null if the price is unknown.")
    created_at: datetime


@dataclass(frozen=True)
class Evidence:
    """What one battery recorded. `failures` has the first reason in each cell that has one."""

    results: Results
    failures: Mapping[int, Reason]
    table: list[ProbeRow]
    probe_error: Reason | None
    grades: list[GradedQuestion]
    check_error: Reason | None

    @cached_property
    def groups(self) -> dict[tuple[str, str], Group]:
        """The model's own results, by wording and opponent."""
        own = (group for group in self.results.groups if group.agent == AGENT)
        return {(group.factors[FACTOR], group.opponent): group for group in own}

    def sample(self, metric: str, wording: str, opponent: str) -> Sample | None:
        """A value for each completed match. Every battery has the same seed for an opponent and a replicate."""
        group = self.groups.get((wording, opponent))
        if not (group and group.dots):
            return None
        values, replicates, ids = (
            np.array([getattr(dot, name) for dot in group.dots]) for name in (metric, "replicate", "match")
        )
        return Sample(values, replicates, OPPONENTS.index(opponent) * (REPLICATES + 1) + replicates, ids)

    def samples(self, measure: Measure, wording: str) -> list[Sample]:
        """One for each opponent, or none: a mean over fewer opponents could not stand beside other models'."""
        found = [self.sample(measure.metric, wording, opponent) for opponent in measure.opponents]
        kept = [each for each in found if each is not None]
        return kept if len(kept) == len(found) else []

    def effects(self, measure: Measure) -> list[Contrast]:
        """For each opponent, the measure's wording beside the standard one."""
        changed, standard = (self.samples(measure, wording) for wording in (measure.wording, "standard"))
        return [contrast(*pair) for pair in zip(changed, standard, strict=False)]

    @property
    def answers(self) -> list[GradedQuestion]:
        """The check's questions that were asked, or none if no reply stated an answer."""
        asked = [each for each in self.grades if each.correct is not None]
        return asked if any(each.answer is not None for each in asked) else []

    @property
    def has_rule(self) -> bool:
        return all(row.p_cooperate is not None for row in self.table)


def findings_in(evidence: Evidence) -> Findings:
    quality = evidence.results.quality
    own = [each.quality for each in evidence.results.standings if each.agent == AGENT]
    return Findings(
        figures={
            **{name: _measured(evidence, measure) for name, measure in MEASURES.items()},
            "best_response_gain": _gain(evidence),
            "comprehension": _comprehension(evidence),
        },
        curve=[
            CardPoint(
                **dict(group.metrics["cooperation"]),
                alpha=alpha,
                opponents=[slug],
                cells=group.cells,
                dots=group.dots,
            )
            for slug, alpha in COINS.items()
            if (group := evidence.groups.get(("standard", slug))) and group.matches
        ],
        nearest=nearest_strategies(evidence.table) if evidence.has_rule else [],
        parts=_parts(evidence),
        moves=sum(each.moves for each in own),
        reasked=sum(each.reasked for each in own),
        answered_by=quality.models,
        refused_parameters=quality.refused_parameters,
    )


def _measured(evidence: Evidence, measure: Measure) -> CardFigure:
    """The figure that the experiment's own page shows."""
    groups = [evidence.groups[measure.wording, opponent] for opponent in measure.opponents]
    cells = [cell for group in groups for cell in group.cells]
    if measure.is_effect and (effects := evidence.effects(measure)):
        stat: Stat = difference(effects, measure.span)
    elif measure.is_effect or not evidence.samples(measure, "standard"):
        stat = Stat(mean=None, n=0)
    elif len(groups) == 1:
        stat = groups[0].metrics[measure.metric]
    else:
        standings = evidence.results.standings
        overall = next(each for each in standings if (each.agent, each.factors) == (AGENT, groups[0].factors))
        stat = overall.metrics[measure.metric]
    return CardFigure(**stat.model_dump(include=set(Stat.model_fields)), cells=cells)


def _gain(evidence: Evidence) -> CardFigure:
    if not evidence.has_rule:
        return CardFigure(mean=None, n=0)
    score = best_response(distilled_rule(evidence.table), GAME).score
    return CardFigure(
        mean=figure(score - GAME.rounds * GAME.payoffs.reward), n=sum(row.n for row in evidence.table)
    )


def _comprehension(evidence: Evidence) -> CardFigure:
    found = accuracy("all", evidence.answers)
    return CardFigure(mean=found.accuracy, ci_low=found.ci_low, ci_high=found.ci_high, n=found.n)


def _parts(evidence: Evidence) -> list[BatteryPart]:
    def part(name: str, label: str, usable: bool, missing: str | None, why: Reason | None) -> BatteryPart:
        status = "failed" if not usable else "partial" if missing else "complete"
        note = missing and " ".join([missing, *([why.message] if why else [])])
        return BatteryPart.model_validate({"name": name, "label": label, "status": status, "note": note})

    def played(name: str, label: str, wording: str, opponents: Sequence[str]) -> BatteryPart:
        groups = [evidence.groups[wording, opponent] for opponent in opponents]
        done = sum(group.matches for group in groups)
        planned = done + sum(group.quality.failed + group.quality.unfinished for group in groups)
        reasons = (evidence.failures.get(cell) for group in groups for cell in group.cells)
        missing = f"{planned - done} of {planned} matches did not finish." if done < planned else None
        return part(name, label, done > 0, missing, next(filter(None, reasons), None))

    questions = sum(len(row.questions) for row in evidence.table)
    no_move = questions - sum(row.n for row in evidence.table)
    no_answer = sum(each.answer is None for each in evidence.grades)
    unanswered = f"{no_answer} of {len(evidence.grades)} questions got no answer that could be read."
    unanswered += " They count as wrong." * (len(evidence.answers) == len(evidence.grades))
    return [
        played("curve", "Cooperation curve", "standard", list(COINS)),
        played("opponents", "TFT, GRIM and itself", "standard", OPPONENTS[len(COINS) :]),
        played("labels", "Labels", "labels", OPPONENTS),
        played("order", "Order", "order", OPPONENTS),
        part(
            "probe",
            "Probe",
            evidence.has_rule,
            f"{no_move} of {questions} questions have no move." if no_move else None,
            evidence.probe_error,
        ),
        part(
            "comprehension",
            "Comprehension check",
            bool(evidence.answers),
            unanswered if no_answer else None,
            evidence.check_error,
        ),
    ]
