"""Factors: the settings that an experiment varies, and their crossing."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pd_arena.agents.definition import Llm, ModelChoice, Temperature
from pd_arena.errors import Invalid
from pd_arena.game.rules import Game
from pd_arena.schema import Strict, parse, suggest, without_nulls


class ModelFactors(Strict):
    llm: Llm | None = None
    temperature: Temperature | None = None


FACTOR_NAMES = (*Game.model_fields, *ModelFactors.model_fields)


@dataclass(frozen=True, slots=True)
class Condition:
    """One level of every factor."""

    factors: dict[str, Any]
    game: Game
    llm: str | ModelChoice | None
    temperature: float | None


def condition(game: Game, levels: Mapping[str, Any]) -> Condition:
    """Apply one level of each factor to the game and the model."""
    models = parse(ModelFactors, {name: levels[name] for name in levels if name in ModelFactors.model_fields})
    varied = without_nulls(Game, {name: levels[name] for name in levels if name in Game.model_fields})
    if isinstance(varied.get("payoffs"), dict):  # a level changes only the payoffs that it names
        varied["payoffs"] = {**game.payoffs.model_dump(), **varied["payoffs"]}
    game = parse(Game, {**game.model_dump(exclude_unset=True), **varied})
    # As validated, so that "0.05" in a file and 0.05 in a request are the same level.
    settings = {**game.model_dump(mode="json"), **models.model_dump(mode="json", exclude_none=True)}
    return Condition({name: settings.get(name) for name in levels}, game, models.llm, models.temperature)


def conditions(game: Game, factors: Mapping[str, Sequence[Any]]) -> Iterator[Condition]:
    for levels in itertools.product(*factors.values()):
        yield condition(game, dict(zip(factors, levels, strict=True)))


def level_key(factors: Any) -> str:
    """Write levels as JSON text that can be hashed and compared."""
    return json.dumps(factors, sort_keys=True)


def read_levels(name: str, factors: Mapping[str, Sequence[Any]], game: Game) -> list[Any]:
    """A factor's levels as validated, each tried beside the first level of every other factor."""
    first = {other: levels[0] for other, levels in factors.items() if levels}
    try:
        return [condition(game, {**first, name: level}).factors[name] for level in factors[name]]
    except Invalid as error:
        raise Invalid(f"A level of a factor is wrong. {error}") from None


def read_factors(factors: Mapping[str, Sequence[Any]], game: Game) -> dict[str, list[Any]]:
    """Check the factors, and return their levels as validated."""
    for name, levels in factors.items():
        if name not in FACTOR_NAMES:
            hint = suggest(name, FACTOR_NAMES) or f" Use one of {', '.join(FACTOR_NAMES)}."
            raise Invalid(f"'{name}' cannot be a factor.{hint}")
        if not levels:
            raise Invalid(f"The factor '{name}' has no levels. Give it some, or remove it.")
    read = {name: read_levels(name, factors, game) for name in factors}
    for name, levels in read.items():
        if len(set(map(level_key, levels))) < len(levels):
            raise Invalid(f"The factor '{name}' has the same level twice; remove the repeat.")
    return read
