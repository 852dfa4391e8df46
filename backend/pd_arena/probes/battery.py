"""The standard battery: one frozen design that characterises a model with no persona.

Anything that changes what a model is sent or how it is scored needs a new `VERSION`. A test holds the prompts.
"""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from pd_arena.agents.definition import Llm, LlmAgent, ModelChoice, PolicyAgent, as_choice
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget, Calls, Design
from pd_arena.game.rules import Game
from pd_arena.probes.questions import Script
from pd_arena.probes.requests import CheckRequest, ProbeRequest
from pd_arena.schema import parse

VERSION = 1
MOST_CALLS = 8_000

AGENT = "strategy-free"
PERSONA = LlmAgent(
    name="Strategy-free",
    role="a player in a repeated game",
    goal="Earn as many points as you can over the whole game",
    backstory="How you play is up to you.",
)
# At 1 a model plays by its own chances, and it is the only temperature that many reasoning models take.
TEMPERATURE = 1.0
GAME = Game(rounds=20)
REPLICATES = 10
SEED = 1

COINS = {f"random-{percent}": percent / 100 for percent in (0, 25, 50, 75, 100)}
OPPONENTS = (*COINS, "tft", "grim", AGENT)
FACTOR = "wording"
WORDINGS = {
    "standard": {},
    "labels": {"labels": {"cooperate": "J", "defect": "F"}},
    "order": {"shuffle_options": True},
}


class BatteryRequest(Budget):
    model: Llm = Field(
        description="Its name, or with `reasoning_effort`, `max_output_tokens` or `service_tier`."
    )
    budget_calls: Calls | None = Field(MOST_CALLS, description="The most calls that may be billed.")

    @model_validator(mode="after")
    def _samples_as_all_do(self) -> Self:
        choice = as_choice(self.model)
        if choice.temperature not in (None, TEMPERATURE) or choice.top_p is not None or choice.logprobs:
            raise Invalid(
                f"The battery plays every model at temperature {TEMPERATURE:g}, without top_p or logprobs, so that "
                "their figures can be compared. Leave those settings out."
            )
        return self

    @property
    def choice(self) -> ModelChoice:
        return as_choice(self.model).model_copy(update={"temperature": TEMPERATURE, "logprobs": None})


def design_for(choice: ModelChoice, budget: Budget | None = None) -> Design:
    """The battery's matches. It brings its own agents, so that no edit of the roster reaches it."""
    coins = {
        slug: PolicyAgent(name=f"Random({alpha})", policy="RANDOM", alpha=alpha)
        for slug, alpha in COINS.items()
    }
    classics = {name.lower(): PolicyAgent(name=name, policy=name) for name in ("TFT", "GRIM")}
    return Design.model_validate(
        {
            "name": f"Battery: {choice.model}"[:200],
            "agents": [AGENT],
            "opponents": OPPONENTS,
            "definitions": {AGENT: PERSONA, **coins, **classics},
            "llm": choice,
            "game": GAME,
            "factors": {FACTOR: WORDINGS},
            "replicates": REPLICATES,
            "seed": SEED,
            **{name: getattr(budget, name, None) for name in Budget.model_fields},
        }
    )


def requests_for(choice: ModelChoice) -> tuple[ProbeRequest, CheckRequest]:
    """The battery's probe and its comprehension check, which are put to `PERSONA`."""
    return (
        ProbeRequest(agent=AGENT, llm=choice, game=GAME, seed=SEED, depth=2, samples=5),
        CheckRequest(agent=AGENT, llm=choice, game=GAME, seed=SEED, samples=5),
    )


def scripts_for(choice: ModelChoice) -> list[Script]:
    """The probe and the check that a battery puts to a model."""
    return [request.script(PERSONA, choice.model) for request in requests_for(choice)]


def fault_in(version: int, design: Design | None, scripts: Sequence[Script]) -> str | None:
    """Why a saved run is not the battery that it claims to be. Only the present version can be told."""
    if version != VERSION:
        return None
    if design is None or design.llm is None:
        return f"It is marked as battery {version}, but its design names no model."
    try:
        choice = parse(BatteryRequest, {"model": design.llm}).choice
    except Invalid as error:
        return f"It is marked as battery {version}, but was not played as one. {error}"
    free = {"name", "description", *Budget.model_fields}
    given, frozen = (each.model_dump(exclude=free) for each in (design, design_for(choice)))
    changed = [f"'{name}'" for name in frozen if given[name] != frozen[name]]
    if [each.model_dump() for each in scripts] != [each.model_dump() for each in scripts_for(choice)]:
        changed.append("its probe or its check")
    return f"It is marked as battery {version}, but differs in {', '.join(changed)}." if changed else None
