"""Importing a CSV of games played elsewhere. A large file is read in another process."""

from pd_arena.experiments.importing.games import read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import ImportPreview, preview_games
from pd_arena.runtime.lab import Lab
from pd_arena.store.imports import PackedImport, add_import, pack_import

_BYTES_A_ROUND = 10


async def import_games(lab: Lab, name: str, data: bytes, mapping: ColumnMapping) -> int:
    """The new experiment's id."""
    packed = await lab.pool.run(len(data) / _BYTES_A_ROUND, _read, data, mapping)
    return await lab.db.write(add_import, name, packed)


async def preview_import(lab: Lab, data: bytes, mapping: ColumnMapping) -> ImportPreview:
    return await lab.pool.run(len(data) / _BYTES_A_ROUND, preview_games, data, mapping)


def _read(data: bytes, mapping: ColumnMapping) -> PackedImport:
    return pack_import(read_games(data, mapping))
