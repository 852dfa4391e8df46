"""`pd-arena seed-agents`."""

import asyncio

from pd_arena.agents.roster import default_agents
from pd_arena.runtime.lab import open_lab
from pd_arena.settings import load_settings
from pd_arena.store.agents import seed_agents


def seed() -> None:
    async def command() -> list[str]:
        async with open_lab(load_settings()) as lab:
            return await lab.db.write(seed_agents)

    if restored := asyncio.run(command()):
        print(f"Restored {', '.join(restored)}.")
    print(f"All {len(default_agents())} default agents are in place.")
