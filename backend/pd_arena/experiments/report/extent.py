"""How much of an experiment its report shows, and the report's work for a process of the pool."""

from collections.abc import Sequence
from dataclasses import replace

from pd_arena.experiments.design import Design
from pd_arena.experiments.report.games import games_of
from pd_arena.experiments.report.methods import Study, methods_paragraph
from pd_arena.experiments.report.page import MOST_EVOLUTIONS, Provenance, at_even_steps, render_report
from pd_arena.experiments.report.prompts import models_of, prompts_of
from pd_arena.experiments.results.cells import Cell
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.evolution import Evolution, EvolutionQuestion, standard_questions
from pd_arena.experiments.results.layout import ResultsLayout
from pd_arena.experiments.results.selection import EVERYTHING, Selection
from pd_arena.experiments.results.strategies import Fit

MOST_GROUPS = 2000
_CONDITIONS_OF_MANY = 12
_MOST_FITS, _MOST_FITTED_MOVES = 60, 30_000_000  # a report should take seconds


def shown_in(layout: ResultsLayout) -> Selection:
    """Everything, or else a few conditions at even steps from the first to the last."""
    conditions = layout.conditions
    if layout.groups <= MOST_GROUPS or len(conditions) == 1:
        return EVERYTHING
    shown = min(_CONDITIONS_OF_MANY, max(1, MOST_GROUPS * len(conditions) // layout.groups))
    return Selection(conditions={each.key for each in at_even_steps(conditions, shown)})


def plan_of(
    cells: Sequence[Cell], pieces: Sequence[bytes], selection: Selection
) -> tuple[bool, list[EvolutionQuestion]]:
    """Whether the report estimates strategies, and which evolutions it runs."""
    results = _parsed(pieces)
    small = len(results.standings) <= _MOST_FITS and results.quality.moves <= _MOST_FITTED_MOVES
    return small and selection == EVERYTHING, standard_questions(cells, results, MOST_EVOLUTIONS)


def write_methods(version: str, design: Design | None, cells: Sequence[Cell], pieces: Sequence[bytes]) -> str:
    return methods_paragraph(Study(version, design, cells, _parsed(pieces)))


def write_report(
    about: Provenance,
    design: Design | None,
    cells: Sequence[Cell],
    pieces: Sequence[bytes],
    fits: list[Fit] | None,
    evolutions: Sequence[Evolution],
) -> str:
    results = _parsed(pieces)
    methods = methods_paragraph(Study(about.version, design, cells, results))
    about = replace(
        about, models=models_of(cells), prompts=prompts_of(cells), games=games_of(cells), methods=methods
    )
    return render_report(about, results, fits, evolutions)


def _parsed(pieces: Sequence[bytes]) -> Results:
    return Results.model_validate_json(b"".join(pieces))
