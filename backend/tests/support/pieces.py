"""Large writes in small pieces. As a program, it stalls in an import and a deletion, to be killed there."""

import asyncio
import sys
from collections import Counter

from sqlmodel import SQLModel, func, select

from pd_arena.db import bulk
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.services.context import open_context
from pd_arena.services.experiments import delete_experiment
from pd_arena.services.imports import import_games
from pd_arena.services.pieces import Hidden
from pd_arena.settings import Settings

SMALL_PIECE = 3000
GAMES = (
    "match,round,agent_a,agent_b,move_a,move_b,reasoning_a\n"
    + "".join(
        f"{match},{number},ann{match % 3},bo,{'CD'[match * number % 2]},C,Why {match} {number}\n"
        for match in range(18)
        for number in range(1, 41 if match == 7 else 2)
    )
).encode()


def import_some(ctx):
    return import_games(ctx, "Games", GAMES, ColumnMapping())


def stored(session):
    """How many rows each table has, hidden or not."""
    tables = {
        name: each for name, each in SQLModel.metadata.tables.items() if name not in ("worker", "provider")
    }
    return {name: session.scalar(select(func.count()).select_from(each)) for name, each in tables.items()}


def after_each_piece(look):
    """A `Hidden.write_and_pause` that awaits `look` in place of the pause."""

    async def write_and_look(hidden, piece):
        result = await hidden.write(piece)
        await look(hidden)
        return result

    return write_and_look


async def _stall(url, experiment_id):
    pieces = Counter()

    async def stall(hidden):
        pieces[hidden.experiment.id] += 1
        if pieces[hidden.experiment.id] == 4:
            print("stalled", flush=True)
            await asyncio.Event().wait()

    bulk.PIECE_BYTES, Hidden.write_and_pause = SMALL_PIECE, after_each_piece(stall)
    async with open_context(Settings(database_url=url), processes=False) as ctx:
        await asyncio.gather(import_some(ctx), delete_experiment(ctx, experiment_id))


if __name__ == "__main__":
    asyncio.run(_stall(sys.argv[1], int(sys.argv[2])))
