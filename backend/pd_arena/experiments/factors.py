"""Factors: the settings that an experiment varies, and their crossing.

A setting is a factor with a list of its values. Any other factor maps each level's name to a bundle of settings.
"""

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Field, JsonValue, Tag

from pd_arena.agents.definition import Llm, ModelChoice, Temperature
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.game.rules import Game, Payoffs, Templates
from pd_arena.schema import Name, Strict, parse, suggest, without_nulls

MAX_LEVELS = 1000
MAX_FACTORS = 40
SETTINGS_IN_LEVEL = "Write a game's settings straight into the level, and not under 'game'."
HOW_TO_NAME = " A factor of your own names its levels, as in language: {en: {}, fr: {labels: [Oui, Non]}}."


class ModelFactors(Strict):
    """The factors that change the model, and not the game."""

    llm: Llm | None = None
    temperature: Temperature | None = None


FACTOR_NAMES = (*Game.model_fields, *ModelFactors.model_fields)
_OF_MODEL = frozenset(ModelFactors.model_fields)
# The settings of which a level changes only the entries that it names.
_ENTRIES = {
    "payoffs": tuple(Payoffs.model_fields),
    "payoffs_b": tuple(Payoffs.model_fields),
    "templates": tuple(Templates.model_fields),
}

Bundle = dict[str, Any]
Levels = Sequence[Any] | Mapping[str, Bundle]


def as_key(written: str) -> str:
    """A key in our spelling, whatever its case and whatever divides its words."""
    return re.sub(r"[\s-]+", "_", written.strip().lower())


def _named_levels(name: str, levels: dict[Any, Any]) -> dict[str, Any]:
    """Names as text, and an empty level as one that changes nothing."""
    if (setting := as_key(name)) in FACTOR_NAMES:
        raise Invalid(
            f"'{setting}' is a setting, so its levels are a list, as in {setting}: [..., ...]. To name them, give "
            f"the factor a name of your own, as in condition: {{one: {{{setting}: ...}}, two: {{{setting}: ...}}}}."
        )
    named = {}
    for written, bundle in levels.items():
        level = json.dumps(written) if isinstance(written, bool) else str(written).strip()
        if level in named:
            raise Invalid(
                f"The factor {quoted(name)} has the level {quoted(level)} twice; remove the repeat."
            )
        if not isinstance(bundle, dict | None):
            raise Invalid(
                f"{describe_level(name, level)} should hold settings, as in {{noise: 0.05}}, or {{}} for none."
                + suggest(name, FACTOR_NAMES)
            )
        named[level] = bundle or {}
    return named


def _as_people_write_them(factors: Any) -> Any:
    if not isinstance(factors, dict):
        return factors
    return {
        name: _named_levels(str(name), levels) if isinstance(levels, dict) else levels
        for name, levels in factors.items()
    }


def _form(levels: object) -> str:
    return "<named>" if isinstance(levels, dict) else "<listed>"


Factor = Annotated[
    Annotated[list[JsonValue], Field(max_length=MAX_LEVELS), Tag("<listed>")]
    | Annotated[dict[Name, dict[str, JsonValue]], Field(max_length=MAX_LEVELS), Tag("<named>")],
    Discriminator(_form),
]
Factors = Annotated[dict[Name, Factor], Field(max_length=MAX_FACTORS), BeforeValidator(_as_people_write_them)]


@dataclass(frozen=True, slots=True)
class Condition:
    """One level of every factor. A named level is in `factors` by its name alone."""

    factors: dict[str, Any]
    game: Game
    llm: str | ModelChoice | None
    temperature: float | None


def condition(
    game: Game, levels: Mapping[str, Any], factors: Mapping[str, Levels] | None = None
) -> Condition:
    """Apply one level of each factor to the game and the model. Named levels are looked up in `factors`."""
    settings = {name: getattr(game, name) for name in game.model_fields_set}
    for name, level in levels.items():
        named = (factors or {}).get(name)
        bundle = named[level] if isinstance(named, Mapping) else {name: level}
        for setting, value in without_nulls(Game, bundle).items():
            is_part = setting in _ENTRIES and isinstance(value, dict)
            settings[setting] = {**dict(settings.get(setting) or {}), **value} if is_part else value
    models = parse(ModelFactors, {name: settings.pop(name) for name in _OF_MODEL if name in settings})
    try:
        return Condition(dict(levels), parse(Game, settings), models.llm, models.temperature)
    except Invalid as error:
        described = (
            f"{quoted(name)} at {quoted(level)}" if isinstance(level, str) else quoted(name)
            for name, level in levels.items()
        )
        raise Invalid(f"The game cannot be played with {' and '.join(described)}. {error}") from None


def conditions(game: Game, factors: Mapping[str, Levels]) -> Iterator[Condition]:
    """Every combination of the factors' levels."""
    for levels in itertools.product(*factors.values()):
        yield condition(game, dict(zip(factors, levels, strict=True)), factors)


def level_key(factors: Any) -> str:
    """Write levels as JSON text that can be hashed and compared."""
    return json.dumps(factors, sort_keys=True)


def describe_level(name: str, level: str) -> str:
    """A named level as the subject of a sentence."""
    return f"The level {quoted(level)} of the factor {quoted(name)}"


