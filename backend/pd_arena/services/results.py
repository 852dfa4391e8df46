"""What an experiment found: results, comparisons, strategies and evolution."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from sqlmodel import Session, col, select

from pd_arena.agents.definition import Definition, OwnAgent, plays_alike
from pd_arena.agents.slugs import split_slug
from pd_arena.db.rows import get
from pd_arena.db.tables.games import CellRow, Experiment, as_analysed
from pd_arena.experiments.importing.points import ASSUMED
from pd_arena.experiments.results import cells as analysed
from pd_arena.experiments.results import strategies
from pd_arena.experiments.results.assembly import curves_of, timelines_against
from pd_arena.experiments.results.comparison import Comparer, Comparison, ComparisonQuestion
from pd_arena.experiments.results.document import Curve, Results, Timeline
from pd_arena.experiments.results.evolution import (
    Evolution,
    EvolutionQuestion,
    arena_of,
    conditions_of,
    evolve,
)
from pd_arena.experiments.results.pairs import Pairs, PairsComparer, PairsQuestion
from pd_arena.experiments.results.stored import results_json, summaries_of
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.services.agents import own_definition
from pd_arena.services.candidates import candidates_for
from pd_arena.services.context import Context
from pd_arena.services.summaries import (
    ROUNDS_A_CELL,
    analysed_cells,
    cached,
    digests_of,
    over_matches,
)
from pd_arena.views.agents import find_agent, took_part
from pd_arena.views.audits import reader_audit

_LATEST_EXPERIMENTS = 3
_EXPERIMENTS_SEARCHED = 50


class AgentCurve(Curve):
    experiment: int
    experiment_name: str


async def results_text(ctx: Context, experiment_id: int) -> str:
    """`Results` as JSON."""

    async def answer() -> str:
        cells = await ctx.db.read(analysed_cells, experiment_id)
        experiment = await ctx.db.read(get, Experiment, experiment_id)
        assumed = [warning for warning in experiment.warnings if ASSUMED in warning]
        precision = experiment.design.precision if experiment.design else None
        write = partial(
            results_json, precision=precision, audit=await ctx.db.read(reader_audit, experiment_id)
        )
        digests = await digests_of(ctx, cells)
        return await ctx.pool.run(len(cells) * ROUNDS_A_CELL, write, cells, digests, assumed)

    return await cached(ctx, experiment_id, "results", answer)


async def results_of(ctx: Context, experiment_id: int) -> Results:
    return await asyncio.to_thread(Results.model_validate_json, await results_text(ctx, experiment_id))


async def timelines_of(ctx: Context, experiment_id: int, opponent: str | None) -> list[Timeline]:
    if opponent is None:
        return (await results_of(ctx, experiment_id)).timelines
    cells = strategies.cells_of(opponent, await ctx.db.read(analysed_cells, experiment_id))
    digests = await digests_of(ctx, cells)
    return await asyncio.to_thread(lambda: timelines_against(opponent, cells, summaries_of(digests)))


async def agent_curves(ctx: Context, slug: str) -> list[AgentCurve]:
    """An agent's cooperation curves from its latest experiments, newest first."""
    found, own = [], await own_definition(ctx, slug)
    for experiment, cells in await ctx.db.read(curve_cells, slug, _LATEST_EXPERIMENTS, own):
        summaries = await asyncio.to_thread(summaries_of, await digests_of(ctx, cells))
        found += [
            AgentCurve(**dict(curve), experiment=experiment.id, experiment_name=experiment.name)
            for curve in await asyncio.to_thread(curves_of, cells, summaries)
            if split_slug(curve.agent)[0] == slug
        ]
    return found


async def compare(ctx: Context, experiment_id: int, question: ComparisonQuestion) -> Comparison:
    comparer = await asyncio.to_thread(Comparer, question, await ctx.db.read(analysed_cells, experiment_id))
    return await asyncio.to_thread(comparer.compare, await over_matches(ctx, comparer.cells, comparer.gather))


async def compare_pairs(ctx: Context, experiment_id: int, question: PairsQuestion) -> Pairs:
    comparer = await asyncio.to_thread(
        PairsComparer, question, await ctx.db.read(analysed_cells, experiment_id)
    )
    return await asyncio.to_thread(comparer.compare, await over_matches(ctx, comparer.cells, comparer.gather))


async def strategies_of(
    ctx: Context,
    experiment_id: int,
    agent: str | None,
    names: Sequence[str],
    definitions: Mapping[str, Definition] | None = None,
) -> Strategies:
    candidates = await candidates_for(ctx, experiment_id, names, definitions or {})
    cells = strategies.cells_of(agent, await ctx.db.read(analysed_cells, experiment_id))

    async def answer() -> str:
        gathered = await over_matches(ctx, cells, strategies.gather, candidates, agent)
        fits = [
            await ctx.pool.run(100 * units.size, strategies.fit, units, candidates)
            for units in await asyncio.to_thread(strategies.join, gathered)
        ]
        return Strategies(fits=fits).model_dump_json()

    # Only the default candidates are kept, since a policy can be edited and the cache must stay bounded.
    text = await (answer() if names else cached(ctx, experiment_id, f"strategies {agent or ''}", answer))
    return Strategies.model_validate_json(text)


async def evolution_of(ctx: Context, experiment_id: int, question: EvolutionQuestion) -> Evolution:
    cells = await ctx.db.read(analysed_cells, experiment_id)
    arena = await asyncio.to_thread(arena_of, question, cells)
    summaries = await asyncio.to_thread(summaries_of, await digests_of(ctx, arena))
    size = question.population * question.generations * question.runs
    return await ctx.pool.run(size, evolve, question, arena, summaries, conditions_of(cells))


def curve_cells(
    session: Session, slug: str, most: int, registered: OwnAgent | None = None
) -> list[tuple[Experiment, list[analysed.Cell]]]:
    """The latest experiments in which an agent of the roster, as it now is, met Random opponents of several α."""
    present, plays = registered or find_agent(session, slug).definition, took_part(slug)
    latest = select(Experiment).where(
        col(Experiment.id).in_(select(CellRow.experiment_id).where(plays, CellRow.completed > 0)),
        col(Experiment.design).is_not(None),
        col(Experiment.elsewhere).is_(None),
    )
    found = []
    for experiment in session.exec(
        latest.order_by(col(Experiment.id).desc()).limit(_EXPERIMENTS_SEARCHED)
    ).all():
        if slug not in experiment.roster or not plays_alike(present, experiment.roster[slug]):
            continue
        rows = session.exec(select(CellRow).where(CellRow.experiment_id == experiment.id, plays))
        met = [(cell, (cell.b if cell.a.agent_slug == slug else cell.a).alpha) for cell in rows]
        if len({alpha for _, alpha in met} - {None}) > 1:
            found.append((experiment, [as_analysed(cell) for cell, alpha in met if alpha is not None]))
            if len(found) == most:
                break
    return found
