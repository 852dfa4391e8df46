"""Adding and editing agents, with their models checked against this server's providers."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import Session

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.model_choice import as_choice
from pd_arena.llm.endpoints import split_model
from pd_arena.runtime.lab import Lab
from pd_arena.settings import Settings
from pd_arena.store import agents as store
from pd_arena.store.views.agents import AgentPublic, show_agent


def _require_known_provider(settings: Settings, agent: LlmAgent | PolicyAgent) -> None:
    """Known, not set up: an agent may be written before its key is at hand."""
    if isinstance(agent, LlmAgent) and agent.llm:
        split_model(settings, as_choice(agent.llm).model)


async def add_agents(lab: Lab, agents: Sequence[LlmAgent | PolicyAgent]) -> list[AgentPublic]:
    for agent in agents:
        _require_known_provider(lab.settings, agent)
    return [show_agent(row) for row in await lab.db.write(store.add_agents, agents)]


async def edit_agent(lab: Lab, slug: str, changes: Mapping[str, Any]) -> AgentPublic:
    def edit(session: Session) -> AgentPublic:
        row = store.edit_agent(session, slug, changes)
        if "llm" in changes:
            _require_known_provider(lab.settings, row.definition)
        return show_agent(row)

    return await lab.db.write(edit)
