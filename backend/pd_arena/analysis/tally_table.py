"""`Tally.stat` and `pooled` for many groups and metrics at once. Tests hold the two ways to the same figures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.catalogue import MetricInfo
from pd_arena.analysis.intervals import Span, Stat, figure, margins_of, t_quantile
from pd_arena.analysis.planes import Floats
from pd_arena.analysis.tally import BLOCKS, UNIT, Tally, effective_number

Flags = NDArray[np.bool_]


class TallyTable:
    """A tally and a span for each group and metric. Every match must define the first metric.

    A figure depends only on its own groups, and not on which others are in the table.
    """

    def __init__(
        self,
        metrics: Sequence[MetricInfo],
        tallies: Sequence[Sequence[Tally]],
        spans: Sequence[Sequence[Span]],
        varies: Sequence[bool],
    ) -> None:
        shape, flat = (len(tallies), len(metrics)), list(chain.from_iterable(tallies))
        widths = np.array([len(tally.counts) for tally in flat], np.int64)
        filled = np.arange(widths.max(initial=1)) < widths[:, None]
        counts, totals = np.zeros((2, *filled.shape))
        counts[filled] = np.array([count for tally in flat for count in tally.counts], float)
        totals[filled] = np.array([total for tally in flat for total in tally.totals], float)
        self._counts, self._totals = (each.reshape(*shape, filled.shape[1]) for each in (counts, totals))
        self._widths = widths.reshape(shape).max(axis=1, initial=1).tolist()
        ends = np.fromiter(chain.from_iterable(chain.from_iterable(spans)), float)
        self._low, self._high = ends[0::2].reshape(shape), ends[1::2].reshape(shape)
        self._yes_or_no = np.array([metric.yes_or_no for metric in metrics])
        self._by_group = np.array([metric.group == "outcomes" for metric in metrics])

        moments = np.fromiter(chain.from_iterable(map(Tally.moments, flat)), float).reshape(*shape, 3)
        n, mean, self._variance = moments.transpose(2, 0, 1)
        self._uncertain = (np.array(varies, bool)[:, None] | (self._variance > 0)) & (n > 0)
        sample = (mean, self._variance, n, self._low, self._high, 1.0 * self._uncertain)
        self.of_groups = _stats(mean, n, (n > 1) & (self._variance == 0), sample, self._yes_or_no)

    def pooled(
        self, sets: Sequence[Sequence[int]], per_match: Sequence[Sequence[float] | None]
    ) -> list[list[Stat]]:
        """By metric, the mean over each set of groups. An outcome weighs each group alike."""
        alike: defaultdict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for place, groups in enumerate(sets):
            alike[len(groups), max(self._widths[row] for row in groups), bool(per_match[place])].append(place)
        found: dict[int, list[Stat]] = {}
        for (_, width, weighted), places in alike.items():
            rows = np.array([sets[place] for place in places])
            weights = np.array([per_match[place] for place in places], float) if weighted else None
            with np.errstate(divide="ignore", invalid="ignore"):  # in figures that no group defines
                found.update(zip(places, self._pooled(rows, width, weights), strict=True))
        return [found[place] for place in range(len(sets))]

    def _pooled(self, rows: NDArray[np.int64], width: int, per_match: Floats | None) -> list[list[Stat]]:
        """Arrays are by set, metric, group and block."""

        def of(table: NDArray[Any]) -> NDArray[Any]:
            return np.ascontiguousarray(table[rows].swapaxes(1, 2))

        counts, totals = of(self._counts[..., :width]), of(self._totals[..., :width]) / UNIT
        sizes, by_group = counts.sum(axis=3), self._by_group[:, None]
        defined, uncertain = sizes > 0, of(self._uncertain)
        strata = np.where(by_group[..., None], counts, counts[:, :1])
        in_strata = np.maximum(strata.sum(axis=3), 1)
        weights = defined * (1 / in_strata if per_match is None else per_match[:, None])
        weights /= (weights * sizes).sum(axis=2, keepdims=True)
        mean, n = (weights * totals.sum(axis=3)).sum(axis=2), sizes.sum(axis=2)
        agree = (n > defined.sum(axis=2)) & ~of(self._variance).any(axis=2)

        weights *= uncertain | ~by_group
        share = (weights * sizes).sum(axis=2)
        weights /= share[..., None]
        low, high = ((weights * sizes * of(ends)).sum(axis=2) for ends in (self._low, self._high))
        centre = (weights[..., None] * totals).sum(axis=2).sum(axis=2)
        blocks = np.count_nonzero((weights[..., None] * counts).sum(axis=2), axis=2)
        units = effective_number(weights, sizes)
        units = np.where(blocks == BLOCKS, units, np.minimum(units, blocks))
        residuals = totals - counts * centre[..., None, None]
        if per_match is None:
            residuals -= strata * (residuals.sum(axis=3) / in_strata)[..., None]
        variance = units * ((weights[..., None] * residuals).sum(axis=2) ** 2).sum(axis=2)
        for at in zip(*np.nonzero(units.round() > blocks), strict=True):
            widening = (t_quantile(BLOCKS - 1) / t_quantile(units[at] - 1)) ** 2
            variance[at] *= BLOCKS / (BLOCKS - 1) * (1 - 1 / units[at]) * widening

        alone = defined.sum(axis=2) == 1
        share = np.where(uncertain.any(axis=2) & ~alone, share, 0)
        stats = _stats(mean, n, agree, (centre, variance, units, low, high, share), self._yes_or_no)
        only = np.take_along_axis(rows, defined.argmax(axis=2), axis=1)
        for (place, metric), row in zip(np.argwhere(alone).tolist(), only[alone].tolist(), strict=True):
            stats[place][metric] = self.of_groups[row][metric]
        return stats


def _stats(
    mean: Floats, n: Floats, agree: Flags, sample: Sequence[Floats], yes_or_no: Flags
) -> list[list[Stat]]:
    """`sample` has the arguments of `margins_of`. Small samples repeat a lot, so equal ones share one `Stat`."""
    weighed = sample[-1] > 0
    columns = [np.where(n > 0, mean, 0), n, agree, weighed & yes_or_no]
    columns += [np.where(weighed, each, 0) for each in sample]
    table = np.stack(columns, axis=-1, dtype=float).reshape(-1, len(columns))
    _, first, places = np.unique(
        table.view(f"V{8 * len(columns)}").ravel(), return_index=True, return_inverse=True
    )
    means, sizes, same, wilson, *arguments = table[first].T
    margins, weighed = np.zeros((2, len(first))), arguments[-1] > 0
    margins[:, weighed] = margins_of(*(each[weighed] for each in arguments), yes_or_no=wilson[weighed] > 0)
    rows = zip(*(each.tolist() for each in (means, sizes.astype(np.int64), same > 0, *margins)), strict=True)
    stats = [
        Stat(
            mean=figure(at), ci_low=figure(at - below), ci_high=figure(at + above), n=size, no_variation=flat
        )
        if below or above
        else Stat(mean=figure(at) if size else None, n=size, no_variation=flat)
        for at, size, flat, below, above in rows
    ]
    return [[stats[place] for place in row.tolist()] for row in places.reshape(-1, mean.shape[1])]
