"""Checking that each cell has as many replicates as its design asks for, or as its precision's rule gives."""

from collections.abc import Mapping

from pd_arena.experiments.design import Design
from pd_arena.experiments.precision import Precision, in_pairings, measure, next_sizes, stopping_points
from pd_arena.experiments.results.cells import Matches
from pd_arena.publishing.manifest import MANIFEST
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.verdict import Notes, Place
from pd_arena.schema import counted

_CELLS_NAMED = 5


def check_sizes(run: SavedRun, played: Mapping[int, Matches], notes: Notes) -> None:
    """Check that each cell has the replicates that its design asks for.

    `played` has each cell's matches, if the design has a precision.
    """
    design = run.manifest.design
    for cell in run.cells:
        least, most = (design.replicates, design.most_replicates) if design else (len(cell.matches),) * 2
        if not least <= cell.replicates <= most:
            due = f"{least:,}" if least == most else f"{least:,} to {most:,}"
            message = f"Cell {cell.id} has {counted(cell.replicates, 'replicate')}, and should have {due}."
            notes.differs(Place(MANIFEST), message)
    if design and design.precision and run.experiment.status != "completed":
        notes.cannot_check("The run is unfinished, so its cells' stopping points are not checked.")
    elif design and design.precision:
        _check_stops(run, design, design.precision, played, notes)


def _check_stops(
    run: SavedRun, design: Design, precision: Precision, played: Mapping[int, Matches], notes: Notes
) -> None:
    cells, sizes = [cell.analysed for cell in run.cells], {cell.id: cell.replicates for cell in run.cells}
    sums = {cell.id: measure(precision.metric, cell, played[cell.id]) for cell in cells}
    early = [
        key for each in in_pairings(cells) for key in next_sizes(precision, each, sizes, sums, design.studied)
    ]
    for key in early:
        size = counted(sizes[key], "replicate")
        message = f"Cell {key} stopped at {size}, short of {precision.target} and of its cap."
        notes.differs(Place(MANIFEST), message, run.figures)
    stops = stopping_points(precision, design.replicates, [(cell, played[cell.id]) for cell in cells])
    if others := [key for key, size in stops.items() if size != sizes[key] and key not in early]:
        named = ", ".join(
            f"cell {key} at {sizes[key]:,} and not {stops[key]:,}" for key in others[:_CELLS_NAMED]
        )
        notes.cannot_check(
            f"{counted(len(others), 'cell')} met the precision or the cap, but stopped elsewhere than one unbroken run "
            f"would: {named}. An extension or a retried match does that, and a folder does not record either."
        )
