"""Well-known strategies beyond the default roster."""

import functools
from collections.abc import Mapping
from pathlib import Path

from pd_arena.agents.definition import PolicyAgent
from pd_arena.agents.yaml_reader import load_yaml
from pd_arena.schema import parse


@functools.cache
def library() -> Mapping[str, PolicyAgent]:
    """The well-known strategies that come with PD Arena, by slug."""
    entries = load_yaml(Path(__file__).with_name("library.yaml").read_bytes())
    return {slug: parse(PolicyAgent, entry) for slug, entry in entries.items() if slug != "_sources"}
