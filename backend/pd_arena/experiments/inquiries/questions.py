"""What every inquiry is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.agents.model_choice import ModelChoice
from pd_arena.game.rules import Game
from pd_arena.llm.asking import Answer, Ask, CallKey
from pd_arena.llm.conversation import Conversation, Reading, Reply
from pd_arena.schema import Public

Kind = Literal["probe", "check"]


class Script(Public):
    """All that an inquiry's questions are made from.

    Answers are stored by the question's number, so a script must give the same list in every version.
    """

    kind: Kind
    player: Entrant
    game: Game
    samples: int
    seed: int
    depth: int = 0

    @property
    def agent(self) -> LlmAgent:
        assert isinstance(self.player.agent, LlmAgent)
        return self.player.agent

    @property
    def model(self) -> ModelChoice:
        assert self.player.model is not None
        return self.player.model


@dataclass(frozen=True, slots=True)
class Finding:
    value: str | None  # None: no reply stated an answer
    text: str | None
    reasked: bool


class Question(Protocol):
    @property
    def prompt(self) -> str: ...

    async def put(self, script: Script, ask: Ask) -> Finding: ...


def numbered(ask: Ask, number: int) -> Ask:
    """Logs calls under a question's number, where a match's have their round."""

    async def renumbered(
        key: CallKey, model: ModelChoice, conversation: Conversation, read: Callable[[Reply], Reading], /
    ) -> Answer:
        return await ask(key._replace(round=number), model, conversation, read)

    return renumbered
