"""`pd-arena seed-agents`."""

import asyncio

from pd_arena.agents.roster import default_agents
from pd_arena.cli.running import command_lab
from pd_arena.store.agents import seed_agents


def seed() -> None:
    async def command() -> list[str]:
        async with command_lab() as lab:
            return await lab.db.write(seed_agents)

    if restored := asyncio.run(command()):
        print(f"Restored {', '.join(restored)}.")
    print(f"All {len(default_agents())} default agents are in place.")
