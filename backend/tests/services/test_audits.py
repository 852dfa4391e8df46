"""An audit's rows, on each database."""

import asyncio

import pytest
import sqlalchemy as sa

from pd_arena.db.rows import count
from pd_arena.db.tables.audits import AuditItemRow, AuditRow
from pd_arena.services import audits
from pd_arena.services.audits import SampleRequest
from pd_arena.services.experiments import delete_experiment
from pd_arena.services.summaries import cached
from pd_arena.views.audits import audit_record
from tests.support.audits import DESIGN, fill, script
from tests.support.in_process import play_experiment


@pytest.fixture
async def played(ctx, model):
    model.script = script
    return (await play_experiment(ctx, **DESIGN)).id


async def test_draws_at_once_make_one_sample_which_can_be_copied_and_goes_with_its_experiment(ctx, played):
    statements = []
    sa.event.listen(ctx.db.engine, "before_cursor_execute", lambda *event: statements.append(event[2]))
    await asyncio.gather(*(audits.draw_sample(ctx, played, SampleRequest(sample=size)) for size in (4, 6, 6)))
    await audits.score_sheet(ctx, played, fill(await audits.sheet_of(ctx, played), vague="C"))
    assert [each for each in statements if "call.reading" in each]
    assert not [each for each in statements if "call.request" in each]
    record = await ctx.db.read(audit_record, played)
    assert len(record.items) == 6

    await audits.discard_audit(ctx, played)
    saved = record.model_copy(deep=True)
    for item in saved.items:
        item.call += 1000
    await ctx.db.write(
        audits.insert_record, played, saved, {item.call: item.call - 1000 for item in saved.items}
    )
    assert await ctx.db.read(audit_record, played) == record

    await delete_experiment(ctx, played)
    assert [await ctx.db.read(count, table) for table in (AuditRow, AuditItemRow)] == [0, 0]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_results_that_were_being_computed_when_a_label_came_are_not_kept(ctx, played):
    sample = await audits.draw_sample(ctx, played, SampleRequest())

    async def overtaken():
        await audits.set_label(ctx, played, sample.items[0].code, "N")
        return "stale"

    await cached(ctx, played, "results", overtaken)
    assert await cached(ctx, played, "results", lambda: asyncio.sleep(0, "fresh")) == "fresh"
