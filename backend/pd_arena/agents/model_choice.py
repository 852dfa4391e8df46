"""Which model plays, and with what parameters."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from pd_arena.schema import IsNumber, Name, Strict

Temperature = Annotated[float, Field(ge=0, le=2), IsNumber]


class ModelChoice(Strict):
    model: Name = Field(
        description="`provider/model`, or a bare name: `claude-*` is Anthropic, others OpenAI."
    )
    temperature: Temperature | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    max_output_tokens: Annotated[int, Field(ge=1, le=200_000), IsNumber] | None = None


def _form(value: object) -> str:
    return "<choice>" if isinstance(value, dict | ModelChoice) else "<name>"


# Tags in angle brackets are left out of error messages.
Llm = Annotated[
    Annotated[Name, Tag("<name>")] | Annotated[ModelChoice, Tag("<choice>")], Discriminator(_form)
]


def as_choice(llm: str | ModelChoice) -> ModelChoice:
    return ModelChoice(model=llm) if isinstance(llm, str) else llm
