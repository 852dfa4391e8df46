"""Import and export on both databases, at a size that takes several pages."""

import csv
import io
import sys

import pytest

from pd_arena.errors import Invalid, NotFound
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.services.context import open_context
from pd_arena.services.experiments import remove_experiment
from pd_arena.services.exports import export
from pd_arena.services.imports import import_games

ROWS = [
    {"match": f"{match}", "round": f"{number}", "agent_a": f"a{match // 400}", "agent_b": "b"}
    | {
        "move_a": "CD"[match % 3 == 0],
        "move_b": "C",
        "subject": f"s{match}",
        "reasoning_a": f"{match}.{number}",
    }
    for match in range(450)
    for number in (1, 2)
]
FILE = "\n".join([",".join(ROWS[0]), *(",".join(row.values()) for row in ROWS)]).encode()


@pytest.fixture
async def idle_ctx(database_url, model):
    async with open_context(model.settings(database_url=database_url)) as ctx:
        yield ctx


async def test_every_row_comes_out_once_and_in_order(idle_ctx):
    imported = await import_games(idle_ctx, "Games", FILE, ColumnMapping())
    pieces = [piece async for piece in export(idle_ctx, imported, "rounds", "csv")]
    assert len(pieces) > 3
    exported = list(csv.DictReader(io.StringIO(b"".join(pieces).decode())))
    kept = [name for name in ROWS[0] if name != "match"]
    assert [[row[name] for name in kept] for row in exported] == [
        [row[name] for name in kept] for row in ROWS
    ]


async def test_an_export_breaks_off_with_an_error_if_its_experiment_is_deleted(idle_ctx):
    imported = await import_games(idle_ctx, "Games", FILE, ColumnMapping())
    pieces = export(idle_ctx, imported, "matches", "jsonl")
    await anext(pieces)
    await idle_ctx.db.write(remove_experiment, imported)
    with pytest.raises(NotFound):
        await anext(pieces)


async def test_parquet_without_pyarrow_says_how_to_get_it(idle_ctx, monkeypatch):
    imported = await import_games(idle_ctx, "Games", FILE, ColumnMapping())
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(Invalid, match="pip install pyarrow"):
        await anext(export(idle_ctx, imported, "rounds", "parquet"))
