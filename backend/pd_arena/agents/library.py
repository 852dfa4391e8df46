"""Well-known strategies beyond the default roster."""

import functools
from collections.abc import Mapping
from pathlib import Path

from pd_arena.agents.definition import PolicyAgent
from pd_arena.agents.yaml_reader import load_yaml
from pd_arena.schema import parse

# Fudenberg, Rand and Dreber's (2012) names for rules that the library has under other slugs.
OTHER_NAMES = {"2tft": "two-tits-for-tat", "2tf2t": "hard-tf2t"}


@functools.cache
def library() -> Mapping[str, PolicyAgent]:
    """The well-known strategies that come with PD Arena, by slug."""
    entries = load_yaml(Path(__file__).with_name("library.yaml").read_bytes())
    return {slug: parse(PolicyAgent, entry) for slug, entry in entries.items() if slug != "_sources"}
