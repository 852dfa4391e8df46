"""What users ask for, and the script and questions that it comes to."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, cast

from pydantic import Field

from pd_arena.agents.definition import Definition, Llm, LlmAgent, ModelChoice, Opponent, OwnAgent
from pd_arena.agents.entrant import Entrant, enter
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.prompt_warnings import logprobs_warning, prompt_warnings
from pd_arena.game.kinds import payoff_warnings
from pd_arena.game.rules import Game
from pd_arena.llm.parameters import ignored_temperature
from pd_arena.llm.trial import try_game
from pd_arena.probes import chat, comprehension
from pd_arena.probes.distilling import ProbeRow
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
    opponent: Opponent = Field(Opponent(), description="For templates that speak of the opponent.")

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
        description="Calls for each situation. Left out: 1 at temperature 0 or with `logprobs`, and else, or with "
        "shuffling, 5.",
    )

    def script(self, agent: Definition, default_llm: str) -> Script:
        asked = agent if isinstance(agent, OwnAgent) else as_persona(agent)
        player = enter(self.agent, asked, default_llm=default_llm, llm=self.llm)
        require_probeable(self.game, self.depth)
        if player.persona:
            try_game(self.game, player.persona, self.opponent)
        model = player.model
        varies = (
            not model
            or (model.temperature and not _reads_chances(model, self.game))
            or self.game.shuffle_options
        )
        samples = self.samples or (REPEATS_WHEN_SAMPLING if varies else 1)
        return Script(
            kind="probe",
            player=player,
            game=self.game,
            samples=samples,
            seed=self.seed,
            depth=self.depth,
            tests_grudge=True,
            opponent=self.opponent,
        )


class CheckRequest(_Request):
    samples: Samples = Field(3, description="How many histories it is questioned about.")

    def script(self, agent: Definition, default_llm: str) -> Script:
        player = self._player(agent, default_llm)
        try_game(self.game, as_persona(agent), self.opponent)
        script = Script(
            kind="check",
            player=player,
            game=self.game,
            samples=self.samples,
            seed=self.seed,
            opponent=self.opponent,
        )
        if not comprehension.questions(script):
            raise Invalid(
                "This 'prompt' shows nothing to ask about. Add {payoffs}, {round} or {history} to it."
                if self.game.prompt
                else "This round template shows nothing to ask about. Have it read payoffs, round or history."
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
    game = script.game
    seat = ["The game is not symmetric, and these questions are put to seat A."] * (not game.symmetric)
    if script.own_agents:
        return [*payoff_warnings(game), *seat]
    of_the_model = [
        ignored_temperature(script.model),
        *(_of_chances(script) if script.kind == "probe" else ()),
    ]
    of_prompts = prompt_warnings(script.agent, game, reads_moves=script.kind == "probe")
    return [*payoff_warnings(game), *seat, *of_prompts, *filter(None, of_the_model)]


def sampled_rows_warning(script: Script, table: Sequence[ProbeRow]) -> list[str]:
    """The warning for a probe that counted on token probabilities, and did not get them everywhere."""
    sampled = sum(row.n > 0 and not row.from_logprobs for row in table)
    if not (sampled and script.player.model and _reads_chances(script.model, script.game)):
        return []
    return [
        f"In {sampled} of {len(table)} situations a reply had no token probabilities or did not open with its "
        "move, so the chance there rests on the replies alone. Set 'answer' to exact, or take more samples."
    ]


def _reads_chances(model: ModelChoice, game: Game) -> bool:
    return bool(model.logprobs) and not logprobs_warning(model, game)


def _of_chances(script: Script) -> Iterator[str | None]:
    yield logprobs_warning(script.model, script.game)
    if _reads_chances(script.model, script.game) and script.model.temperature != 1:
        yield (
            "Token probabilities are a model's chances at temperature 1. At another temperature it plays by "
            "other chances than this table's, so set the temperature to 1 if you mean to test the copy."
        )
