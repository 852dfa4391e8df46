"""A design from what `run` and `estimate` are given: a file or a dict, and keys that override it."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pd_arena.agents.own import Function
from pd_arena.errors import ArenaError, Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import design_fields, with_slugs
from pd_arena.schema import parse
from pd_arena.scripting.agents import FunctionWord, GivenAgents, is_file_name, read_file, split_word

AgentLike = str | os.PathLike[str] | Function
DesignLike = str | os.PathLike[str] | Mapping[str, Any] | None


def word_of(agent: AgentLike) -> str:
    """An agent as a design names it. A path is from the current folder, also beside a design file from elsewhere."""
    if callable(agent):
        return FunctionWord(agent)
    if not isinstance(agent, str | os.PathLike):
        raise Invalid(f"An agent is a slug, a path or a function, and not a {type(agent).__name__}.")
    word, model = split_word(os.fspath(agent))
    if not isinstance(agent, str) or is_file_name(word):
        word = str(Path(word).expanduser().absolute())
    return word if model is None else f"{word}@{model}"


def plain(value: Any) -> Any:
    """Python's and NumPy's containers and numbers as the lists, dicts and numbers of a document."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple | range) else value


def fields_of(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Keys as a design's fields, with a word for each agent."""

    def words(agents: Any) -> list[str]:
        is_one = callable(agents) or isinstance(agents, str | Mapping) or not isinstance(agents, Iterable)
        return [word_of(each) for each in ([agents] if is_one else agents)]

    fields = {name: plain(value) for name, value in keys.items()}
    for name in ("agents", "opponents"):
        if fields.get(name) is not None:
            fields[name] = words(fields[name])
    if isinstance(pairs := fields.get("pairs"), Iterable) and not isinstance(pairs, str):
        listed = list(pairs)
        is_one = not any(isinstance(each, list | tuple) for each in listed)
        fields["pairs"] = [words(pair) for pair in ([listed] if is_one else listed)]
    return fields


def read(design: DesignLike, keys: Mapping[str, Any], given: GivenAgents) -> Design:
    """The design, whose files and functions are added to `given`."""
    folder, fields = Path(), {}
    if isinstance(design, Mapping):
        fields = fields_of(design)
    elif isinstance(design, str | os.PathLike):
        folder, data = Path(design).parent, read_file(Path(design))
        try:
            fields = design_fields(data, may_gain_templates="game" in keys or "factors" in keys)
        except ArenaError as error:
            raise Invalid(f"{design}: {error}") from None
    elif design is not None:
        raise Invalid("The design is a file or a dict. To name the agents, write agents=[...].")
    changes = fields_of(keys)
    if "pairs" in changes or "agents" in changes:  # the other way of pairing them no longer holds
        for name in ("agents", "opponents") if "pairs" in changes else ("pairs",):
            fields.pop(name, None)
    for name in ("game", "precision"):
        if isinstance(changes.get(name), dict) and isinstance(fields.get(name), dict):
            changes[name] = fields[name] | changes[name]
    return parse(Design, with_slugs(fields | changes, partial(given.resolve, folder)))
