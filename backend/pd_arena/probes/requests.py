"""What users ask for, and the script and questions that it comes to."""

from collections.abc import Callable, Sequence
from typing import Annotated, cast

from pydantic import Field

from pd_arena.agents.definition import Definition, Llm, LlmAgent, OwnAgent
from pd_arena.agents.entrant import Entrant, enter
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.warnings import prompt_warnings
from pd_arena.game.rules import Game
from pd_arena.llm.parameters import ignored_temperature
from pd_arena.probes import chat, comprehension
from pd_arena.probes.questions import ChatMessage, Kind, Question, Script
from pd_arena.probes.situations import questions, require_probeable
from pd_arena.schema import IsNumber, Name, Seed, Strict, Text

REPEATS_WHEN_SAMPLING = 5

Samples = Annotated[int, Field(ge=1, le=50), IsNumber]

_QUESTIONS: dict[Kind, Callable[[Script], Sequence[Question]]] = {
    "probe": questions,
    "check": comprehension.questions,
    "chat": chat.questions,
}


class _Request(Budget):
    agent: Name = Field(description="A persona's slug.")
    game: Game = Field(Game(), description="The game whose prompt it is shown.")
    llm: Llm | None = Field(None, description="A model in place of the agent's own.")
    seed: Seed = Field(0, description="For a shuffled order of options, and for a check's histories.")

    def _player(self, agent: Definition, default_llm: str) -> Entrant:
        return enter(self.agent, as_persona(agent), default_llm=default_llm, llm=self.llm)


def as_persona(agent: Definition) -> LlmAgent:
    """Return the agent if it reads prompts, and refuse it otherwise."""
    if not agent.needs_model:
        why = "is a policy: its rule is known, and it reads no prompt" if agent.rule() else "reads no prompt"
        raise Invalid(f"{agent.name} {why}. Pick a persona.")
    return cast(LlmAgent, agent)


class ProbeRequest(_Request):
    depth: Annotated[int, Field(ge=1, le=3), IsNumber] = Field(
        2, description="How many rounds the table looks back."
    )
    samples: Samples | None = Field(
        None,
        description="Calls for each situation. Left out: 1 at temperature 0 without shuffling, else 5.",
    )

    def script(self, agent: Definition, default_llm: str) -> Script:
        asked = agent if isinstance(agent, OwnAgent) else as_persona(agent)
        player = enter(self.agent, asked, default_llm=default_llm, llm=self.llm)
        require_probeable(self.game, self.depth)
        varies = not player.model or player.model.temperature or self.game.shuffle_options
        samples = self.samples or (REPEATS_WHEN_SAMPLING if varies else 1)
        return Script(
            kind="probe",
            player=player,
            game=self.game,
            samples=samples,
            seed=self.seed,
            depth=self.depth,
            tests_grudge=True,
        )


class CheckRequest(_Request):
    samples: Samples = Field(3, description="How many histories it is questioned about.")

    def script(self, agent: Definition, default_llm: str) -> Script:
        player = self._player(agent, default_llm)
        script = Script(kind="check", player=player, game=self.game, samples=self.samples, seed=self.seed)
        if not comprehension.questions(script):
            raise Invalid(
                "This 'prompt' shows nothing to ask about. Add {payoffs}, {round} or {history} to it."
            )
        return script


class ChatRequest(Strict):
    messages: list[ChatMessage] = Field([], max_length=200, description="The whole chat so far.")
    message: Text | None = Field(None, description="Short for one more message from the user.")
    llm: Llm | None = None


class AgentChatRequest(ChatRequest, Budget):
    agent: Name = Field(description="A persona's slug.")

    def script(self, agent: Definition, default_llm: str) -> Script:
        player = enter(self.agent, as_persona(agent), default_llm=default_llm, llm=self.llm)
        messages = self.messages + ([ChatMessage(role="user", content=self.message)] if self.message else [])
        if not messages or messages[-1].role != "user":
            raise Invalid(
                "There is nothing to answer. Give a 'message', or end 'messages' with the role 'user'."
            )
        return Script(kind="chat", player=player, game=Game(), samples=1, seed=0, messages=messages)


def questions_of(script: Script) -> Sequence[Question]:
    """List a script's questions. Their numbers count from 1."""
    return _QUESTIONS[script.kind](script)


def script_warnings(script: Script) -> list[str]:
    if script.own_agents:
        return script.game.payoffs.warnings()
    of_the_model = filter(None, [ignored_temperature(script.model)])
    return [*script.game.payoffs.warnings(), *prompt_warnings(script.agent, script.game), *of_the_model]
