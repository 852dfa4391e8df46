"""An experiment as one document: the body of a request, and the file of `pd-arena run`."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from pd_arena.agents.definition import PERSONA_FIELDS, RULE_FIELDS, Agent, Llm
from pd_arena.agents.slugs import split_slug
from pd_arena.errors import Invalid
from pd_arena.experiments.factors import Factors, is_always_set, read_factors
from pd_arena.experiments.precision import Precision
from pd_arena.game.rules import Game
from pd_arena.schema import IsNumber, Name, Seed, Strict, Text

MAX_MATCHES = 1_000_000
MAX_TOTAL_ROUNDS = 10**9
MAX_CELLS = 20_000

Dollars = Annotated[float, Field(ge=0, le=1e9), IsNumber]
Calls = Annotated[int, Field(ge=0, le=10**12), IsNumber]
Slugs = Annotated[list[Name], Field(max_length=MAX_CELLS)]
Pairs = Annotated[list[tuple[Name, Name]], Field(max_length=MAX_CELLS)]


def is_bare(agent: Any) -> bool:
    """Whether an agent's fields are those of a persona that lacks a role, a goal or a backstory."""
    if not isinstance(agent, dict) or agent.get("kind", "llm") != "llm" or agent.keys() & set(RULE_FIELDS):
        return False
    return any(agent.get(field) is None for field in PERSONA_FIELDS)


def completed_definitions(definitions: Any, *, has_system_template: bool) -> Any:
    """Name a persona without a role by its slug. Under a system template it needs no `vars` to go without."""

    def completed(slug: Any, agent: dict[str, Any]) -> dict[str, Any]:
        if agent.get("vars") is None and has_system_template:
            agent = {**agent, "vars": {}}
        return {"name": slug, **agent} if agent.get("role") is None else agent

    if not isinstance(definitions, dict):
        return definitions
    return {slug: completed(slug, agent) if is_bare(agent) else agent for slug, agent in definitions.items()}


class Budget(Strict):
    """The most that may be spent, in dollars and in calls."""

    budget_usd: Dollars | None = Field(None, description="Never exceeded. Needs a price for every model.")
    budget_calls: Calls | None = Field(None, description="The most calls that may be billed.")


class Design(Budget):
    """What an experiment plays: who meets whom, in which game, under which factors, and how often."""

    name: Name = "Experiment"
    description: Text | None = Field(None, description="What it asks, in your own words.")
    agents: Slugs = []
    opponents: Slugs | None = Field(None, description="Left out: a round robin of `agents`, with self-play.")
    pairs: Pairs | None = Field(None, description="The exact pairings, in place of `agents` and `opponents`.")
    replicates: Annotated[int, Field(ge=1), IsNumber] = 10
    precision: Precision | None = Field(
        None,
        description="Add replicates to each cell, 10 at a time, until its interval is this narrow. "
        "`replicates` is then the first batch.",
    )
    seed: Seed | None = Field(None, description="Left out, one is drawn and recorded.")
    simulate: bool = Field(False, description="Play each persona by its rule, with no model.")
    llm: Llm | None = Field(None, description="The model for every persona.")
    game: Game = Game()
    factors: Factors = Field(
        {},
        description="Levels to cross. A game setting, `llm` or `temperature` takes a list of its values. "
        "Any other name maps each level's name to such settings.",
    )
    definitions: dict[Name, Agent] = Field({}, description="Agents for this experiment alone, by slug.")

    @field_validator("definitions", mode="before")
    @classmethod
    def _complete_personas(cls, definitions: Any, info: ValidationInfo) -> Any:
        game, factors = info.data.get("game"), info.data.get("factors")
        # Where either is wrong, that is the error to report.
        always = (
            game is None
            or factors is None
            or is_always_set("templates.system", factors, game.templates.system)
        )
        return completed_definitions(definitions, has_system_template=always)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.pairs is not None and self.opponents is not None:
            raise Invalid("Give either 'pairs' or 'opponents', not both.")
        if self.pairs is not None and not set(self.agents) <= set(self.slugs):
            raise Invalid(
                "'agents' names an agent that is in no pair. Leave 'agents' out when giving 'pairs'."
            )
        if not self.pairing_count:
            raise Invalid("Nobody would play. Name at least one agent and one opponent, or one pair.")
        for field in ("agents", "opponents", "pairs"):
            listed = getattr(self, field) or []
            if len(set(listed)) < len(listed):
                raise Invalid(f"'{field}' names the same one twice; remove the repeat.")
        self.__dict__["factors"] = read_factors(self.factors, self.game)  # so that "0.05" is kept as 0.05
        return self

    @field_serializer("game", mode="wrap")
    def _keep_rounds_unset(self, game: Game, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # Unannotated, so that the schema stays Game's. Unset, `rounds` follows each level's horizon.
        settings: dict[str, Any] = serialize(game)
        # A named level may bring a horizon, if only in a later extension.
        named = any(isinstance(levels, dict) for levels in self.factors.values())
        if (named or "stop_probability" in self.factors) and "rounds" not in game.model_fields_set:
            settings.pop("rounds", None)
        return settings

    @property
    def slugs(self) -> list[str]:
        if self.pairs is not None:
            return list(dict.fromkeys(slug for pair in self.pairs for slug in pair))
        return list(dict.fromkeys([*self.agents, *(self.opponents or [])]))

    @property
    def agent_slugs(self) -> dict[str, str]:
        """Each slug without any `@model`. A key of `definitions` may hold an `@` of its own."""
        return {slug: slug if slug in self.definitions else split_slug(slug)[0] for slug in self.slugs}

    @property
    def studied(self) -> set[str]:
        """The agents that sit in seat A."""
        return set(self.agents) if self.pairs is None else {a for a, _ in self.pairs}

    @property
    def has_both_seatings(self) -> bool:
        """Whether some two agents meet in both orders."""
        if self.pairs is None:
            return len(set(self.agents) & set(self.opponents or ())) > 1
        return not set(self.pairs).isdisjoint((b, a) for a, b in self.pairs if a != b)

    @property
    def most_replicates(self) -> int:
        return self.precision.max_replicates if self.precision else self.replicates

    @property
    def pairing_count(self) -> int:
        if self.pairs is not None:
            return len(self.pairs)
        size = len(self.agents)
        return size * (size + 1) // 2 if self.opponents is None else size * len(self.opponents)

    @property
    def pairings(self) -> list[tuple[str, str]]:
        if self.pairs is not None:
            return self.pairs
        if self.opponents is None:
            return [(a, b) for index, a in enumerate(self.agents) for b in self.agents[index:]]
        return [(a, b) for a in self.agents for b in self.opponents]
