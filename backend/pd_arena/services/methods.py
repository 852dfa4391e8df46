"""An experiment's methods paragraph."""

from pydantic import Field

from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.experiments.report.extent import write_methods
from pd_arena.schema import Public
from pd_arena.services.context import Context
from pd_arena.services.results import selected_pieces
from pd_arena.services.summaries import ROUNDS_A_CELL, analysed_cells
from pd_arena.views.audits import reader_audit


class Methods(Public):
    text: str = Field(description="One paragraph of plain text.")
    audit_unfinished: bool = Field(description="It gives the figures of an audit that lacks some labels.")


async def methods_of(ctx: Context, experiment_id: int) -> Methods:
    stored = await ctx.db.read(get, Experiment, experiment_id)
    cells, audit = (
        await ctx.db.read(analysed_cells, experiment_id),
        await ctx.db.read(reader_audit, experiment_id),
    )
    totals = await selected_pieces(ctx, experiment_id, lambda _: None)
    size = len(cells) * ROUNDS_A_CELL
    text = await ctx.pool.run(size, write_methods, stored.version, stored.design, cells, totals)
    return Methods(text=text, audit_unfinished=audit is not None and audit.labelled < audit.sampled)
