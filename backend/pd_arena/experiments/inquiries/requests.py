"""What users ask for, and the script and questions that it comes to."""

from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import Field

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.entrant import Entrant, enter
from pd_arena.agents.model_choice import Llm
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.inquiries import comprehension, probing
from pd_arena.experiments.inquiries.questions import Kind, Question, Script
from pd_arena.experiments.warnings import prompt_warnings
from pd_arena.game.rules import Game
from pd_arena.schema import IsNumber, Name, Seed

REPEATS_WHEN_SAMPLING = 5

Samples = Annotated[int, Field(ge=1, le=50), IsNumber]

_QUESTIONS: dict[Kind, Callable[[Script], Sequence[Question]]] = {
    "probe": probing.questions,
    "check": comprehension.questions,
}


class _Request(Budget):
    agent: Name = Field(description="A persona's slug.")
    game: Game = Field(Game(), description="The game whose prompt it is shown.")
    llm: Llm | None = Field(None, description="A model in place of the agent's own.")
    seed: Seed = Field(0, description="For a shuffled order of options, and for a check's histories.")

    def _player(self, agent: LlmAgent | PolicyAgent, default_llm: str) -> Entrant:
        if not isinstance(agent, LlmAgent):
            raise Invalid(
                f"{agent.name} is a policy: its rule is known, and it reads no prompt. Pick a persona."
            )
        return enter(self.agent, agent, default_llm=default_llm, llm=self.llm)


class ProbeRequest(_Request):
    depth: Annotated[int, Field(ge=1, le=3), IsNumber] = Field(
        2, description="How many rounds the table looks back."
    )
    samples: Samples | None = Field(
        None,
        description="Calls for each situation. Left out: 5 if the model samples or options shuffle, else 1.",
    )

    def script(self, agent: LlmAgent | PolicyAgent, default_llm: str) -> Script:
        player = self._player(agent, default_llm)
        probing.require_probeable(self.game, self.depth)
        varies = bool(player.model and player.model.temperature) or self.game.shuffle_options
        samples = self.samples or (REPEATS_WHEN_SAMPLING if varies else 1)
        return Script(
            kind="probe", player=player, game=self.game, samples=samples, seed=self.seed, depth=self.depth
        )


class CheckRequest(_Request):
    samples: Samples = Field(3, description="How many histories it is questioned about.")

    def script(self, agent: LlmAgent | PolicyAgent, default_llm: str) -> Script:
        player = self._player(agent, default_llm)
        script = Script(kind="check", player=player, game=self.game, samples=self.samples, seed=self.seed)
        if not comprehension.questions(script):
            raise Invalid(
                "This 'prompt' shows nothing to ask about. Add {payoffs}, {round} or {history} to it."
            )
        return script


def questions_of(script: Script) -> Sequence[Question]:
    """Numbered from 1."""
    return _QUESTIONS[script.kind](script)


def script_warnings(script: Script) -> list[str]:
    return [*script.game.payoffs.warnings(), *prompt_warnings(script.agent, script.game)]
