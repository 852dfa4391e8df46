"""What an experiment found: results, comparisons, strategies and evolution."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import aclosing
from functools import partial

from sqlmodel import Session, col, select

from pd_arena.agents.definition import Definition, OwnAgent, plays_alike
from pd_arena.agents.slugs import split_slug
from pd_arena.db.rows import get
from pd_arena.db.tables.games import CellRow, Experiment, as_analysed
from pd_arena.experiments.exporting.formats import Format, open_writer
from pd_arena.experiments.exporting.summaries import page_of_part, schema_of
from pd_arena.experiments.exporting.tables import Table
from pd_arena.experiments.importing.points import ASSUMED
from pd_arena.experiments.results import cells as analysed
from pd_arena.experiments.results import strategies
from pd_arena.experiments.results.assembly import curves_of
from pd_arena.experiments.results.cells import factor_key
from pd_arena.experiments.results.comparison import Comparer, Comparison, ComparisonQuestion
from pd_arena.experiments.results.document import Curve, Results, Timeline
from pd_arena.experiments.results.evolution import (
    Evolution,
    EvolutionQuestion,
    arena_of,
    conditions_of,
    evolve,
)
from pd_arena.experiments.results.layout import ResultsLayout, layout_of
from pd_arena.experiments.results.pairs import Pairs, PairsComparer, PairsQuestion
from pd_arena.experiments.results.parts import (
    WrittenPart,
    frame_of,
    pieces_of,
    write_part,
    write_timelines,
    write_totals,
)
from pd_arena.experiments.results.selection import EVERYTHING, WHOLE, Narrowing, Selection, selection_of
from pd_arena.experiments.results.stored import summaries_of
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.schema import storable
from pd_arena.services.agents import own_definition
from pd_arena.services.candidates import candidates_for
from pd_arena.services.context import Context
from pd_arena.services.pool import in_order
from pd_arena.services.summaries import (
    ROUNDS_A_CELL,
    TOTALS,
    analysed_cells,
    cached,
    count_cells,
    digests_of,
    over_matches,
    over_parts,
)
from pd_arena.views.agents import find_agent, took_part
from pd_arena.views.audits import reader_audit

_MOST_CELLS_STORED = 1000
_LATEST_EXPERIMENTS = 3
_EXPERIMENTS_SEARCHED = 50


class AgentCurve(Curve):
    experiment: int
    experiment_name: str


async def layout_for(ctx: Context, experiment_id: int) -> ResultsLayout:
    return await asyncio.to_thread(layout_of, await ctx.db.read(analysed_cells, experiment_id))


async def results_pieces(ctx: Context, experiment_id: int, narrowing: Narrowing = WHOLE) -> list[bytes]:
    """`Results` as JSON, in pieces. A large answer is not stored, since writing it would hold up other writes."""
    if narrowing != WHOLE or await ctx.db.read(count_cells, experiment_id) > _MOST_CELLS_STORED:
        return await selected_pieces(ctx, experiment_id, partial(selection_of, narrowing))

    async def answer() -> str:
        return b"".join(await selected_pieces(ctx, experiment_id, lambda _: EVERYTHING)).decode()

    return [(await cached(ctx, experiment_id, "results", answer)).encode()]


async def selected_pieces(
    ctx: Context, experiment_id: int, select: Callable[[ResultsLayout], Selection | None]
) -> list[bytes]:
    """Only the selected conditions are read, once the totals over all of them are stored. None selects no rows."""
    made: list[tuple[Selection | None, list[WrittenPart]]] = []

    async def with_totals() -> str:
        layout = await layout_for(ctx, experiment_id)
        experiment, selection = await ctx.db.read(get, Experiment, experiment_id), select(layout)
        assumed = [warning for warning in experiment.warnings if ASSUMED in warning]
        precision = experiment.design.precision if experiment.design else None
        parts = layout.parts(layout.conditions)
        written = [each async for each in over_parts(ctx, parts, write_part, selection, True, precision)]
        made.append((selection, written))
        size, subtotals = len(layout.cells) * ROUNDS_A_CELL, [each.subtotals for each in written]
        return await ctx.pool.run(size, write_totals, layout.players, subtotals, precision, assumed)

    totals = await cached(ctx, experiment_id, TOTALS, with_totals)
    if made:
        ((selection, written),) = made
    else:
        layout = await layout_for(ctx, experiment_id)
        parts = layout.parts(selection.conditions_in(layout)) if (selection := select(layout)) else []
        written = [each async for each in over_parts(ctx, parts, write_part, selection, False, None)]
    audit = await ctx.db.read(reader_audit, experiment_id)
    return list(
        pieces_of(await ctx.pool.run(len(totals), frame_of, totals, selection or EVERYTHING, audit), written)
    )


async def results_text(ctx: Context, experiment_id: int) -> str:
    """`Results` as JSON."""
    return b"".join(await results_pieces(ctx, experiment_id)).decode()


async def results_of(ctx: Context, experiment_id: int) -> Results:
    """The whole as objects, which a server must not ask of an experiment that may be large."""
    return await asyncio.to_thread(Results.model_validate_json, await results_text(ctx, experiment_id))


async def results_table(
    ctx: Context, experiment_id: int, table: Table, format: Format
) -> AsyncIterator[bytes]:
    """The summary or the standings as a file, in pieces."""
    layout = await layout_for(ctx, experiment_id)
    schema = schema_of([condition.factors for condition in layout.conditions], table)
    writer = await asyncio.to_thread(open_writer, format, schema)
    async with aclosing(
        over_parts(ctx, layout.parts(layout.conditions), page_of_part, schema, table)
    ) as pages:
        async for page in pages:
            yield await asyncio.to_thread(writer.write, page)
    yield await asyncio.to_thread(writer.finish)


async def timelines_of(ctx: Context, experiment_id: int, opponent: str | None) -> list[Timeline]:
    return list(map(Timeline.model_validate_json, await timeline_texts(ctx, experiment_id, opponent)))


async def timeline_texts(
    ctx: Context, experiment_id: int, opponent: str | None, levels: Sequence[str] = ()
) -> list[bytes]:
    """Each `Timeline` as JSON, so that only those of one page need be parsed."""
    layout = await layout_for(ctx, experiment_id)
    selection = selection_of(Narrowing(opponent=[opponent] if opponent else [], level=list(levels)), layout)
    parts = layout.parts(selection.conditions_in(layout))
    return [each async for part in over_parts(ctx, parts, write_timelines, opponent) for each in part]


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
    gathered = await over_matches(ctx, comparer.cells, comparer.gather)
    return await ctx.pool.run(len(comparer.cells) * ROUNDS_A_CELL, comparer.compare, gathered)


async def compare_pairs(ctx: Context, experiment_id: int, question: PairsQuestion) -> Pairs:
    comparer = await asyncio.to_thread(
        PairsComparer, question, await ctx.db.read(analysed_cells, experiment_id)
    )
    gathered = await over_matches(ctx, comparer.cells, comparer.gather)
    return await ctx.pool.run(len(comparer.cells) * ROUNDS_A_CELL, comparer.compare, gathered)


async def strategies_of(
    ctx: Context,
    experiment_id: int,
    agent: str | None,
    names: Sequence[str],
    definitions: Mapping[str, Definition] | None = None,
) -> Strategies:
    text = await strategies_text(ctx, experiment_id, agent, names, definitions)
    return await asyncio.to_thread(Strategies.model_validate_json, text)


async def strategies_text(
    ctx: Context,
    experiment_id: int,
    agent: str | None,
    names: Sequence[str],
    definitions: Mapping[str, Definition] | None = None,
    levels: Sequence[str] = (),
) -> str:
    """`Strategies` as JSON."""
    candidates = await candidates_for(ctx, experiment_id, names, definitions or {})

    async def answer() -> str:
        layout = await layout_for(ctx, experiment_id)
        selection = selection_of(Narrowing(level=list(levels)), layout)
        chosen = {number for each in selection.conditions_in(layout) for number in each.cells}
        cells = [cell for cell in strategies.cells_of(agent, layout.cells) if cell.id in chosen]
        gathered = await over_matches(ctx, cells, strategies.gather, candidates, agent)
        joined = await asyncio.to_thread(strategies.join, gathered)
        batches = strategies.batches_of(
            [each for each in joined if selection.has_levels(factor_key(each.subject.factors))]
        )
        work = (
            ctx.pool.run(strategies.cost_of(batch), strategies.write_fits, batch, candidates)
            for batch in batches
        )
        return '{"fits":[' + ",".join([fits async for fits in in_order(work)]) + "]}"

    # Only the default candidates at all levels are kept, since a policy can be edited and the cache must stay bounded.
    return await (
        answer()
        if names or levels
        else cached(ctx, experiment_id, f"strategies {storable(agent or '')}", answer)
    )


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