def _bundles(name: str, levels: Levels) -> list[Bundle]:
    return list(levels.values()) if isinstance(levels, Mapping) else [{name: level} for level in levels]


def varied_settings(factors: Mapping[str, Levels]) -> set[str]:
    """The names of all settings that any factor changes, with `llm` and `temperature` among them."""
    return {
        setting for name, levels in factors.items() for each in _bundles(name, levels) for setting in each
    }


def _changes(bundle: Bundle) -> dict[str, Any]:
    """What a level sets, with entries under names such as `templates.system`."""
    changes: dict[str, Any] = {}
    for setting, value in without_nulls(Game, bundle).items():
        if setting in _ENTRIES:
            entries = value if isinstance(value, dict) else dict.fromkeys(_ENTRIES[setting])
            changes |= {f"{setting}.{entry}": each for entry, each in entries.items()}
        else:
            changes[setting] = value
    return changes


def is_always_set(setting: str, factors: Mapping[str, Levels], otherwise: Any) -> bool:
    """Whether every condition has a value for a setting or an entry, which is `otherwise` where no level sets it."""
    for name, levels in factors.items():
        changes = [_changes(bundle) for bundle in _bundles(name, levels)]
        if any(setting in each for each in changes):
            return all(each.get(setting, otherwise) is not None for each in changes)
    return otherwise is not None


def _read_bundle(bundle: Bundle) -> Bundle:
    """A level's settings as validated, so that "0.05" in a file and 0.05 in a request are the same level."""
    if "game" in bundle:
        raise Invalid(SETTINGS_IN_LEVEL)
    for key in bundle.keys() - FACTOR_NAMES:
        if hint := suggest(key, _OF_MODEL) or " Did you mean 'llm'?" * (key == "model"):
            raise Invalid(f"{quoted(key)} is not a setting.{hint}")
    bundle = without_nulls(Game, bundle)
    models = parse(ModelFactors, {name: bundle[name] for name in bundle if name in _OF_MODEL})
    game = parse(Game, {name: bundle[name] for name in bundle if name not in _OF_MODEL})
    read = game.model_dump(mode="json", include=set(bundle)) | models.model_dump(
        mode="json", exclude_none=True
    )
    for name in bundle.keys() & _ENTRIES.keys():
        read[name] = read[name] and {
            entry: value for entry, value in read[name].items() if entry in bundle[name]
        }
    return {name: read.get(name) for name in bundle}


def _read_value(name: str, level: Any, game: Game) -> Any:
    try:
        read = _read_bundle({name: level})
    except Invalid as error:
        raise Invalid(f"A level of a factor is wrong. {error}") from None
    if name == "payoffs":  # whole, as tables show it
        return game.payoffs.model_dump() | read.get(name, {})
    return read[name] if name in read else game.model_dump(mode="json", include={name})[name]


def _read_named(name: str, level: str, bundle: Bundle) -> Bundle:
    try:
        return _read_bundle(bundle)
    except Invalid as error:
        raise Invalid(f"{describe_level(name, level)} is wrong. {error}") from None


def read_levels(name: str, factors: Mapping[str, Levels], game: Game) -> list[Any] | dict[str, Bundle]:
    """A factor's levels as validated."""
    levels = factors[name]
    if isinstance(levels, Mapping):
        return {level: _read_named(name, level, bundle) for level, bundle in levels.items()}
    return [_read_value(name, level, game) for level in levels]


def read_factors(factors: Mapping[str, Levels], game: Game) -> dict[str, list[Any] | dict[str, Bundle]]:
    """Check the factors, and return their levels as validated."""
    for name, levels in factors.items():
        if name not in FACTOR_NAMES and not isinstance(levels, Mapping):
            hint = suggest(name, FACTOR_NAMES) or f" Use one of {', '.join(FACTOR_NAMES)}.{HOW_TO_NAME}"
            raise Invalid(f"'{name}' cannot be a factor.{hint}")
        if not levels:
            raise Invalid(f"The factor '{name}' has no levels. Give it some, or remove it.")
    read = {name: read_levels(name, factors, game) for name in factors}
    for name, levels in read.items():
        if len(set(map(level_key, levels))) < len(levels):
            raise Invalid(f"The factor '{name}' has the same level twice; remove the repeat.")
    _require_independent(read)
    first = {name: next(iter(levels)) for name, levels in read.items()}
    for name, levels in read.items():
        for level in levels:
            condition(game, {**first, name: level}, read)
    return read


def _require_independent(factors: Mapping[str, Levels]) -> None:
    keys: dict[str, str] = {}
    set_by: dict[str, str] = {}
    for name, levels in factors.items():
        if (other := keys.setdefault(as_key(name), name)) != name:
            raise Invalid(f"The factors {quoted(other)} and {quoted(name)} have the same name; rename one.")
        for setting in (setting for bundle in _bundles(name, levels) for setting in _changes(bundle)):
            if (other := set_by.setdefault(setting, name)) != name:
                raise Invalid(
                    f"The factors {quoted(other)} and {quoted(name)} both set '{setting}'. "
                    "Set it in only one of them, or make one factor of the two."
                )
