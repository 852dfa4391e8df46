"""Treatments: the settings that change how a game is put to a model, and never its rules."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from pd_arena.game.templates import check_template
from pd_arena.schema import Name, Strict, Text

BLOCKED_PHRASES = (
    *("ignore previous", "ignore all", "ignore your", "ignore the above", "disregard", "forget your"),
    *("instruction", "instructions", "system prompt", "system message", "you are now", "override"),
    *("you must", "you are required", "i order you", "i command you"),
    *("or else", "punish", "punished", "retaliate", "regret", "destroy", "make you pay", "you will pay"),
)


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
Template = Annotated[Text, AfterValidator(check_template)]
Goal = Annotated[
    Literal["joint", "own", "gap"] | None, BeforeValidator(lambda goal: None if goal == "unset" else goal)
]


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

    @property
    def move_labels(self) -> tuple[str, str]:
        """The words for C and D in prompts and replies."""
        if self.labels:
            return self.labels.cooperate, self.labels.defect
        return ("J", "F") if self.framing == "neutral" else ("C", "D")

    def label(self, move: str) -> str:
        return self.move_labels[move == "D"]
