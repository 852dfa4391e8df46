"""An experiment's YAML file, as people write it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

import yaml
from pydantic import BaseModel

from pd_arena.agents.decoding import decode_text
from pd_arena.agents.file_fields import read_fields
from pd_arena.agents.yaml_reader import YamlMapping, load_yaml, quoted, repeated_key
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design, is_bare
from pd_arena.experiments.factors import (
    HOW_TO_NAME,
    SETTINGS_IN_LEVEL,
    Levels,
    ModelFactors,
    as_key,
    describe_level,
)
from pd_arena.experiments.precision import Precision
from pd_arena.game.rules import Game, Templates
from pd_arena.schema import parse, suggest

# Gives the slugs that each word in the lists of agents stands for, adding to the definitions any that it reads.
Resolve = Callable[[list[str], dict[str, Any]], dict[str, list[str]]] | None

_FACTORS = {name: field.annotation for name, field in (Game.model_fields | ModelFactors.model_fields).items()}
# Slips that spelling does not reveal.
_MEANT = {
    "model": "llm",
    "models": "llm",
    "budget": "budget_usd",
    "repetitions": "replicates",
    "players": "agents",
    "title": "name",
    "temp": "temperature",
    "cap": "max_replicates",
    "margin": "half_width",
}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBERS = re.compile(r"""(?P<key>\b\w+)(?P<open>["']?\s*:\s*\[)(?P<items>[-+\d.,; \t]+)\]""")


def read_design(data: bytes, resolve: Resolve = None) -> Design:
    return parse(Design, with_slugs(design_fields(data), resolve))


def design_fields(data: bytes, *, may_gain_templates: bool = False) -> dict[str, Any]:
    """A file's keys and values, before its agents are looked up and the whole is checked."""
    document = _load(data)
    if not isinstance(document, YamlMapping):
        raise Invalid("The file holds no experiment. Write lines such as 'agents: [tft, alld]'.")
    keys = {as_key(written) for written in document}
    if keys & {"role", "backstory", "policy"} or "vars" in keys - document.anchored:
        raise Invalid("This is an agent's file. Name it under 'agents' in an experiment's file.")
    fields: dict[str, Any] = {}
    entries = _entries(document, Design.model_fields)
    for key, value, line in sorted(entries, key=lambda entry: entry[0] == "definitions"):
        if key == "factors":
            fields[key] = _factors(value, line)
        elif key == "definitions":
            fields[key] = _definitions(value, line, may_be_bare=may_gain_templates or _has_templates(fields))
        elif key in ("agents", "opponents", "pairs"):
            fields[key] = value
        else:
            fields[key] = _value(value, Design.model_fields[key].annotation, key, line)
    return fields


def with_slugs(fields: dict[str, Any], resolve: Resolve) -> dict[str, Any]:
    """The fields with slugs in place of the words that name agents."""
    fields = {name: value for name, value in fields.items() if value is not None}
    definitions = dict(fields.get("definitions", {}))
    lists = {key: _listed(fields[key]) for key in ("agents", "opponents") if key in fields}
    pairs = _listed(fields.get("pairs", []))
    is_one = pairs and all(isinstance(word, str) and "," not in word for word in pairs)
    pairs = [pairs] if is_one else [_listed(pair) for pair in pairs]
    words = [word for each in (*lists.values(), *pairs) for word in each if word is not None]
    if not all(isinstance(word, str) for word in words):
        raise Invalid("A list of agents takes slugs or paths. Write an agent itself under 'definitions'.")
    slugs = resolve(list(dict.fromkeys(words)), definitions) if resolve else {word: [word] for word in words}

    def named(listed: list[Any]) -> list[str]:
        return [slug for word in listed if word is not None for slug in slugs[word]]

    found: dict[str, Any] = {key: named(listed) for key, listed in lists.items()}
    if "pairs" in fields:
        found["pairs"] = [_pair(named(pair)) for pair in pairs]
    return {**fields, **found, "definitions": definitions}


def _entries(
    mapping: YamlMapping, known: Mapping[str, Any], *, keep_empty: bool = False
) -> Iterator[tuple[str, Any, int]]:
    """Each key in our spelling, with its value and line. One without a value counts as left out, unless kept."""
    seen: dict[str, int] = {}
    for written, value in mapping.items():
        key, line = as_key(written), mapping.lines[written]
        if key in seen and written not in mapping.merged:
            raise repeated_key(written, seen[key], line)
        if key not in known and written not in mapping.anchored:
            raise _unknown(key, line, known)
        if key in known and key not in seen and (keep_empty or value not in (None, "")):
            yield key, value, line
        seen.setdefault(key, line)


def _unknown(key: str, line: int, known: Mapping[str, Any], otherwise: str = "") -> Invalid:
    key, joined = re.split("[:=]", key)[0], re.search("[:=]", key)  # a value is never shown
    where = f"{quoted(key)} on line {line}"
    if joined:
        return Invalid(f"{where} needs a colon and a space before its value; write 'key: value'.")
    if known is Design.model_fields and key in _FACTORS:
        place = "'game', or under 'factors' to vary it" if key in Game.model_fields else "'factors'"
        return Invalid(f"{where} belongs under {place}; move it there.")
    if known is Design.model_fields and key in Precision.model_fields:
        return Invalid(f"{where} belongs under 'precision'; move it there.")
    if known is not Design.model_fields and key in Design.model_fields:
        return Invalid(f"{where} is a setting of the whole experiment; start its line at the margin.")
    hint = f" Did you mean '{_MEANT[key]}'?" if _MEANT.get(key) in known else suggest(key, known)
    hint = hint or f" Use one of {', '.join(known)}.{otherwise}"
    return Invalid(f"{where} is not a known key.{hint}")


def _types(annotation: Any) -> Iterator[Any]:
    """The plain types and literal words that a field takes."""
    if get_origin(annotation) is Annotated:
        yield from _types(get_args(annotation)[0])
    elif get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif get_origin(annotation) in (list, tuple):
        yield list
    else:
        yield annotation
        for argument in get_args(annotation):
            yield from _types(argument)


def _models(annotation: Any) -> list[type[BaseModel]]:
    return [each for each in _types(annotation) if isinstance(each, type) and issubclass(each, BaseModel)]


def _value(value: Any, annotation: Any, key: str, line: int) -> Any:
    types = list(_types(annotation))
    if isinstance(value, YamlMapping):
        for model in _models(annotation):
            return {
                name: _value(item, model.model_fields[name].annotation, name, at)
                for name, item, at in _entries(value, model.model_fields, keep_empty=model is Templates)
            }
    if isinstance(value, list) and list not in types and key in _FACTORS.keys() - {"labels"}:
        raise Invalid(f"'{key}' on line {line} takes one value. To try several, list them under 'factors'.")
    if not isinstance(value, str) or str in types:
        return value
    if list in types:
        return [value]
    text = value.strip()
    if _GROUPED.fullmatch(text) and (int in types or (float in types and "," in text)):
        raise Invalid(
            f"'{key}' on line {line} is {text}, which can be read in two ways. "
            "Write it without a thousands separator, and with a point for decimals."
        )
    if float in types:
        return text.replace(",", ".")
    return as_key(text) if as_key(text) in types else text


def _listed(value: Any) -> list[Any]:
    """A list, one value, or values with commas between them."""
    if isinstance(value, str):
        return [word for word in re.split(r"\s*[;,]\s*", value.strip()) if word]
    return value if isinstance(value, list) else [value]


def _pair(slugs: list[Any]) -> list[Any]:
    if len(slugs) != 2:
        raise Invalid(f"A pair names {len(slugs)} agents. Write 'pairs' as [[tft, alld], [tft, grim]].")
    return slugs


def _factors(value: Any, line: int) -> dict[str, Levels]:
    if not isinstance(value, YamlMapping):
        raise Invalid(f"'factors' on line {line} takes levels by name, as in {{noise: [0, 0.05]}}.")
    if empty := [name for name, levels in value.items() if levels in (None, "")]:
        raise Invalid(
            f"{quoted(empty[0])} on line {value.lines[empty[0]]} has no levels. Give some, or remove it."
        )
    own = {as_key(written): written for written in value if _is_own_factor(written, value)}
    for written in value:
        if as_key(written) not in _FACTORS | own and written not in value.anchored:
            raise _unknown(as_key(written), value.lines[written], _FACTORS, HOW_TO_NAME)
    factors: dict[str, Levels] = {}
    for name, levels, at in _entries(value, _FACTORS | own):
        if name in own:
            factors[own[name]] = {level: _bundle(own[name], level, levels) for level in levels}
        else:
            factors[name] = _values(name, levels, at)
    return factors


def _is_own_factor(written: str, factors: YamlMapping) -> bool:
    """Whether an entry names its levels. It may instead be a misplaced `game`, or only lend its anchor."""
    levels, key = factors[written], as_key(written)
    if key in _FACTORS or not isinstance(levels, YamlMapping):
        return False
    if written in factors.anchored or key in Design.model_fields:
        holds_settings = all(as_key(level) in _FACTORS for level in levels)
        return not holds_settings and any(isinstance(each, YamlMapping) for each in levels.values())
    return True


def _bundle(name: str, level: str, levels: YamlMapping) -> Any:
    """A named level's settings. One that is left empty goes back to its default, where that is none."""
    if not isinstance(settings := levels[level], YamlMapping):
        return settings or None
    try:
        if "game" in settings:
            raise Invalid(SETTINGS_IN_LEVEL)
        entries = _entries(settings, _FACTORS, keep_empty=True)
        return {key: _value(value, _FACTORS[key], key, at) for key, value, at in entries}
    except Invalid as error:
        raise Invalid(f"{describe_level(name, level)} is wrong. {error}") from None


def _values(name: str, levels: Any, line: int) -> Levels:
    """A setting's levels. A mapping is one level, unless its keys are names, which the design then refuses."""
    if isinstance(levels, YamlMapping):
        entries = [entry for model in _models(_FACTORS[name]) for entry in model.model_fields]
        if levels and not any(suggest(as_key(written), entries) for written in levels):
            return levels
    if isinstance(levels, str) and name != "prompt":  # a template's commas are its own
        levels = _listed(_number_list(name, levels, line, bracketed=False))
    return [
        _value(level, _FACTORS[name], name, line)
        for level in (levels if isinstance(levels, list) else [levels])
    ]


def _has_templates(fields: Mapping[str, Any]) -> bool:
    game, factors = fields.get("game"), fields.get("factors", {})
    named = (each for levels in factors.values() if isinstance(levels, dict) for each in levels.values())
    return any(isinstance(each, dict) and "templates" in each for each in (game, factors, *named))


def _definitions(value: Any, line: int, *, may_be_bare: bool) -> dict[str, Any]:
    """The agents by slug. A persona that `may_be_bare` is left for the whole design to judge."""
    if not isinstance(value, YamlMapping) or not all(isinstance(v, YamlMapping) for v in value.values()):
        raise Invalid(
            f"'definitions' on line {line} takes agents by slug, as in {{coin: {{policy: RANDOM}}}}."
        )
    agents = {}
    for slug, entry in value.items():
        try:
            model, fields, ignored = read_fields(entry)
            if ignored:
                raise Invalid(f"{ignored[0].replace(' and was ignored', '')} Remove it.")
            fields = {"name": slug, **fields}
            agents[slug] = fields if may_be_bare and is_bare(fields) else parse(model, fields)
        except Invalid as error:
            raise Invalid(f"Agent {quoted(slug)}: {error}") from None
    return agents


def _load(data: bytes) -> Any:
    """In brackets YAML splits at every comma, so it would read [0, 0,05] as three levels."""
    document, text = load_yaml(data), decode_text(data)
    if not re.search(r"\d,\d|;", text):
        return document
    unfenced = re.sub("(?m)^```", "#  ", text)
    try:
        lists = {
            token.end_mark.index
            for token in yaml.scan(unfenced)
            if isinstance(token, yaml.FlowSequenceStartToken)
        }
    except yaml.YAMLError:  # this scanner is a little stricter than the reader's
        lists = {found.end("open") for found in _NUMBERS.finditer(text)}

    def rewrite(found: re.Match[str]) -> str:
        if found.end("open") not in lists:  # it is part of some text
            return found[0]
        line = text.count("\n", 0, found.start()) + 1
        return f"{found['key']}{found['open']}{_number_list(as_key(found['key']), found['items'], line)}]"

    rewritten = _NUMBERS.sub(rewrite, text)
    return document if rewritten == text else load_yaml(rewritten.encode())


def _number_list(name: str, items: str, line: int, *, bracketed: bool = True) -> str:
    """A factor's levels with decimal points, and a comma and a space between them."""
    types = list(_types(_FACTORS.get(name)))
    if not (float in types or int in types) or not re.fullmatch(r"[-+\d.,; \t]+", items):
        return items
    parts = [part.strip() for part in re.split(r";|,(?=\s|$)", items) if part.strip()]
    marks_decimals = ";" in items or not bracketed
    levels: list[str] = []
    for part in parts:
        whole, _, fraction = part.partition(",")
        if not re.fullmatch(r"[-+]?\d+,\d+", part):
            levels += part.split(",")
        elif float in types and (marks_decimals or whole in parts or not _could_be_level(name, fraction)):
            levels.append(f"{whole}.{fraction}")
        elif bracketed and len(parts) == 1 and _could_be_level(name, fraction):
            levels += [whole, fraction]  # as in JSON
        else:
            raise Invalid(
                f"'{name}' on line {line} holds {part}, which could be one level or two. "
                "Write decimals with a point, and put a space after each comma between levels."
            )
    return ", ".join(levels)


def _could_be_level(name: str, digits: str) -> bool:
    most = {"temperature": 2, "noise": 1, "stop_probability": 1}.get(name, math.inf)
    return not re.match(r"0\d", digits) and float(digits) <= most
