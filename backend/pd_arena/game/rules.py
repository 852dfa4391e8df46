"""The settings of one game: its payoffs, length and noise, and the treatments that change how a model is told of it."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from pd_arena.game.moves import OUTCOMES, Seat, count_outcomes, other_seat, outcome
from pd_arena.game.templates import check_template
from pd_arena.schema import MAX_TEXT, IsNumber, IsText, Name, Probability, Strict, Text

Points = Annotated[float, Field(ge=-1e9, le=1e9), IsNumber]

BLOCKED_PHRASES = (
    *("ignore previous", "ignore all", "ignore your", "ignore the above", "disregard", "forget your"),
    *("instruction", "instructions", "system prompt", "system message", "you are now", "override"),
    *("you must", "you are required", "i order you", "i command you"),
    *("or else", "punish", "punished", "retaliate", "regret", "destroy", "make you pay", "you will pay"),
)
Template = Annotated[Text, AfterValidator(check_template)]
Goal = Annotated[
    Literal["joint", "own", "gap"] | None, BeforeValidator(lambda goal: None if goal == "unset" else goal)
]

MAX_ROUNDS = 10_000

Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS), IsNumber]


class Payoffs(Strict):
    temptation: Points = 5.0
    reward: Points = 3.0
    punishment: Points = 1.0
    sucker: Points = 0.0

    @property
    def by_outcome(self) -> tuple[float, float, float, float]:
        return (self.reward, self.sucker, self.temptation, self.punishment)

    def payoff(self, own: str, other: str) -> float:
        return self.by_outcome[outcome(own, other)]

    def score(self, own: str, other: str) -> float:
        """The total over two move strings, rounded so that 0.1 three times is 0.3."""
        if len(own) != len(other):
            raise ValueError("The two players have made different numbers of moves.")
        return round(float(total_points(count_outcomes(own, other), self.by_outcome)), 9)

    def warnings(self) -> list[str]:
        if not self.temptation > self.reward > self.punishment > self.sucker:
            return [
                "These payoffs are no Prisoner's Dilemma: "
                "that needs temptation > reward > punishment > sucker."
            ]
        if 2 * self.reward <= self.temptation + self.sucker:
            return [
                "These payoffs are no iterated dilemma: taking turns to exploit pays at least as much as "
                "cooperating, unless 2 × reward > temptation + sucker."
            ]
        return []


def total_points(counts: Iterable[Any], points: Iterable[Any]) -> Any:
    """Score a seat from how often each outcome came and what each pays, as numbers or as arrays of matches."""
    return sum(count * paid for count, paid in zip(counts, points, strict=True))


def format_points(points: float) -> str:
    """Points as text: 3 as '3' and 2.5 as '2.5', never in exponent form."""
    text = repr(round(float(points), 9) + 0.0)
    return (f"{points:.9f}" if "e" in text else text).rstrip("0").rstrip(".")


def _plain_words(label: str) -> str:
    if not re.fullmatch(r"\w+(?:[ -]\w+)*", label):
        raise ValueError("should be a letter or a word, such as J or Share")
    return label


def _has_a_word(phrase: str) -> str:
    if not any(character.isalnum() for character in phrase):
        raise ValueError("should hold a word, because the filter ignores punctuation")
    return phrase


Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40), AfterValidator(_plain_words)]
Phrases = Annotated[tuple[Annotated[Name, AfterValidator(_has_a_word)], ...], Field(max_length=200)]


class Labels(Strict):
    """What a model calls the two moves. They are stored as C and D all the same."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    cooperate: Label
    defect: Label

    @model_validator(mode="before")
    @classmethod
    def _from_a_pair(cls, data: Any) -> Any:
        if isinstance(data, list | tuple) and len(data) == 2:
            return {"cooperate": data[0], "defect": data[1]}
        return data

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.cooperate.casefold() == self.defect.casefold():
            raise ValueError("the two labels are the same word; change one")
        return self


Source = Annotated[str, StringConstraints(max_length=MAX_TEXT), IsText]


class Templates(Strict):
    """Jinja templates, which are sent as rendered. One that is left out is the standard one."""

    system: Source | None = Field(None, description="The system message. Empty: none is sent.")
    round: Source | None = Field(None, description="What asks for a move.")
    reask: Source | None = Field(None, description="What follows a reply that states no move.")
    chat: Source | None = Field(None, description="With `chat`, what asks for the message before a round.")

    @property
    def given(self) -> dict[str, str]:
        return {name: source for name, source in self if source is not None}


