"""An experiment's methods paragraph."""

import asyncio

from pydantic import Field

from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.experiments.report.methods import Study, methods_paragraph
from pd_arena.schema import Public
from pd_arena.services.context import Context
from pd_arena.services.results import results_of
from pd_arena.services.summaries import analysed_cells


class Methods(Public):
    text: str = Field(description="One paragraph of plain text.")
    audit_unfinished: bool = Field(description="It gives the figures of an audit that lacks some labels.")


async def methods_of(ctx: Context, experiment_id: int) -> Methods:
    stored = await ctx.db.read(get, Experiment, experiment_id)
    cells, results = await ctx.db.read(analysed_cells, experiment_id), await results_of(ctx, experiment_id)
    audit = results.audit
    text = await asyncio.to_thread(methods_paragraph, Study(stored.version, stored.design, cells, results))
    return Methods(text=text, audit_unfinished=audit is not None and audit.labelled < audit.sampled)
