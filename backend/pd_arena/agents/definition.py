"""What an agent is: a persona with the model that plays it, a policy, or the record of the user's own code."""

import json
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    JsonValue,
    StringConstraints,
    Tag,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticKnownError

from pd_arena.agents.custom_policies import AnyCase, MemoryOne, States, machine_of
from pd_arena.agents.lookup import Lookup, lookup_machine
from pd_arena.game.policies import PERSONA_RULES, POLICIES, Machine, random_policy
from pd_arena.schema import MAX_SEED, MAX_TEXT, IsNumber, Name, Probability, Strict, Text, storable

Temperature = Annotated[float, Field(ge=0, le=2), IsNumber]

PersonaType = Literal["cooperative", "tit_for_tat", "selfish", "forgiving", "random", "custom"]

CUSTOM = "CUSTOM"
CUSTOM_FORMS = ("memory_one", "lookup", "states")
RULE_FIELDS = ("policy", "alpha", *CUSTOM_FORMS)


class ModelChoice(Strict):
    """A model, and the settings with which it is called."""

    model: Name = Field(
        description="`provider/model`, or a bare name: `claude-*` is Anthropic, others OpenAI."
    )
    temperature: Temperature | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    max_output_tokens: Annotated[int, Field(ge=1, le=200_000), IsNumber] | None = None
    top_p: Probability | None = None
    service_tier: Annotated[str, StringConstraints(pattern="^[a-z_]{1,40}$")] | None = Field(
        None, description="Such as `flex`. A call is priced by the tier that answered it."
    )
    logprobs: bool | None = Field(None, description="Record the model's own chance of cooperating.")


def _form(value: object) -> str:
    return "<choice>" if isinstance(value, dict | ModelChoice) else "<name>"


# Tags in angle brackets are left out of error messages.
Llm = Annotated[
    Annotated[Name, Tag("<name>")] | Annotated[ModelChoice, Tag("<choice>")], Discriminator(_form)
]


def as_choice(llm: str | ModelChoice) -> ModelChoice:
    return ModelChoice(model=llm) if isinstance(llm, str) else llm


def _small_and_storable(values: dict[str, JsonValue]) -> dict[str, JsonValue]:
    text = json.dumps(values, ensure_ascii=False)
    if len(text) > MAX_TEXT:
        raise ValueError(f"should have at most {MAX_TEXT:,} characters in all; shorten it")
    if storable(text) != text:
        raise ValueError("holds a character that is not text; remove it")
    return values


Vars = Annotated[
    dict[str, JsonValue],
    AfterValidator(_small_and_storable),
    Field(description="Any values, which a game's templates read as `agent.vars` and `opponent.vars`."),
]
PERSONA_FIELDS = ("role", "goal", "backstory")


class Opponent(Strict):
    """What a template may tell a model of the other player."""

    name: Name = "Opponent"
    vars: Vars = {}


