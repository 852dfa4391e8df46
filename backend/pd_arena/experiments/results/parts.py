"""The work on one part of an experiment's results, as a process of the pool does it.

What it gives back is bytes, so that the process that serves requests builds no object for each row.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar, TypeVarTuple

from pydantic_core import to_json

from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results.assembly import ConditionRows, rows_of, timelines_in
from pd_arena.experiments.results.document import Results, ResultsPlayer
from pd_arena.experiments.results.layout import Part
from pd_arena.experiments.results.match_pages import MatchPage
from pd_arena.experiments.results.pools import Pool, pools_of
from pd_arena.experiments.results.selection import EVERYTHING, Selection
from pd_arena.experiments.results.stored import Digest, summaries_of
from pd_arena.experiments.results.summary import merge, summarise_all
from pd_arena.experiments.results.totals import subtotals_of, totals_of

T = TypeVar("T")
Args = TypeVarTuple("Args")


@dataclass(frozen=True, slots=True)
class WrittenPart:
    """One part of the results as JSON, with its subtotals."""

    rows: list[bytes]  # for each list of `ConditionRows`, its items as JSON, without the brackets
    subtotals: bytes  # pickled


def on_pools(
    function: Callable[[Part, list[Pool], *Args], T],
    part: Part,
    digests: dict[int, Digest],
    pages: Sequence[MatchPage],
    *args: *Args,
) -> T:
    """Call `function` on a part's pools. Each cell comes either as a digest or as its matches."""
    summaries = summaries_of(digests)
    for page, summary in zip(pages, summarise_all([(page.cell, page.open()) for page in pages]), strict=True):
        earlier = summaries.get(page.cell.id)
        summaries[page.cell.id] = merge(earlier, summary) if earlier else summary
    return function(part, [pool for pool in pools_of(part.cells, summaries) if pool.key in part.keys], *args)


def write_part(
    part: Part,
    pools: list[Pool],
    selection: Selection | None,
    with_subtotals: bool,
    precision: Precision | None,
) -> WrittenPart:
    """One part of the results as JSON. Without a selection it writes no rows."""
    rows = rows_of(pools if selection else [], part.groups_in_all, selection or EVERYTHING)
    subtotals = pickle.dumps(subtotals_of(part, pools, precision)) if with_subtotals else b""
    return WrittenPart([to_json(each)[1:-1] for each in rows], subtotals)


def write_timelines(_: Part, pools: list[Pool], opponent: str | None) -> list[bytes]:
    """Each agent's timeline against one opponent, or against all."""
    return [to_json(each) for each in timelines_in(pools, opponent)]


def write_totals(
    players: list[ResultsPlayer],
    subtotals: Sequence[bytes],
    precision: Precision | None,
    warnings: Sequence[str],
) -> str:
    """All that spans conditions, such as the warnings, as JSON."""
    totals = totals_of(players, [pickle.loads(each) for each in subtotals], precision)
    return totals.model_copy(update={"warnings": [*warnings, *totals.warnings]}).model_dump_json()


def frame_of(totals: str, selection: Selection, audit: ReaderAudit | None) -> tuple[bytes, bytes]:
    """The JSON of the results before their rows, and after them."""
    results = selection.of_totals(Results.model_validate_json(totals)).model_copy(update={"audit": audit})
    before, after = (
        to_json(results, include={"players"}),
        to_json(results, exclude={"players", *ConditionRows._fields}),
    )
    return before[:-1], b"," + after[1:]


def pieces_of(frame: tuple[bytes, bytes], parts: Sequence[WrittenPart]) -> Iterator[bytes]:
    """`Results` as JSON, without a copy of the whole."""
    yield frame[0]
    for place, name in enumerate(ConditionRows._fields):
        yield f',"{name}":['.encode()
        for number, items in enumerate(filter(None, (part.rows[place] for part in parts))):
            if number:
                yield b","
            yield items
        yield b"]"
    yield frame[1]
