"""The roster."""

from sqlmodel import Field, SQLModel

from pd_arena.agents.definition import Agent, LlmAgent, PolicyAgent
from pd_arena.store.tables.columns import document, serial


class AgentRow(SQLModel, table=True):
    __tablename__ = "agent"

    id: int = serial()
    slug: str = Field(unique=True)
    definition: LlmAgent | PolicyAgent = document(Agent)
