"""However the cache was built up, the results equal those made afresh from the matches."""

import asyncio

import pytest
import sqlalchemy as sa

from pd_arena.db.rows import count, remove, table
from pd_arena.db.tables.games import CellRow, MatchRow
from pd_arena.db.tables.summaries import AnswerRow, SummaryRow
from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import Extension
from pd_arena.services.experiments import (
    extend_experiment,
    remove_experiment,
    resume_experiment,
    start_experiment,
)
from pd_arena.services.reports import report_of
from pd_arena.services.results import results_of
from pd_arena.services.summaries import keep_up, unsummarised
from pd_arena.views.experiments import show_experiment


async def stopped(ctx, number):
    with ctx.db.feed.subscribe(f"experiment:{number}") as news:
        while (await ctx.db.read(show_experiment, number)).status == "running":
            await news.changed()


async def finished(ctx, number):
    await stopped(ctx, number)
    results, again = await asyncio.gather(results_of(ctx, number), results_of(ctx, number))
    assert results == again
    return results


async def afresh(ctx, number):
    for cache in (AnswerRow, SummaryRow):
        await ctx.db.write(remove, cache)
    return await results_of(ctx, number)


async def test_through_failure_retry_and_extension(ctx, model):
    """Against the coin's D the model says nothing usable, until it is fixed."""
    model.script = lambda request: "Hmm." if "Opponent=D" in request.prompts[0] else "C"
    design = Design(agents=["cooperative"], opponents=["random-50"], replicates=6, seed=1, game={"rounds": 2})
    number = await start_experiment(ctx, design)
    first = await finished(ctx, number)
    assert 0 < first.quality.failed == 6 - first.groups[0].matches < 6
    assert first.groups[0].quality.cooperation_all_rounds == 1
    assert "failed, and count in no result" in await report_of(ctx, number)

    model.script = lambda request: "D" if len(request.prompts) > 1 else "Hmm."
    await resume_experiment(ctx, number)
    retried = await finished(ctx, number)
    assert (retried.quality.failed, retried.groups[0].matches) == (0, 6)
    assert retried.groups[0].quality.cooperation_without_reasked.mean == 1 > retried.curves[0].points[0].mean

    await extend_experiment(ctx, number, Extension(replicates=1, agents=["tft"]))
    extended = await finished(ctx, number)
    assert (extended.quality.completed, await ctx.db.read(unsummarised, number)) == (14, 0)
    assert extended == await afresh(ctx, number)

    await ctx.db.write(remove_experiment, number)
    assert await ctx.db.read(count, SummaryRow) == await ctx.db.read(count, AnswerRow) == 0


async def test_a_cell_larger_than_a_batch_is_read_whole_and_an_old_format_is_ignored(ctx):
    design = Design(agents=["random-50"], replicates=20_050, seed=1, game={"rounds": 2})
    number = await start_experiment(ctx, design)
    await stopped(ctx, number)
    for most_behind, left in ((20_050, 20_050), (20_049, 0)):
        await keep_up(ctx, number, most_behind)
        assert await ctx.db.read(unsummarised, number) == left
    results = await results_of(ctx, number)
    (group,) = results.groups
    assert (group.matches, group.distinct_trajectories) == (20_050, 16)
    assert group.metrics["cooperation"].mean == pytest.approx(0.5, abs=0.01)

    await ctx.db.write(remove, AnswerRow)
    outdate = sa.update(SummaryRow).values(version=0, summary="not a summary")
    await ctx.db.write(lambda session: session.connection().execute(outdate).rowcount)
    assert await results_of(ctx, number) == results


@pytest.mark.parametrize("status", ["completed", "failed"])
async def test_a_match_whose_id_commits_after_higher_ones_is_counted(ctx, status):
    design = Design(agents=["random-50"], opponents=["tft"], replicates=6, seed=1, game={"rounds": 9})
    number = await start_experiment(ctx, design)
    await stopped(ctx, number)
    matches, cells = table(MatchRow), table(CellRow)

    def hold_back(session):
        row = session.connection().execute(matches.select().order_by(matches.c.id)).mappings().first()
        session.connection().execute(matches.delete().where(matches.c.id == row["id"]))
        session.connection().execute(cells.update().values(completed=5))
        return dict(row)

    def commit_late(session, row):
        session.connection().execute(matches.insert().values(row | {"status": status}))
        session.connection().execute(cells.update().values(completed=5 + (status == "completed")))

    late = await ctx.db.write(hold_back)
    assert (await results_of(ctx, number)).quality.completed == 5
    assert await ctx.db.read(count, SummaryRow, SummaryRow.through > late["id"]) == 1
    await ctx.db.write(commit_late, late)
    results = await results_of(ctx, number)
    assert (results.quality.completed + results.quality.failed, results.quality.unfinished) == (6, 0)
    assert await ctx.db.read(unsummarised, number) == 0
    assert results == await afresh(ctx, number)
