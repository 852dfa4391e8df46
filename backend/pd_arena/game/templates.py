"""A user's round prompt: text with named placeholders. Filling one is plain substitution."""

import re
from collections import Counter
from collections.abc import Mapping

from pd_arena.schema import suggest

PLACEHOLDERS = (
    *("intro", "round", "horizon", "earlier_matches"),
    *("payoffs", "temptation", "reward", "punishment", "sucker"),
    *("history", "window", "last_move", "opponent_last_move", "score", "opponent_score"),
    *("messages", "cooperate", "defect", "options", "instruction"),
)
_UNBOUNDED = ("history", "messages")  # they grow with the match

_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}]*)\}|[{}]")
_ESCAPES = ("{{", "}}")


def placeholders_in(template: str) -> Counter[str]:
    return Counter(found["name"] for found in _BRACES.finditer(template) if found["name"])


def check_template(template: str) -> str:
    for found in _BRACES.finditer(template):
        if found[0] not in _ESCAPES and found["name"] not in PLACEHOLDERS:
            hint = suggest(found["name"] or "", PLACEHOLDERS) or f" Use one of {', '.join(PLACEHOLDERS)}."
            line = template.count("\n", 0, found.start()) + 1
            raise ValueError(
                f"line {line} has {found[0][:40]}, which is not a placeholder.{hint} "
                "For a literal brace, write it twice."
            )
    if repeated := [name for name in _UNBOUNDED if placeholders_in(template)[name] > 1]:
        raise ValueError(f"has {{{repeated[0]}}} more than once; keep one")
    return template


def fill(template: str, values: Mapping[str, str]) -> str:
    """One pass, so a value that holds braces stays as it is."""
    return _BRACES.sub(lambda found: values[found["name"]] if found["name"] else found[0][0], template)