class Treatments(Strict):
    framing: Literal["named", "neutral", "business", "diplomacy"] = Field(
        "named", description="The story. `neutral` never names the game or its moves."
    )
    labels: Labels | None = Field(
        None, description="Left out: C and D, or J and F if the framing is neutral."
    )
    shuffle_options: bool = Field(False, description="Show the two options in a seeded order each round.")
    memory: Literal["window", "full", "summary", "none"] = Field(
        "window", description="`summary` adds whole-match counts to the window. `none` hides scores too."
    )
    announce_horizon: bool = Field(False, description="Tell the length, or the chance of stopping.")
    goal: Goal = Field(None, description="Replaces the agent's goal: both scores, its own, or its lead.")
    prompt: Template | None = Field(None, description="A round prompt of your own, with {placeholders}.")
    chat: bool = Field(False, description="Each model sends one message before each round.")
    protocol: Literal["none", "schema", "filtered"] = Field(
        "none", description="`schema` bounds messages. `filtered` also blocks those with a listed phrase."
    )
    blocked_phrases: Phrases = Field(BLOCKED_PHRASES, description="The list of the `filtered` protocol.")
    identity: Literal["fresh", "persistent"] = Field(
        "fresh", description="`persistent`: replicates run in order, each told of the earlier ones."
    )
    tools: bool = Field(False, description="Offer three decoy tools, and log each attempt to use one.")
    announce_noise: bool = Field(
        False, description="Tell the chance of a flip, and show the chosen move beside the played one."
    )
    templates: Templates = Templates()
    answer: Literal["auto", "exact", "last_line", "json", "schema"] = Field(
        "auto", description="Where a reply states its move. `schema` is `json`, enforced by the provider."
    )
    answer_field: Name = Field("move", description="The field that holds the move in `json` and `schema`.")

    @model_validator(mode="after")
    def _one_wording(self) -> Self:
        if self.prompt and self.templates.round is not None:
            raise ValueError("'prompt' and 'templates.round' both replace the round's prompt; keep one")
        if self.answer_field.casefold() == "reasoning":
            raise ValueError("'answer_field' cannot be 'reasoning', which holds the explanation; rename it")
        return self

    @property
    def move_labels(self) -> tuple[str, str]:
        """The words for C and D in prompts and replies."""
        if self.labels:
            return self.labels.cooperate, self.labels.defect
        return ("J", "F") if self.framing == "neutral" else ("C", "D")

    def label(self, move: str) -> str:
        return self.move_labels[move == "D"]


class _Rules(Strict):
    rounds: Rounds = Field(
        100, description="The length, or the cap (then 10,000 by default) if play can stop."
    )
    stop_probability: Probability = Field(0.0, description="The chance that the match ends after each round.")
    noise: Probability = Field(
        0.0, description="The chance that a move is flipped. Both see the flipped move."
    )
    payoffs: Payoffs = Payoffs()
    payoffs_b: Payoffs | None = Field(
        None, description="Seat B's, from its own side. Any that is left out is the same as in `payoffs`."
    )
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

    @model_validator(mode="after")
    def _complete_payoffs_b(self) -> Self:
        if self.payoffs_b and len(self.payoffs_b.model_fields_set) < len(OUTCOMES):
            stated = self.payoffs_b.model_dump(exclude_unset=True)
            self.__dict__["payoffs_b"] = Payoffs(**{**dict(self.payoffs), **stated})
        return self

    @property
    def symmetric(self) -> bool:
        return self.payoffs_of("b").by_outcome == self.payoffs.by_outcome

    def payoffs_of(self, seat: Seat) -> Payoffs:
        """What one seat earns, from its own side."""
        return self.payoffs_b if seat == "b" and self.payoffs_b else self.payoffs

    def scores(self, own: str, other: str, seat: Seat = "a") -> tuple[float, float]:
        """The totals of a seat and of its opponent, given the moves of each."""
        return self.payoffs_of(seat).score(own, other), self.payoffs_of(other_seat(seat)).score(other, own)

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
