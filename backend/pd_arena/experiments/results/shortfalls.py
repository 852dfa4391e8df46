"""Which rows of the results have not reached a design's precision. It needs only the target and the matches."""

import json
from collections.abc import Sequence

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.experiments.precision import Precision, half_width_of
from pd_arena.experiments.results.document import PrecisionReached, Shortfall, ShortfallReason
from pd_arena.experiments.results.pools import Pool, stat_of
from pd_arena.schema import ENDED

_MOST_NAMED = 3


def shortfalls_of(precision: Precision, pools: Sequence[Pool]) -> list[Shortfall]:
    """The results whose intervals are wider than the precision asks for."""
    return [found for pool in pools if (found := _shortfall(precision, pool))]


def precision_reached(precision: Precision, groups: int, short: list[Shortfall]) -> PrecisionReached:
    return PrecisionReached(**dict(precision), groups=groups, short=short)


def shortfall_warnings(precision: Precision, reached: PrecisionReached) -> list[str]:
    """Rows that are still being played get none: the count of unfinished matches tells of them."""
    wide = [each for each in reached.short if each.reason == "cap"]
    wide.sort(key=lambda each: -(each.half_width or 0))
    undefined = [each for each in reached.short if each.reason == "undefined"]
    warnings = []
    if wide:
        warnings.append(
            f"{len(wide):,} of {reached.groups:,} results fell short of {precision.target} at the cap of "
            f"{precision.max_replicates:,} replicates: {_named(wide)}. To narrow them, extend with a higher cap."
        )
    if undefined:
        warnings.append(
            f"{len(undefined):,} of {reached.groups:,} results could not be played to {precision.target}, "
            f"because no completed match defines that metric: {_named(undefined)}."
        )
    return warnings


def _shortfall(precision: Precision, pool: Pool) -> Shortfall | None:
    stat = stat_of([pool], BY_NAME[precision.metric])
    # Where nothing can vary, one match shows for good that the metric is undefined.
    if not precision.is_missed_by(stat) and (stat.n or (pool.matches and not pool.varies)):
        return None
    ended = [sum(summary.statuses.get(status, 0) for status in ENDED) for summary in pool.summaries]
    reason: ShortfallReason = "unfinished"
    if all(size >= max(cell.planned, 1) for cell, size in zip(pool.cells, ended, strict=True)):
        reason = "undefined" if not stat.n else "cap" if min(ended) >= precision.max_replicates else reason
    return Shortfall(
        **pool.subject,
        opponent=pool.opponent.slug,
        cells=[cell.id for cell in pool.cells],
        matches=pool.matches,
        half_width=half_width_of(stat),
        reason=reason,
    )


def _named(shortfalls: Sequence[Shortfall]) -> str:
    def name(each: Shortfall) -> str:
        facts = [
            f"{factor.replace('_', ' ')} {level if isinstance(level, str) else json.dumps(level)}"[:80]
            for factor, level in each.factors.items()
        ]
        facts += [f"±{each.half_width:.3g}"] if each.half_width else []
        return f"{each.agent} against {each.opponent}" + f" ({', '.join(facts)})" * bool(facts)

    more = len(shortfalls) - _MOST_NAMED
    return ", ".join(map(name, shortfalls[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)
