"""Agents that a command is given as files."""

from pathlib import Path

from pd_arena.agents.entrant import HUMAN
from pd_arena.cli.terminal import warn
from pd_arena.errors import Invalid
from pd_arena.scripting.agents import Definitions, GivenAgents
from pd_arena.settings import load_settings


def load_agents(path: Path, definitions: Definitions, taken: set[str]) -> list[str]:
    """Add a file's agents to `definitions`, under slugs not in `taken`, and give those slugs."""
    given = GivenAgents(load_settings(), definitions, taken=taken)
    slugs = given.add_file(path)
    warn(given.warnings)
    return slugs


def resolve_agents(folder: Path, words: list[str], definitions: Definitions) -> dict[str, list[str]]:
    """The slugs for each word of an experiment's file: a slug, a name such as TFT, or a path from `folder`."""
    given = GivenAgents(load_settings())
    slugs = given.resolve(folder, words, definitions)
    warn(given.warnings)
    return slugs


def seat_agents(*words: str, given: GivenAgents | None = None) -> tuple[list[str], GivenAgents]:
    """One slug for each word of a command, and the agents that came with them."""
    if HUMAN.slug in map(str.lower, words):
        raise Invalid("A person plays in the browser. Run `pd-arena serve`, and pick yourself in the Arena.")
    given = given or GivenAgents(load_settings())
    slugs = given.seats(*words)
    warn(given.warnings)
    return slugs, given
