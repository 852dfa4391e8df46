"""What one process holds open: its settings, database, model clients and process pool."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Concatenate, ParamSpec, TypeVar

from sqlmodel import Session

from pd_arena.agents.own import Implementation, of_registered
from pd_arena.agents.roster import default_agents
from pd_arena.agents.slugs import RESERVED
from pd_arena.db.database import Database
from pd_arena.db.engine import parse_url
from pd_arena.errors import Invalid
from pd_arena.jobs.match_limits import MatchLimits
from pd_arena.llm.clients import Clients
from pd_arena.services.pool import ProcessPool
from pd_arena.settings import Settings
from pd_arena.views.agents import built_in_agents, roster_slugs

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Context:
    """The first argument of every service."""

    settings: Settings
    db: Database
    clients: Clients
    pool: ProcessPool
    home: str | None = None  # see `pinned_worker`
    opened_at: float = field(default_factory=time.time)
    faults: dict[str, str] = field(default_factory=dict)  # by part of the worker, why it is out of order
    own_agents: Mapping[str, Implementation] = field(default_factory=dict)  # by slug
    match_limits: MatchLimits = field(default_factory=MatchLimits)

    @property
    def process_id(self) -> str:
        return self.db.process_id

    @property
    def is_sqlite(self) -> bool:
        return self.db.is_sqlite

    @property
    def pinned_worker(self) -> str | None:
        """The only worker that may play what is started through this context. None lets any worker play it."""
        return self.home

    def pinned(self) -> "Context":
        """A context whose work only this process plays, with its own keys, as a command's is."""
        return replace(self, home=self.process_id)

    def with_agents(self, agents: Mapping[str, Implementation]) -> "Context":
        """A context that also has these functions. No other process does, so its work is pinned."""
        return replace(self.pinned(), own_agents={**self.own_agents, **agents}) if agents else self


def reader(query: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Context, P], Awaitable[T]]:
    """Make a service of a view, for a feature that has nothing to add to it."""
    return lambda ctx, /, *args, **named: ctx.db.read(lambda session: query(session, *args, **named))


def with_absolute_database(settings: Settings) -> Settings:
    url = parse_url(settings.database_url)
    is_file = url.drivername == "sqlite"
    return settings.model_copy(update={"database_url": url.render_as_string()}) if is_file else settings


@asynccontextmanager
async def open_context(settings: Settings, *, processes: bool = True) -> AsyncIterator[Context]:
    """Open the database, migrating it if need be, and close everything when the block ends.

    Without `processes`, heavy work is done in threads.
    """
    async with AsyncExitStack() as stack:
        ctx = Context(settings, Database(settings.database_url), Clients(settings), ProcessPool(processes))
        stack.push_async_callback(ctx.db.close)
        stack.push_async_callback(ctx.clients.aclose)
        stack.callback(ctx.pool.close)
        await ctx.db.open()
        yield replace(ctx, own_agents=await _registered_agents(ctx)) if settings.agents else ctx


async def _registered_agents(ctx: Context) -> dict[str, Implementation]:
    taken = {*RESERVED, *default_agents(), *built_in_agents(), *await ctx.db.read(roster_slugs)}
    for slug in taken & ctx.settings.agents.keys():
        raise Invalid(f"PD_ARENA_AGENTS names '{slug}', and another agent has that slug. Choose a new one.")
    return {
        slug: await asyncio.to_thread(of_registered, slug, registered)
        for slug, registered in ctx.settings.agents.items()
    }
