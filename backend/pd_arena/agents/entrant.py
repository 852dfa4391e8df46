"""An agent as it sat down to play. Cells store it, so editing or deleting the agent never changes history."""

from typing import Literal

from pydantic import ConfigDict, Field

from pd_arena.agents.definition import Agent, LlmAgent, PolicyAgent
from pd_arena.agents.model_choice import ModelChoice, as_choice
from pd_arena.errors import Invalid
from pd_arena.game.machine import Machine
from pd_arena.schema import Public


class Entrant(Public):
    model_config = ConfigDict(frozen=True)

    slug: str
    name: str
    kind: Literal["llm", "policy", "imported", "human"]
    agent: Agent | None = Field(
        None, description="The definition at the time; null for a person or an imported player."
    )
    rule: Machine | None = Field(None, description="A policy's machine, or the rule of a persona's type.")
    model: ModelChoice | None = Field(None, description="The model that plays; null where none does.")
    simulated: bool = Field(False, description="A persona played by its rule and not by a model.")
    persona_type: str | None = None
    alpha: float | None = None


HUMAN = Entrant(slug="human", name="You", kind="human")


def enter(
    slug: str,
    agent: LlmAgent | PolicyAgent,
    *,
    default_llm: str,
    llm: str | ModelChoice | None = None,
    temperature: float | None = None,
    simulate: bool = False,
) -> Entrant:
    """Seat an agent. `llm` replaces its model, and `temperature` overrides every other."""
    common = {"slug": slug, "name": agent.name, "kind": agent.kind, "agent": agent, "rule": agent.rule()}
    if isinstance(agent, PolicyAgent):
        return Entrant.model_validate({**common, "alpha": agent.alpha})
    common["persona_type"] = agent.persona_type
    if simulate:
        if agent.rule() is None:
            raise Invalid(
                f"'{slug}' is a custom persona, so it has no rule to simulate. "
                "Play it with a model, with 'simulate' off, or give it another persona_type."
            )
        return Entrant.model_validate({**common, "simulated": True})
    choice = as_choice(llm or agent.llm or default_llm)
    if temperature is None:
        temperature = agent.temperature if choice.temperature is None else choice.temperature
    return Entrant.model_validate({**common, "model": choice.model_copy(update={"temperature": temperature})})
