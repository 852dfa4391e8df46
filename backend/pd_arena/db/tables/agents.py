"""The roster."""

from typing import Literal

from sqlmodel import Field, SQLModel

from pd_arena.agents.definition import Agent, Definition, LlmAgent, PolicyAgent, plays_alike
from pd_arena.db.tables.columns import document, serial

Version = Literal["present", "earlier"]


class AgentRow(SQLModel, table=True):
    __tablename__ = "agent"

    id: int = serial()
    slug: str = Field(unique=True)
    definition: LlmAgent | PolicyAgent = document(Agent)
    # What was played under its slug before this was another agent's. 0 for those that come with PD Arena.
    created_at: float = Field(default=0, sa_column_kwargs={"server_default": "0"})

    def version_of(self, played: Definition | None, when: float) -> Version | None:
        """Whether a definition that played under this slug is this agent as it is, as it was, or neither."""
        if played is None or played.kind != self.definition.kind or when < self.created_at:
            return None
        return "present" if plays_alike(self.definition, played) else "earlier"
