"""What a form needs in order to offer the treatments."""

from fastapi import APIRouter
from pydantic import Field

from pd_arena.game.rules import Game
from pd_arena.game.templates import PLACEHOLDERS
from pd_arena.llm.prompts import template_of
from pd_arena.llm.variables import VARIABLES
from pd_arena.schema import Public

router = APIRouter(tags=["matches"])


class Placeholder(Public):
    name: str
    description: str


class TreatmentGuide(Public):
    defaults: Game
    placeholders: list[Placeholder]
    template: str = Field(description="The standard round prompt, as a `prompt` to start from.")
    variables: list[Placeholder] = Field(description="What the Jinja `templates` can read.")


@router.get("/treatments")
async def describe_treatments() -> TreatmentGuide:
    placeholders, variables = (
        [Placeholder(name=name, description=text) for name, text in each.items()]
        for each in (PLACEHOLDERS, VARIABLES)
    )
    return TreatmentGuide(
        defaults=Game(), placeholders=placeholders, template=template_of(Game()), variables=variables
    )
