"""However the cache was built up, the results equal those made afresh from the matches."""

import asyncio

import pytest
import sqlalchemy as sa

from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import Extension
from pd_arena.runtime.experiments import extend_experiment, resume_experiment, start_experiment
from pd_arena.runtime.results import report_of, results_of
from pd_arena.runtime.summaries import keep_up
from pd_arena.store.experiments import delete_experiment
from pd_arena.store.results import unsummarised
from pd_arena.store.rows import count, remove
from pd_arena.store.tables.summaries import AnswerRow, SummaryRow
from pd_arena.store.views.experiments import show_experiment


async def stopped(lab, number):
    with lab.db.feed.subscribe(f"experiment:{number}") as news:
        while (await lab.db.read(show_experiment, number)).status == "running":
            await news.changed()


async def finished(lab, number):
    await stopped(lab, number)
    results, again = await asyncio.gather(results_of(lab, number), results_of(lab, number))
    assert results == again
    return results


async def afresh(lab, number):
    for cache in (AnswerRow, SummaryRow):
        await lab.db.write(remove, cache)
    return await results_of(lab, number)


async def test_through_failure_retry_and_extension(lab, model):
    """Against the coin's D the model says nothing usable, until it is mended."""
    model.script = lambda request: "Hmm." if "Opponent=D" in request.prompts[0] else "C"
    design = Design(agents=["cooperative"], opponents=["random-50"], replicates=6, seed=1, game={"rounds": 2})
    number = await start_experiment(lab, design)
    first = await finished(lab, number)
    assert 0 < first.quality.failed == 6 - first.groups[0].matches < 6
    assert first.groups[0].quality.cooperation_all_rounds == 1
    assert "failed, and count in no result" in await report_of(lab, number)

    model.script = lambda request: "D" if len(request.prompts) > 1 else "Hmm."
    await resume_experiment(lab, number)
    retried = await finished(lab, number)
    assert (retried.quality.failed, retried.groups[0].matches) == (0, 6)
    assert retried.groups[0].quality.cooperation_without_reasked.mean == 1 > retried.curves[0].points[0].mean

    await extend_experiment(lab, number, Extension(replicates=1, agents=["tft"]))
    extended = await finished(lab, number)
    assert (extended.quality.completed, await lab.db.read(unsummarised, number)) == (14, 0)
    assert extended == await afresh(lab, number)

    await lab.db.write(delete_experiment, number)
    assert await lab.db.read(count, SummaryRow) == await lab.db.read(count, AnswerRow) == 0


async def test_a_cell_larger_than_a_batch_is_read_whole_and_an_old_format_is_ignored(lab):
    design = Design(agents=["random-50"], replicates=20_050, seed=1, game={"rounds": 2})
    number = await start_experiment(lab, design)
    await stopped(lab, number)
    for most_behind, left in ((20_050, 20_050), (20_049, 0)):
        await keep_up(lab, number, most_behind)
        assert await lab.db.read(unsummarised, number) == left
    results = await results_of(lab, number)
    (group,) = results.groups
    assert (group.matches, group.distinct_trajectories) == (20_050, 16)
    assert group.metrics["cooperation"].mean == pytest.approx(0.5, abs=0.01)

    await lab.db.write(remove, AnswerRow)
    outdate = sa.update(SummaryRow).values(version=0, summary="not a summary")
    await lab.db.write(lambda session: session.connection().execute(outdate).rowcount)
    assert await results_of(lab, number) == results
