"""Streaming an experiment's data."""

import asyncio
from collections.abc import AsyncIterator

from pd_arena.experiments.exporting.formats import Format, open_writer
from pd_arena.experiments.exporting.tables import Table
from pd_arena.runtime.lab import Lab
from pd_arena.store.exports import START, begin_export, read_page


async def export(lab: Lab, experiment_id: int, table: Table, format: Format) -> AsyncIterator[bytes]:
    """The file in pieces. A missing experiment or a missing pyarrow is raised before the first."""
    begun = await lab.db.read(begin_export, experiment_id, table)
    writer = await asyncio.to_thread(open_writer, format, begun.schema)
    cursor = START
    while found := await lab.db.read(read_page, begun, cursor):
        page, cursor = found
        yield await asyncio.to_thread(writer.write, page)
    yield await asyncio.to_thread(writer.finish)