class LlmAgent(Strict):
    """A persona: a role, a goal and a backstory, which a model plays.

    One with `vars` may leave those three out. It then plays only in games with a system template.
    """

    needs_model: ClassVar[bool] = True

    name: Name
    kind: Literal["llm"] = "llm"
    vars: Vars | None = None
    role: Text | None = Field(None, validate_default=True)
    goal: Text | None = Field(None, validate_default=True)
    backstory: Text | None = Field(None, validate_default=True)
    llm: Llm | None = Field(None, description="Left out, the server's default model plays.")
    temperature: Temperature = 0.0
    persona_type: PersonaType = "custom"
    system_prompt_override: Text | None = Field(
        None, description="Sent as the whole system prompt, in place of role, backstory and goal."
    )

    @field_validator(*PERSONA_FIELDS)
    @classmethod
    def _needed_without_vars(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is None and info.data.get("vars", {}) is None:
            raise PydanticKnownError("missing")
        return text

    @model_validator(mode="after")
    def _one_temperature(self) -> Self:
        """The model's temperature becomes the agent's, so that the one shown and edited is the one played."""
        if isinstance(self.llm, ModelChoice):
            rest = self.llm.model_copy(update={"temperature": None})
            if self.llm.temperature is not None:
                self.__dict__["temperature"] = self.llm.temperature
            self.__dict__["llm"] = rest.model if rest == ModelChoice(model=rest.model) else rest
        return self

    @property
    def own_model(self) -> str | None:
        """The name of the model that it asks for, if it names one."""
        return as_choice(self.llm).model if self.llm else None

    def rule(self) -> Machine | None:
        """The rule that `simulate` plays and that adherence is measured against."""
        return PERSONA_RULES.get(self.persona_type)


class Origin(Strict):
    """The probe that a policy was distilled from."""

    probe: Annotated[int, Field(ge=0, le=MAX_SEED), IsNumber]
    agent: Name = Field(description="The slug of the persona that was probed.")
    model: Name | None = None


class PolicyAgent(Strict):
    """A built-in `policy`, or one's own as `memory_one`, `lookup` or `states`."""

    needs_model: ClassVar[bool] = False
    own_model: ClassVar[None] = None

    name: Name
    kind: Literal["policy"] = "policy"
    policy: Name = Field(CUSTOM, description="A built-in policy such as TFT or RANDOM, in any letter case.")
    alpha: Probability | None = Field(None, description="For RANDOM: the chance of cooperating.")
    description: Text | None = Field(None, description="The rule in words.")
    source: Text | None = Field(None, description="Where the strategy was published.")
    origin: Origin | None = None
    memory_one: Annotated[MemoryOne, AnyCase] | None = None
    lookup: Lookup | None = Field(
        None,
        description="The chance of C by the last rounds, such as `CD xD`: oldest first, own move first, x for "
        "either move. The longest key that fits applies. `start` is the first round, and `default` all else.",
    )
    states: States | None = Field(None, description="A state machine. Play starts in the first state.")
    vars: Vars | None = None

    @model_validator(mode="before")
    @classmethod
    def _alpha_in_brackets(cls, data: Any) -> Any:
        policy = data.get("policy") if isinstance(data, dict) else None
        found = isinstance(policy, str) and re.fullmatch(r"(?i)random ?\(([0-9.,]+)\)", policy.strip())
        if not found:
            return data
        if data.get("alpha") is not None:
            raise ValueError("'alpha' is also given in the brackets of 'policy'; keep one of the two.")
        return {**data, "policy": "RANDOM", "alpha": found[1].replace(",", ".")}

    @field_validator("policy")
    @classmethod
    def _known(cls, policy: str) -> str:
        if policy.upper() not in (*POLICIES, CUSTOM):
            raise ValueError(f"this is not a known policy; use one of {', '.join(POLICIES)}")
        return policy.upper()

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        given = [name for name in CUSTOM_FORMS if getattr(self, name) is not None]
        if len(given) + (self.policy != CUSTOM) != 1:
            raise ValueError(
                "Give a policy exactly one of 'policy' (such as TFT), 'memory_one', 'lookup' or 'states'."
            )
        if self.policy == "RANDOM":
            self.__dict__["alpha"] = 0.5 if self.alpha is None else self.alpha
        elif self.alpha is not None:
            raise ValueError(f"'alpha' belongs to the RANDOM policy, not to {self.policy}; remove it.")
        self.rule()  # refuses a table with gaps, or states that lead nowhere
        return self

    def rule(self) -> Machine:
        if self.memory_one is not None:
            return self.memory_one.machine()
        if self.lookup is not None:
            return lookup_machine(self.lookup)
        if self.states is not None:
            return machine_of(self.states)
        return POLICIES[self.policy] if self.alpha is None else random_policy(self.alpha)


class OwnAgent(Strict):
    """The record of an agent whose moves come from outside. It holds no path and no address."""

    needs_model: ClassVar[bool] = False
    own_model: ClassVar[None] = None

    name: Name
    kind: Literal["function", "remote", "axelrod"]
    description: Text | None = None
    function: Name | None = Field(None, description="The name of the function, or of Axelrod's class.")
    source_hash: str | None = Field(None, description="The SHA-256 of a function's source.")
    earlier_hashes: tuple[str, ...] = Field((), description="Of other code that played here before this.")

    @property
    def has_memory(self) -> bool:
        """Whether it can keep notes between rounds that are stored with its match."""
        return self.kind != "axelrod"

    def rule(self) -> None:
        return None


def _by_kind(data: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    """Chosen here, so that an error names the field `role` and not the union's `llm.role`."""
    if not isinstance(data, dict):
        return handler(data)
    kind = data.get("kind", "policy" if data.keys() & set(RULE_FIELDS) else "llm")
    if kind == "policy":
        return PolicyAgent.model_validate(data)
    if kind == "llm":
        role = data.get("role")
        return LlmAgent.model_validate(
            {"name": role.strip()[:200], **data} if isinstance(role, str) else data
        )
    return handler(data)


Agent = Annotated[LlmAgent | PolicyAgent, Discriminator("kind"), WrapValidator(_by_kind)]
# Whatever can play. A request can define only an `Agent`.
Definition = LlmAgent | PolicyAgent | OwnAgent
AnyAgent = Annotated[Definition, Discriminator("kind"), WrapValidator(_by_kind)]


def plays_alike(one: Definition, other: Definition) -> bool:
    """Whether two definitions differ only in what no match depends on, such as a name or a description."""
    if isinstance(one, PolicyAgent) and isinstance(other, PolicyAgent):
        return one.rule() == other.rule()
    if isinstance(one, OwnAgent) and isinstance(other, OwnAgent):
        return (one.kind, one.source_hash) == (other.kind, other.source_hash)
    return one.model_copy(update={"name": other.name}) == other
