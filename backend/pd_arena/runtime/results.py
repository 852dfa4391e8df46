"""What an experiment found: results, comparisons, strategies, evolution and the report."""

import asyncio
from collections.abc import Sequence

from pd_arena.analysis.sfem import candidates_named
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.report.page import Provenance, render_report
from pd_arena.experiments.report.prompts import models_of, prompts_of
from pd_arena.experiments.results import strategies
from pd_arena.experiments.results.assembly import curves_of, timelines_against
from pd_arena.experiments.results.comparison import Comparer, Comparison, Question
from pd_arena.experiments.results.document import Curve, Results, Timeline
from pd_arena.experiments.results.evolution import (
    Evolution,
    EvolutionQuestion,
    arena_of,
    conditions_of,
    evolve,
)
from pd_arena.experiments.results.stored import results_json, summaries_of
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.summaries import ROUNDS_A_CELL, cached, digests_of, over_matches
from pd_arena.store.results import analysed_cells, curve_cells
from pd_arena.store.rows import get
from pd_arena.store.tables.games import Experiment
from pd_arena.store.views.experiments import show_experiment

_LATEST_EXPERIMENTS = 3
_MOST_FITS, _MOST_FITTED_MOVES = 60, 30_000_000  # a report should take seconds


class AgentCurve(Curve):
    experiment: int
    experiment_name: str


async def results_text(lab: Lab, experiment_id: int) -> str:
    """`Results` as JSON."""

    async def answer() -> str:
        cells = await lab.db.read(analysed_cells, experiment_id)
        return await lab.pool.run(
            len(cells) * ROUNDS_A_CELL, results_json, cells, await digests_of(lab, cells)
        )

    return await cached(lab, experiment_id, "results", answer)


async def results_of(lab: Lab, experiment_id: int) -> Results:
    return await asyncio.to_thread(Results.model_validate_json, await results_text(lab, experiment_id))


async def timelines_of(lab: Lab, experiment_id: int, opponent: str | None) -> list[Timeline]:
    if opponent is None:
        return (await results_of(lab, experiment_id)).timelines
    cells = strategies.cells_of(opponent, await lab.db.read(analysed_cells, experiment_id))
    digests = await digests_of(lab, cells)
    return await asyncio.to_thread(lambda: timelines_against(opponent, cells, summaries_of(digests)))


async def agent_curves(lab: Lab, slug: str) -> list[AgentCurve]:
    """Newest first."""
    found = []
    for experiment, cells in await lab.db.read(curve_cells, slug, _LATEST_EXPERIMENTS):
        summaries = await asyncio.to_thread(summaries_of, await digests_of(lab, cells))
        found += [
            AgentCurve(**dict(curve), experiment=experiment.id, experiment_name=experiment.name)
            for curve in await asyncio.to_thread(curves_of, cells, summaries)
            if curve.agent == slug
        ]
    return found


async def compare(lab: Lab, experiment_id: int, question: Question) -> Comparison:
    comparer = await asyncio.to_thread(Comparer, question, await lab.db.read(analysed_cells, experiment_id))
    return await asyncio.to_thread(comparer.compare, await over_matches(lab, comparer.cells, comparer.gather))


async def strategies_of(lab: Lab, experiment_id: int, agent: str | None, names: Sequence[str]) -> Strategies:
    candidates = candidates_named(names)
    cells = strategies.cells_of(agent, await lab.db.read(analysed_cells, experiment_id))

    async def answer() -> str:
        gathered = await over_matches(lab, cells, strategies.gather, candidates, agent)
        fits = [
            await lab.pool.run(100 * units.size, strategies.fit, units, candidates)
            for units in await asyncio.to_thread(strategies.join, gathered)
        ]
        return Strategies(fits=fits).model_dump_json()

    # Only the default candidates are kept, so that the cache cannot grow without bound.
    text = await (answer() if names else cached(lab, experiment_id, f"strategies {agent or ''}", answer))
    return Strategies.model_validate_json(text)


async def evolution_of(lab: Lab, experiment_id: int, question: EvolutionQuestion) -> Evolution:
    cells = await lab.db.read(analysed_cells, experiment_id)
    arena = await asyncio.to_thread(arena_of, question, cells)
    summaries = await asyncio.to_thread(summaries_of, await digests_of(lab, arena))
    size = question.population * question.generations * question.runs
    return await lab.pool.run(size, evolve, question, arena, summaries, conditions_of(cells))


async def report_of(lab: Lab, experiment_id: int) -> str:
    shown = await lab.db.read(show_experiment, experiment_id)
    stored = await lab.db.read(get, Experiment, experiment_id)
    cells, results = await lab.db.read(analysed_cells, experiment_id), await results_of(lab, experiment_id)
    small = len(results.standings) <= _MOST_FITS and results.quality.moves <= _MOST_FITTED_MOVES
    fits = (await strategies_of(lab, experiment_id, None, [])).fits if small else None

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
        )
        return render_report(about, results, fits)

    return await asyncio.to_thread(render)
