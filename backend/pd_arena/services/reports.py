"""An experiment's report, gathered from its design and its results."""

from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.report.extent import plan_of, shown_in, write_report
from pd_arena.experiments.report.page import Provenance
from pd_arena.services.context import Context
from pd_arena.services.results import evolution_of, layout_for, selected_pieces, strategies_of
from pd_arena.services.summaries import ROUNDS_A_CELL
from pd_arena.views.experiments import show_experiment


async def report_of(ctx: Context, experiment_id: int) -> str:
    shown = await ctx.db.read(show_experiment, experiment_id)
    stored = await ctx.db.read(get, Experiment, experiment_id)
    layout = await layout_for(ctx, experiment_id)
    selection, size = shown_in(layout), len(layout.cells) * ROUNDS_A_CELL
    results = await selected_pieces(ctx, experiment_id, lambda _: selection)
    with_fits, questions = await ctx.pool.run(size, plan_of, layout.cells, results, selection)
    fits = (await strategies_of(ctx, experiment_id, None, [])).fits if with_fits else None
    evolutions = [await evolution_of(ctx, experiment_id, question) for question in questions]
    design = stored.design
    written = (
        await ctx.pool.run(size, write_design, design, stored.roster, stored.default_llm) if design else None
    )
    about = Provenance(
        name=shown.name,
        status=shown.status,
        created_at=shown.created_at,
        version=shown.version,
        seed=shown.seed,
        design=written,
        models=[],  # what comes from the cells is added in the pool
        prompts=[],
        calls=shown.usage.calls,
        cost_usd=shown.usage.cost_usd,
        warnings=shown.warnings,
        notes=design.description if design else None,
        conditions=len(layout.conditions) if selection.conditions is not None else None,
    )
    return await ctx.pool.run(size, write_report, about, design, layout.cells, results, fits, evolutions)
