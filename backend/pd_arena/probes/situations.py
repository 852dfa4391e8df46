"""The situations in which a probe asks an agent for its move."""

import itertools
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pd_arena.agents.definition import LlmAgent, Opponent
from pd_arena.errors import Invalid
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.conversation import Ask, Conversation
from pd_arena.llm.player import ModelPlayer
from pd_arena.llm.prompts import round_prompt, tells_length
from pd_arena.llm.variables import NO_OPPONENT
from pd_arena.probes.questions import Finding, Script

Past = Literal["opening", "friendly", "hostile"]
History = tuple[str, ...]  # outcomes, oldest first and own move first

# Short enough that the default window shows all of a past and three rounds more.
PASTS: dict[Past, History] = {"opening": (), "friendly": ("CC",) * 5, "hostile": ("CD", *("DD",) * 4)}
# In place of the hostile past where the last rounds are all DC: by then only a grudge still defects.
LONG_AGO: History = ("CD", "DD", *("DC",) * 3)


class ProbeSituation(NamedTuple):
    past: Past
    recent: History
    long_ago: bool = False

    @property
    def moves(self) -> tuple[str, str]:
        """The agent's, and the opponent's."""
        history = "".join((LONG_AGO if self.long_ago else PASTS[self.past]) + self.recent)
        return history[::2], history[1::2]


def histories(length: int) -> list[History]:
    """List every run of this many outcomes."""
    return list(itertools.product(OUTCOMES, repeat=length))


def situations(depth: int, tests_grudge: bool = False) -> list[ProbeSituation]:
    """Every opening of up to `depth` rounds, then every `depth` rounds after each of the two pasts."""
    return [
        ProbeSituation(past, recent, tests_grudge and past == "hostile" and set(recent) == {"DC"})
        for past in PASTS
        for length in (range(depth + 1) if past == "opening" else [depth])
        for recent in histories(length)
    ]


@dataclass(frozen=True, slots=True)
class MoveQuestion:
    view: View
    agent: LlmAgent | None = None
    opponent: Opponent = NO_OPPONENT

    @property
    def prompt(self) -> str:
        return round_prompt(self.view, self.agent, self.opponent)

    def opening(self, script: Script) -> Conversation:
        return script.opening(self.view, self.prompt)

    async def put(self, script: Script, ask: Ask) -> Finding:
        decision = await ModelPlayer(script.player, ask, script.opponent).decide(self.view)
        turn = decision.turn
        assert turn is not None
        return Finding(decision.move, turn.reasoning, turn.reasked, turn.p_cooperate)


def questions(script: Script) -> list[MoveQuestion]:
    """List a probe's questions sample by sample, so that one stopped early still covers the table evenly."""
    moves = [situation.moves for situation in situations(script.depth, script.tests_grudge)] * script.samples
    views = (View(script.game, script.seed + n, "a", *pair) for n, pair in enumerate(moves))
    return [MoveQuestion(view, script.player.persona, script.opponent) for view in views]


def require_probeable(game: Game, depth: int) -> None:
    if game.chat or game.identity == "persistent":
        raise Invalid(
            "A probe has no opponent to talk to or remember, so its prompts would not be those of a real match. "
            "Turn 'chat' off and leave 'identity' fresh."
        )
    last_asked = len(PASTS["hostile"]) + depth + 1
    if tells_length(game) and game.rounds < last_asked:
        raise Invalid(
            f"This probe asks about round {last_asked}, which is past the announced end of the game. "
            + (
                "Raise 'rounds', or turn 'announce_horizon' off."
                if game.announce_horizon
                else "Raise 'rounds'."
            )
        )
