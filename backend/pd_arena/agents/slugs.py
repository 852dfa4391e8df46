"""An agent's name as it appears in addresses and on the command line."""

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Callable, Container
from decimal import Decimal

MAX_SLUG = 60

# `human` names a seat, and the others are routes beside /agents/{slug}.
RESERVED = frozenset({"human", "export", "import", "library", "preview"})

_RANDOM = re.compile(r"random ?\(([01](?:\.[0-9]+)?|\.[0-9]+)\)")
# Latin letters that Unicode does not split into a base and an accent.
_SPELLINGS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i", "'": "", "’": ""}
)


def slugify(name: str) -> str:
    """Lower-case ASCII words joined by hyphens."""
    text = unicodedata.normalize("NFKD", name).casefold().strip().translate(_SPELLINGS)
    text = "".join(char for char in text if not unicodedata.combining(char))
    if coin := _RANDOM.fullmatch(text):
        text = f"random {(Decimal(coin[1]) * 100).normalize():f}"  # in per cent, like the default five
    slug = "-".join(re.findall("[a-z0-9]+", text))
    if not slug or (not re.search("[a-z]", slug) and any(char.isalpha() for char in text)):
        # Nothing of the name survives, so a digest tells such agents apart on every server alike.
        slug = f"agent-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
    return slug[:MAX_SLUG].rstrip("-")


def split_slug(word: str, names_agent: Callable[[str], bool] = bool) -> tuple[str, str | None]:
    """The agent and the model in `slug@model`. Any other word is all agent.

    A model's name may hold `@` too, so the word is divided at the first that follows what `names_agent`.
    """
    for mark in re.finditer("@", word):
        if names_agent(agent := word[: mark.start()].rstrip()):
            return agent, word[mark.end() :].strip()
    return word, None


def free_slug(name: str, taken: Container[str]) -> str:
    """The name's slug, numbered from 2 if it is in use."""
    stem = slugify(name)
    numbered = (f"{stem[: MAX_SLUG - 1 - len(str(n))].rstrip('-')}-{n}" for n in itertools.count(2))
    return next(s for s in itertools.chain([stem], numbered) if s not in RESERVED and s not in taken)
