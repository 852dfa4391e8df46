"""`pd-arena seed-agents`."""

import asyncio

from pd_arena.agents.roster import default_agents
from pd_arena.cli.running import command_context
from pd_arena.services.agents import restore_default_agents


def seed() -> None:
    async def command() -> list[str]:
        async with command_context() as ctx:
            return await restore_default_agents(ctx)

    if restored := asyncio.run(command()):
        print(f"Restored {', '.join(restored)}.")
    print(f"All {len(default_agents())} default agents are in place.")
