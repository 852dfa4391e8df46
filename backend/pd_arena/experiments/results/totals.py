"""What the results say across conditions, made from the little that each part hands on."""

from collections.abc import Sequence
from dataclasses import dataclass

from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results.document import Results, ResultsPlayer, Shortfall
from pd_arena.experiments.results.layout import Part
from pd_arena.experiments.results.pools import Pool, by_subject
from pd_arena.experiments.results.quality import Doubts, doubts_of, quality_in_all, warnings_in_all
from pd_arena.experiments.results.robustness import Outcomes, outcomes_of, robustness_in_all
from pd_arena.experiments.results.shortfalls import precision_reached, shortfall_warnings, shortfalls_of


@dataclass(frozen=True, slots=True)
class Subtotals:
    """What one part of the results gives towards the figures that span conditions."""

    doubts: Doubts
    outcomes: list[Outcomes]
    judged: int  # groups that are held to the precision
    short: list[Shortfall]


def subtotals_of(part: Part, pools: Sequence[Pool], precision: Precision | None) -> Subtotals:
    judged = [pool for pool in pools if pool.agent.slug in part.in_seat_a]
    short = shortfalls_of(precision, judged) if precision else []
    return Subtotals(doubts_of(pools), outcomes_of(by_subject(pools)), len(judged), short)


def totals_of(
    players: list[ResultsPlayer], parts: Sequence[Subtotals], precision: Precision | None
) -> Results:
    """The results, with the lists that have a row for each condition left empty."""
    doubts = [part.doubts for part in parts]
    quality = quality_in_all(doubts)
    short = [each for part in parts for each in part.short]
    reached = precision_reached(precision, sum(part.judged for part in parts), short) if precision else None
    return Results(
        players=players,
        groups=[],
        standings=[],
        curves=[],
        timelines=[],
        adherence=[],
        robustness=robustness_in_all([each for part in parts for each in part.outcomes]),
        quality=quality,
        warnings=warnings_in_all(doubts, quality)
        + (shortfall_warnings(precision, reached) if precision and reached else []),
        precision=reached,
    )
