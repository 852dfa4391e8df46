"""What an experiment found: results, comparisons and estimated strategies."""

import asyncio
from collections.abc import Sequence

from pd_arena.analysis.sfem import candidates_named
from pd_arena.experiments.results import strategies
from pd_arena.experiments.results.assembly import curves_of, timelines_against
from pd_arena.experiments.results.comparison import Comparer, Comparison, Question
from pd_arena.experiments.results.document import Curve, Results, Timeline
from pd_arena.experiments.results.stored import results_json, summaries_of
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.summaries import ROUNDS_A_CELL, cached, digests_of, over_matches
from pd_arena.store.results import analysed_cells, curve_cells

_LATEST_EXPERIMENTS = 3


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
