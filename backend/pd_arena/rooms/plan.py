"""What a lecturer asks for, and the plan that a room keeps: its game, and who is met in each stage."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from pd_arena.agents.definition import Llm
from pd_arena.agents.entrant import HUMAN, Entrant
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.game.rules import Game
from pd_arena.schema import IsNumber, Name, Public, Strict

MOST_STUDENTS = 1_000
MOST_STAGES = 20
MOST_ROUNDS = 200  # in a stage, which a phone shows whole
USUAL_ROUNDS = 10
LEAST_AGENT_SECONDS = 20  # under a timer. A class's calls wait their turn at the provider

PEOPLE = HUMAN.model_copy(update={"name": "People"})

Form = Literal["peer", "agent", "mixed"]
Seconds = Annotated[float, Field(gt=0, le=3600), IsNumber]


class Mixed(Strict):
    """A stage in which some students meet an agent, and the others each other."""

    mixed: Name = Field(description="The agent that a share of the class meets without being told.")
    share: Annotated[float, Field(gt=0, lt=1), IsNumber] = 0.5


def _with_length(game: Any) -> Any:
    """A class cannot play the usual 100 rounds, nor 10,000 if play stops by chance."""
    if isinstance(game, dict) and "rounds" not in game:
        return {**game, "rounds": MOST_ROUNDS if game.get("stop_probability") else USUAL_ROUNDS}
    return game


class RoomRequest(Budget):
    name: Name = "Class"
    game: Annotated[Game, BeforeValidator(_with_length)] = Game(rounds=USUAL_ROUNDS)
    schedule: list[Name | Mixed] = Field(
        min_length=1,
        max_length=MOST_STAGES,
        description="Each stage is `peer`, an agent's slug, or `{mixed: slug, share}`. "
        "The word `mixed` is half of the class against the filler.",
    )
    llm: Llm | None = Field(None, description="The model for every persona.")
    simulate: bool = Field(False, description="Play each persona by its rule, with no model.")
    filler: Name = Field("tft", description="It takes an odd seat, and the place of a partner who has left.")
    seconds_per_round: Seconds | None = Field(None, description="Left out, there is no timer.")

    @model_validator(mode="after")
    def _can_be_played_on_phones(self) -> Self:
        if self.game.chat or self.game.identity == "persistent":
            raise Invalid("Students only choose moves, so a room has no 'chat', and its 'identity' is fresh.")
        if self.game.rounds > MOST_ROUNDS:
            raise Invalid(f"A stage may have {MOST_ROUNDS} rounds at most. Lower 'rounds'.")
        if HUMAN.slug in self.slugs:
            raise Invalid("'human' is no agent. For students to meet each other, name the stage 'peer'.")
        return self

    @property
    def stages(self) -> list[tuple[Form, str | None, float]]:
        """Each stage's form, its agent's slug, and the share of the class that meets that agent."""
        words: dict[str, tuple[Form, str | None, float]] = {
            "peer": ("peer", None, 0),
            "mixed": ("mixed", self.filler, 0.5),
        }
        return [
            ("mixed", each.mixed, each.share)
            if isinstance(each, Mixed)
            else words.get(each, ("agent", each, 1))
            for each in self.schedule
        ]

    @property
    def slugs(self) -> list[str]:
        return list(dict.fromkeys([*(slug for _, slug, _ in self.stages if slug), self.filler]))


class Stage(Public):
    """One match for every student, and whom they meet in it."""

    form: Form
    agent: Entrant | None = Field(description="Null in a peer stage.")
    share: float = Field(description="Of the class, that meets the agent.")


class RoomPlan(Public):
    """What a room plays. The agents are copies, so that an edit during the class changes nothing."""

    model_config = ConfigDict(frozen=True)

    game: Game
    stages: list[Stage]
    filler: Entrant
    seconds_per_round: float | None

    @property
    def seconds_for_agents(self) -> float | None:
        return self.seconds_per_round and max(self.seconds_per_round, LEAST_AGENT_SECONDS)

    @property
    def agents(self) -> list[Entrant]:
        return [*(stage.agent for stage in self.stages if stage.agent), self.filler]
