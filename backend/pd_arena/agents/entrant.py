"""An agent as it sat down to play. Cells store it, so editing or deleting the agent never changes history."""

from dataclasses import dataclass
from operator import not_
from typing import Any, Literal

from pydantic import ConfigDict, Field, computed_field

from pd_arena.agents.definition import (
    AnyAgent,
    Definition,
    LlmAgent,
    ModelChoice,
    OwnAgent,
    PolicyAgent,
    as_choice,
)
from pd_arena.agents.slugs import split_slug
from pd_arena.errors import Invalid
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game
from pd_arena.schema import Public

PlayedBy = Literal["policy", "simulated", "model", "human", "imported", "function", "remote", "axelrod"]


class Traits(Public):
    """What the rest of PD Arena may know of a kind of player. Ask these, and never test the kind."""

    model_config = ConfigDict(frozen=True)

    runs_in_batch: bool = Field(
        False, description="A state machine makes its moves, so they need no worker's loop."
    )
    costs_money: bool = Field(False, description="Each of its moves is a call to a model.")
    makes_calls: bool = Field(False, description="Each of its moves is a call, with a row in the call log.")
    runs_in_thread: bool = Field(False, description="Code in the worker's process makes its moves.")
    is_own: bool = Field(
        False, description="It is the user's own code or server, so only a process that has it can play it."
    )
    reads_horizon: bool = Field(False, description="It is no model, yet is told an announced length.")
    waits_for_person: bool = Field(False, description="Play stands still until somebody sends its move.")
    can_play: bool = Field(True, description="False for a player that is known only from a file.")


TRAITS: dict[PlayedBy, Traits] = {
    "policy": Traits(runs_in_batch=True),
    "simulated": Traits(runs_in_batch=True),
    "model": Traits(costs_money=True, makes_calls=True),
    "human": Traits(waits_for_person=True),
    "imported": Traits(can_play=False),
    "function": Traits(is_own=True, runs_in_thread=True),
    "axelrod": Traits(is_own=True, runs_in_thread=True, reads_horizon=True),
    "remote": Traits(is_own=True, makes_calls=True),
}
# What follows a player's name in figures and reports, so that a rule is never taken for a model.
NAME_SUFFIXES: dict[PlayedBy, str] = {"simulated": " (simulated)"}


class Entrant(Public):
    """An agent in a seat, with what makes its moves there."""

    model_config = ConfigDict(frozen=True)

    slug: str
    name: str
    kind: Literal["llm", "policy", "imported", "human", "function", "remote", "axelrod"]
    agent: AnyAgent | None = Field(
        None, description="The definition at the time; null for a person or an imported player."
    )
    rule: Machine | None = Field(None, description="A policy's machine, or the rule of a persona's type.")
    model: ModelChoice | None = Field(None, description="The model that plays; null where none does.")
    simulated: bool = Field(False, description="A persona played by its rule and not by a model.")
    persona_type: str | None = None
    alpha: float | None = None
    persona_slug: str | None = Field(
        None,
        exclude_if=not_,
        description="Where `slug` is `slug@model`: the persona's own, as in the roster.",
    )

    @property
    def agent_slug(self) -> str:
        """The slug of its agent, without any `@model`."""
        return self.persona_slug or self.slug

    @property
    def played_by(self) -> PlayedBy:
        """What makes its moves. It is the key to `TRAITS`, and to the table in `worker/players.py`."""
        return ("simulated" if self.simulated else "model") if self.kind == "llm" else self.kind

    @computed_field  # type: ignore[prop-decorator]
    @property
    def traits(self) -> Traits:
        return TRAITS[self.played_by]

    @property
    def persona(self) -> LlmAgent | None:
        """The persona whose prompts are sent to a model, if one plays."""
        return self.agent if self.model and isinstance(self.agent, LlmAgent) else None

    @property
    def own(self) -> OwnAgent | None:
        """The record of the user's own code or server, if that plays."""
        return self.agent if isinstance(self.agent, OwnAgent) else None


HUMAN = Entrant(slug="human", name="You", kind="human")


def needs_no_model(slug: str) -> Invalid:
    """The error for `slug@model` where the agent is no persona."""
    return Invalid(f"'{slug}' is no persona, so no model can play it. Leave out the @ and the model's name.")


def enter(
    slug: str,
    agent: Definition,
    *,
    default_llm: str,
    llm: str | ModelChoice | None = None,
    temperature: float | None = None,
    simulate: bool = False,
    literal: bool = False,
) -> Entrant:
    """Seat an agent. `llm` replaces its model, and `temperature` overrides every other.

    The model's name in `slug@model` outranks that in `llm`. A `literal` slug is all the agent's own, `@` or not.
    """
    common = {"slug": slug, "name": agent.name, "kind": agent.kind, "agent": agent, "rule": agent.rule()}
    persona_slug, model = (slug, None) if literal else split_slug(slug)
    if model is not None:
        if not agent.needs_model:
            raise needs_no_model(persona_slug)
        if not model:
            raise Invalid(f"'{slug}' names no model. Write one after the @, as in {slug}ollama/llama3.2.")
        common |= {"name": f"{agent.name} ({model})", "persona_slug": persona_slug}
    if isinstance(agent, OwnAgent):
        return Entrant.model_validate(common)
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
    if model:
        own = as_choice(agent.llm or model)
        choice = own.model_copy(update={**choice.model_dump(exclude_none=True), "model": model})
    if temperature is None:
        temperature = agent.temperature if choice.temperature is None else choice.temperature
    return Entrant.model_validate({**common, "model": choice.model_copy(update={"temperature": temperature})})


@dataclass(frozen=True, slots=True)
class Matchup:
    """A cell before it is stored."""

    a: Entrant
    b: Entrant
    game: Game
    factors: dict[str, Any]

    @property
    def models(self) -> list[ModelChoice]:
        return [entrant.model for entrant in (self.a, self.b) if entrant.model]

    @property
    def runs_in_batch(self) -> bool:
        return self.a.traits.runs_in_batch and self.b.traits.runs_in_batch

    @property
    def own_agents(self) -> dict[str, OwnAgent]:
        return {each.slug: each.own for each in (self.a, self.b) if each.own}
