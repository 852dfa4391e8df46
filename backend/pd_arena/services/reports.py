"""An experiment's report, gathered from its design and its results."""

import asyncio

from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.report.games import games_of
from pd_arena.experiments.report.methods import Study, methods_paragraph
from pd_arena.experiments.report.page import MOST_EVOLUTIONS, Provenance, render_report
from pd_arena.experiments.report.prompts import models_of, prompts_of
from pd_arena.experiments.results.evolution import standard_questions
from pd_arena.services.context import Context
from pd_arena.services.results import evolution_of, results_of, strategies_of
from pd_arena.services.summaries import analysed_cells
from pd_arena.views.experiments import show_experiment

_MOST_FITS, _MOST_FITTED_MOVES = 60, 30_000_000  # a report should take seconds


async def report_of(ctx: Context, experiment_id: int) -> str:
    shown = await ctx.db.read(show_experiment, experiment_id)
    stored = await ctx.db.read(get, Experiment, experiment_id)
    cells, results = await ctx.db.read(analysed_cells, experiment_id), await results_of(ctx, experiment_id)
    small = len(results.standings) <= _MOST_FITS and results.quality.moves <= _MOST_FITTED_MOVES
    fits = (await strategies_of(ctx, experiment_id, None, [])).fits if small else None
    questions = standard_questions(cells, results, MOST_EVOLUTIONS)
    evolutions = [await evolution_of(ctx, experiment_id, question) for question in questions]

    def render() -> str:
        about = Provenance(
            name=shown.name,
            status=shown.status,
            created_at=shown.created_at,
            version=shown.version,
            seed=shown.seed,
            design=write_design(stored.design, stored.roster, stored.default_llm) if stored.design else None,
            models=models_of(cells),
            prompts=prompts_of(cells),
            calls=shown.usage.calls,
            cost_usd=shown.usage.cost_usd,
            warnings=shown.warnings,
            notes=stored.design.description if stored.design else None,
            games=games_of(cells),
            methods=methods_paragraph(Study(stored.version, stored.design, cells, results)),
        )
        return render_report(about, results, fits, evolutions)

    return await asyncio.to_thread(render)
