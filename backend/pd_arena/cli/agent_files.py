"""Agents that a command is given as files."""

from pathlib import Path

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.files import read_agents
from pd_arena.agents.slugs import free_slug, slugify
from pd_arena.agents.yaml_reader import MAX_YAML_BYTES
from pd_arena.cli.terminal import warn
from pd_arena.errors import ArenaError, Invalid

Definitions = dict[str, LlmAgent | PolicyAgent]


def read_yaml_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_YAML_BYTES + 1)  # enough for the reader to see that it is too large
    except OSError as error:
        raise Invalid(f"Cannot read {path} ({error.strerror}). Check the path.") from None


def is_file_name(word: str, folder: Path = Path()) -> bool:
    """No slug has a dot or a slash."""
    return (
        word.lower().endswith((".yaml", ".yml"))
        or "/" in word
        or "\\" in word
        or ("." in word and (folder / word).is_file())
    )


def load_agents(path: Path, definitions: Definitions, taken: set[str]) -> list[str]:
    """Add a file's agents to `definitions`, under slugs not in `taken`, and give those slugs."""
    data = read_yaml_file(path)
    try:
        file = read_agents(data, path.name)
    except ArenaError as error:
        raise Invalid(f"{path}: {error}") from None
    warn(f"{path}: {warning}" for warning in file.warnings)
    slugs = []
    for agent in file.agents:
        same = (slug for slug, known in definitions.items() if known == agent)
        slugs.append(next(same, None) or free_slug(agent.name, {*taken, *definitions}))
        definitions[slugs[-1]] = agent
    return slugs


def resolve_agents(folder: Path, words: list[str], definitions: Definitions) -> dict[str, list[str]]:
    """The slugs for each word of an experiment's file: a slug, a name such as TFT, or a path from `folder`."""
    slugs = {
        word: [word if word in definitions else slugify(word)]
        for word in words
        if word in definitions or not is_file_name(word, folder)
    }
    taken = {slug for (slug,) in slugs.values()}
    for word in [word for word in words if word not in slugs]:
        slugs[word] = load_agents(folder / word.replace("\\", "/"), definitions, taken)
    return slugs
