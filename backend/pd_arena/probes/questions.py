"""What a probe, a comprehension check and a test chat are all made of: a script, its questions and their findings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pd_arena.agents.definition import LlmAgent, ModelChoice, Opponent, OwnAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.conversation import Answer, Ask, CallKey, Conversation, Message, Reading, Reply
from pd_arena.llm.prompts import system_prompt
from pd_arena.schema import Public, Strict, Text

Kind = Literal["probe", "check", "chat"]


class ChatMessage(Strict):
    role: Literal["user", "assistant"]
    content: Text


class Script(Public):
    """All that the questions of a probe, a check or a chat are made from.

    Answers are stored by the question's number, so a script must give the same list in every version.
    """

    kind: Kind
    player: Entrant
    game: Game
    samples: int
    seed: int
    depth: int = 0
    messages: list[ChatMessage] = []  # of a chat
    tests_grudge: bool = False  # a probe stored without it has one hostile past for every row
    opponent: Opponent = Opponent()

    @property
    def agent(self) -> LlmAgent:
        assert self.player.persona
        return self.player.persona

    @property
    def model(self) -> ModelChoice:
        assert self.player.model is not None
        return self.player.model

    def opening(self, view: View, prompt: str) -> Conversation:
        return Conversation(
            system_prompt(self.agent, self.game, view, self.opponent), (Message("user", prompt),)
        )

    @property
    def own_agents(self) -> dict[str, OwnAgent]:
        """The agent by its slug, if it is the user's own. It then has no `agent` and no `model`."""
        return {self.player.slug: self.player.own} if self.player.own else {}


@dataclass(frozen=True, slots=True)
class Finding:
    """What the model answered to one question."""

    value: str | None  # None: no reply stated an answer
    text: str | None
    reasked: bool
    p_cooperate: float | None = None  # from token probabilities


class Question(Protocol):
    """One question of a probe, a check or a chat."""

    @property
    def prompt(self) -> str: ...

    def opening(self, script: Script) -> Conversation:
        """What its first call says."""

    async def put(self, script: Script, ask: Ask) -> Finding: ...


def numbered(ask: Ask, number: int) -> Ask:
    """Logs calls under a question's number, where a match's have their round."""

    async def renumbered(
        key: CallKey, model: ModelChoice, conversation: Conversation, read: Callable[[Reply], Reading], /
    ) -> Answer:
        return await ask(key._replace(round=number), model, conversation, read)

    return renumbered
