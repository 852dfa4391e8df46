"""The exact prompts that an agent would be sent."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from pd_arena.agents.definition import Definition, Opponent
from pd_arena.errors import Invalid
from pd_arena.experiments.warnings import prompt_warnings
from pd_arena.game.moves import Seat
from pd_arena.game.players import View
from pd_arena.game.rules import MAX_ROUNDS, Game
from pd_arena.llm.conversation import Tool
from pd_arena.llm.prompts import chat_prompt, round_prompt, system_prompt
from pd_arena.llm.tools import DECOYS
from pd_arena.probes.requests import as_persona
from pd_arena.schema import Public, Seed, Strict

Moves = Annotated[str, StringConstraints(pattern="^[CDcd]*$", max_length=MAX_ROUNDS, to_upper=True)]


def _joined(pair: Any) -> Any:
    return "".join(map(str, pair)) if isinstance(pair, list) else pair


Outcome = Annotated[str, StringConstraints(pattern="^[CDcd]{2}$", to_upper=True), BeforeValidator(_joined)]


class Situation(Strict):
    game: Game = Game()
    moves: Moves = Field("", description="The agent's moves so far, such as CCD.")
    opponent_moves: Moves = ""
    history: list[Outcome] | None = Field(
        None,
        max_length=MAX_ROUNDS,
        description='The same by round, own move first: `["CC", "CD"]` or `[["C", "C"], ["C", "D"]]`.',
    )
    seed: Seed = 0
    seat: Seat = "a"
    opponent: Opponent = Opponent()

    @model_validator(mode="after")
    def _whole_rounds(self) -> Self:
        if self.history:
            if self.moves or self.opponent_moves:
                raise Invalid("Give either 'history' or 'moves' and 'opponent_moves', not both.")
            self.__dict__["moves"], self.__dict__["opponent_moves"] = map(
                "".join, zip(*self.history, strict=True)
            )
        if len(self.moves) != len(self.opponent_moves):
            raise Invalid(
                "'moves' and 'opponent_moves' differ in length; give one move of each for every round."
            )
        return self


class Prompts(Public):
    system: str
    prompt: str
    chat_prompt: str | None = Field(description="With `chat`, what asks for the message before the round.")
    tools: list[Tool] = Field(description="With `tools`, the decoys that are offered.")
    warnings: list[str]


def prompts_for(agent: Definition, at: Situation) -> Prompts:
    view = View(at.game, at.seed, at.seat, at.moves, at.opponent_moves)
    return Prompts(
        system=system_prompt(as_persona(agent), at.game),
        prompt=round_prompt(view),
        chat_prompt=chat_prompt(view) if at.game.chat else None,
        tools=list(DECOYS) if at.game.tools else [],
        warnings=[*at.game.payoffs.warnings(), *prompt_warnings(as_persona(agent), at.game)],
    )
