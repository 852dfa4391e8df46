"""Summaries and results as the JSON text in which they are cached and passed between processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.precision import Precision, Sums
from pd_arena.experiments.results.assembly import assemble
from pd_arena.experiments.results.cells import Cell, Played
from pd_arena.experiments.results.summary import CellSummary, merge, summarise_all


@dataclass(frozen=True, slots=True)
class Digest:
    """A cell's summaries as JSON. Matches that are not completed can still change, so they are kept apart."""

    matches: int = 0
    completed: str | None = None
    pending: list[int] = field(default_factory=list)
    unfinished: str | None = None


def digest(played: Played) -> list[tuple[int, Digest]]:
    """Summarise matches as digests, each with the id of its cell."""
    split = [(cell, matches.completed(), matches.unfinished()) for cell, matches in played]
    filled = [(cell, part) for cell, *parts in split for part in parts if len(part.grid)]
    texts = (summary.model_dump_json() for summary in summarise_all(filled))
    digests = []
    for cell, done, rest in split:
        completed, unfinished = [next(texts) if len(part.grid) else None for part in (done, rest)]
        digests.append((cell.id, Digest(len(done.grid), completed, list(map(int, rest.ids)), unfinished)))
    return digests


def join_digests(by_cell: Mapping[int, Sequence[Digest]]) -> dict[int, Digest]:
    return {
        cell_id: Digest(
            sum(part.matches for part in parts),
            _joined([part.completed for part in parts if part.completed]),
            [match for part in parts for match in part.pending],
            _joined([part.unfinished for part in parts if part.unfinished]),
        )
        for cell_id, parts in by_cell.items()
    }


def summaries_of(digests: Mapping[int, Digest]) -> dict[int, CellSummary]:
    return {
        cell_id: _merged(texts)
        for cell_id, each in digests.items()
        if (texts := [text for text in (each.completed, each.unfinished) if text])
    }


def sums_of(metric: str, cells: Sequence[Cell], digests: Mapping[int, Digest]) -> dict[int, Sums]:
    """What `precision` judges each cell by, from its completed matches."""
    sums = {cell.id: Sums(metric) for cell in cells}
    for cell in cells:
        if (found := digests.get(cell.id)) and found.completed:
            sides = [side.tally(metric) for side in CellSummary.model_validate_json(found.completed).sides]
            sums[cell.id] = Sums(metric, found.matches, cell.planned, sides)
    return sums


def results_json(
    cells: Sequence[Cell],
    digests: Mapping[int, Digest],
    warnings: Sequence[str] = (),
    *,
    precision: Precision | None = None,
    audit: ReaderAudit | None = None,
) -> str:
    results = assemble(cells, summaries_of(digests), precision)
    added = {"warnings": [*warnings, *results.warnings], "audit": audit}
    return results.model_copy(update=added).model_dump_json()


def _merged(texts: Sequence[str]) -> CellSummary:
    return reduce(merge, map(CellSummary.model_validate_json, texts))


def _joined(texts: Sequence[str]) -> str | None:
    return _merged(texts).model_dump_json() if len(texts) > 1 else next(iter(texts), None)
