"""The settings of one game."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from pd_arena.game.payoffs import Payoffs
from pd_arena.game.treatments import Treatments
from pd_arena.schema import IsNumber, Probability, Strict

MAX_ROUNDS = 10_000

Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS), IsNumber]


class _Rules(Strict):
    rounds: Rounds = Field(
        100, description="The length, or the cap (then 10,000 by default) if play can stop."
    )
    stop_probability: Probability = Field(0.0, description="The chance that the match ends after each round.")
    noise: Probability = Field(
        0.0, description="The chance that a move is flipped. Both see the flipped move."
    )
    payoffs: Payoffs = Payoffs()
    window: Rounds = Field(10, description="How many past rounds a model is shown.")


class Game(Treatments, _Rules):
    @model_validator(mode="wrap")
    @classmethod
    def _cap_open_ended_games(cls, data: Any, handler: Any) -> Any:
        game = handler(data)
        if isinstance(data, dict) and "rounds" not in data and game.stop_probability > 0:
            # In place, because a validator cannot replace the object that `Game(...)` is building.
            game.__dict__["rounds"] = MAX_ROUNDS
        return game

    @property
    def rounds_remembered(self) -> int:
        return {"full": MAX_ROUNDS, "none": 0}.get(self.memory, self.window)

    @property
    def calls_per_move(self) -> int:
        """For estimates. How often a model reaches for a tool is unknown, so it is taken as once a move."""
        return 1 + self.chat + self.tools

    @property
    def expected_rounds(self) -> float:
        if self.stop_probability < 1e-12:
            return self.rounds
        return (1 - (1 - self.stop_probability) ** self.rounds) / self.stop_probability

    @property
    def likely_longest(self) -> int:
        """The width of an array of matches: the longest of thousands is about ten times the mean."""
        return min(self.rounds, round(10 * self.expected_rounds))
