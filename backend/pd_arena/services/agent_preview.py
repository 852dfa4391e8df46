"""The exact prompts that an agent would be sent."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from pd_arena.agents.definition import Definition, Opponent
from pd_arena.errors import Invalid
from pd_arena.experiments.prompt_warnings import prompt_warnings
from pd_arena.game.kinds import kind_of, payoff_warnings
from pd_arena.game.moves import Seat
from pd_arena.game.players import View
from pd_arena.game.rules import MAX_ROUNDS, Game
from pd_arena.llm.conversation import Tool
from pd_arena.llm.prompts import (
    StandardTemplates,
    chat_prompt,
    reask_prompt,
    round_prompt,
    standard_templates,
    system_prompt,
)
from pd_arena.llm.tools import DECOYS
from pd_arena.llm.trial import try_game
from pd_arena.probes.requests import as_persona
from pd_arena.schema import Public, Seed, Strict

Moves = Annotated[str, StringConstraints(pattern="^[CDcd]*$", max_length=MAX_ROUNDS, to_upper=True)]


def _joined(pair: Any) -> Any:
    return "".join(map(str, pair)) if isinstance(pair, list) else pair


Outcome = Annotated[str, StringConstraints(pattern="^[CDcd]{2}$", to_upper=True), BeforeValidator(_joined)]


class Situation(Strict):
    """A game and the rounds so far, for which the prompts are to be shown."""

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
    """Every text that a model would be sent in one situation."""

    system: str = Field(description="Empty if none is sent.")
    prompt: str
    reask: str = Field(description="What follows a reply that states no move.")
    chat_prompt: str | None = Field(description="With `chat`, what asks for the message before the round.")
    tools: list[Tool] = Field(description="With `tools`, the decoys that are offered.")
    standard_templates: StandardTemplates
    game_kind: str | None = Field(description="The game's name, if its payoffs make a known one.")
    warnings: list[str]


def prompts_for(agent: Definition, at: Situation) -> Prompts:
    game, persona = at.game, as_persona(agent)
    view = View(game, at.seed, at.seat, at.moves, at.opponent_moves)
    try_game(game, persona, at.opponent, at.seat)
    return Prompts(
        system=system_prompt(persona, game, view, at.opponent),
        prompt=round_prompt(view, persona, at.opponent),
        reask=reask_prompt(view, persona, at.opponent),
        chat_prompt=chat_prompt(view, persona, at.opponent) if game.chat else None,
        tools=list(DECOYS) if game.tools else [],
        standard_templates=standard_templates(game),
        game_kind=kind_of(game),
        warnings=[*payoff_warnings(game), *prompt_warnings(persona, game)],
    )
