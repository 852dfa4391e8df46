"""What one process holds open: its settings, database, model clients and process pool."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from pd_arena.llm.clients import Clients
from pd_arena.runtime.pool import Pool
from pd_arena.settings import Settings
from pd_arena.store.database import Database


@dataclass(frozen=True, slots=True)
class Lab:
    settings: Settings
    db: Database
    clients: Clients
    pool: Pool
    # A command that plays its own work, with its own keys, sets this so that no other worker takes it.
    home: str | None = None


@asynccontextmanager
async def open_lab(settings: Settings) -> AsyncIterator[Lab]:
    async with AsyncExitStack() as stack:
        lab = Lab(settings, Database(settings.database_url), Clients(settings), Pool())
        stack.push_async_callback(lab.db.close)
        stack.push_async_callback(lab.clients.aclose)
        stack.callback(lab.pool.close)
        await lab.db.open()
        yield lab
