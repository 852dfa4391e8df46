"""What an agent is: a persona for a language model, or a policy."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from pd_arena.agents.model_choice import Llm, ModelChoice, Temperature
from pd_arena.game.machine import Machine
from pd_arena.game.policies import PERSONA_RULES, POLICIES, random_policy
from pd_arena.schema import Name, Probability, Strict, Text

PersonaType = Literal["cooperative", "tit_for_tat", "selfish", "forgiving", "random", "custom"]


class LlmAgent(Strict):
    name: Name
    kind: Literal["llm"] = "llm"
    role: Text
    goal: Text
    backstory: Text
    llm: Llm | None = Field(None, description="Left out, the server's default model plays.")
    temperature: Temperature = 0.0
    persona_type: PersonaType = "custom"
    system_prompt_override: Text | None = Field(
        None, description="Sent as the whole system prompt, in place of role, backstory and goal."
    )

    @model_validator(mode="after")
    def _one_temperature(self) -> Self:
        """The model's temperature becomes the agent's, so that the one shown and edited is the one played."""
        if isinstance(self.llm, ModelChoice):
            rest = self.llm.model_copy(update={"temperature": None})
            if self.llm.temperature is not None:
                self.__dict__["temperature"] = self.llm.temperature
            self.__dict__["llm"] = rest.model if rest == ModelChoice(model=rest.model) else rest
        return self

    def rule(self) -> Machine | None:
        """The rule that `simulate` plays and that adherence is measured against."""
        return PERSONA_RULES.get(self.persona_type)


class PolicyAgent(Strict):
    name: Name
    kind: Literal["policy"] = "policy"
    policy: Name = Field(description="A built-in policy such as TFT or RANDOM, in any letter case.")
    alpha: Probability | None = Field(None, description="For RANDOM: the chance of cooperating.")

    @field_validator("policy")
    @classmethod
    def _known(cls, policy: str) -> str:
        if policy.upper() not in POLICIES:
            raise ValueError(f"is not a known policy; use one of {', '.join(POLICIES)}")
        return policy.upper()

    @model_validator(mode="before")
    @classmethod
    def _fair_coin_by_default(cls, data: Any) -> Any:
        if (
            isinstance(data, dict)
            and str(data.get("policy")).upper() == "RANDOM"
            and data.get("alpha") is None
        ):
            return {**data, "alpha": 0.5}
        return data

    @model_validator(mode="after")
    def _alpha_is_for_random(self) -> Self:
        if self.alpha is not None and self.policy != "RANDOM":
            raise ValueError(f"'alpha' belongs to the RANDOM policy, not to {self.policy}; remove it.")
        return self

    def rule(self) -> Machine:
        return POLICIES[self.policy] if self.alpha is None else random_policy(self.alpha)


Agent = Annotated[LlmAgent | PolicyAgent, Field(discriminator="kind")]
