"""Joining words into English."""

from collections.abc import Iterable

_MOST_NAMED = 12


def listed(words: Iterable[str], last: str = "and") -> str:
    """'A, B and C', without repeats. A long list ends with a count."""
    *first, final = names = list(dict.fromkeys(words))
    if len(names) > _MOST_NAMED:
        first, final = names[: _MOST_NAMED - 2], f"{len(names) - _MOST_NAMED + 2:,} others"
    return f"{', '.join(first)} {last} {final}" if first else final


def by_condition(phrases: Iterable[str]) -> str:
    """The one phrase that all conditions share, or else each as an alternative."""
    distinct = list(dict.fromkeys(phrases))
    if len(distinct) == 1:
        return distinct[0]
    # Phrases may hold commas of their own.
    if any("," in each for each in distinct) and len(distinct) <= _MOST_NAMED:
        return f"{'; or '.join(distinct)}, depending on the condition"
    return f"{listed(distinct, 'or')}, depending on the condition"


def sentence(text: str) -> str:
    """A clause with a capital and a full stop."""
    return f"{text[0].upper()}{text[1:]}."
