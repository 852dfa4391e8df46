"""A model's own chance of cooperating, from the probabilities of its reply's first tokens."""

import math
import re

from pd_arena.llm.conversation import Reply
from pd_arena.llm.providers.base import Json, as_object, as_objects

ALTERNATIVES = 20  # for each token; the most that providers give
TOKENS_KEPT = 16  # in the call log. Each takes over a kilobyte, and only those of the opening move are read

_SPELT_OUT = {"c": b"cooperate", "d": b"defect"}


def chance_of_cooperating(reply: Reply, labels: tuple[str, str], move: str) -> float | None:
    """The chance that the reply opens with C and not D, given that it opens with one. Null if this one did not.

    It is added up along the reply's tokens, as far as the first that tells the two labels apart.
    """
    choice = next(iter(as_objects(reply.raw.get("choices"))), {})
    tokens = as_objects(as_object(choice.get("logprobs")).get("content"))
    spellings = {each: _spellings(label, labels) for each, label in zip("CD", labels, strict=True)}
    opening = _plain(reply.text[:200].encode())
    if not any(re.match(re.escape(each) + rb"(?![a-z0-9])", opening) for each in spellings[move]):
        return None
    before, reached, chances = b"", 1.0, {"C": 0.0, "D": 0.0}
    for token in tokens:
        alternatives = as_objects(token.get("top_logprobs"))
        for each in alternatives:
            if len(moves := _moves_begun(before + _bytes(each), spellings)) == 1:
                chances[moves[0]] += reached * _chance(each)
        before, reached = before + _bytes(token), reached * _chance(token)
        if len(moves := _moves_begun(before, spellings)) < 2:
            is_known = moves == [move] and len(alternatives) > 1 and any(chances.values())
            return round(chances["C"] / sum(chances.values()), 6) if is_known else None
    return None


def _chance(token: Json) -> float:
    return math.exp(min(token["logprob"], 0)) if type(token.get("logprob")) in (int, float) else 0


def _moves_begun(text: bytes, spellings: dict[str, list[bytes]]) -> list[str]:
    """The moves that a reply with this start could be stating."""
    start = _plain(text)
    word = start.rstrip(b" .,:;!\n*\"'")
    return [
        move
        for move, ways in spellings.items()
        if any(each.startswith(start) or each == word for each in ways)
    ]


def _spellings(label: str, labels: tuple[str, str]) -> list[bytes]:
    return [_plain(label.encode()), *([_SPELT_OUT[label.lower()]] if labels == ("C", "D") else [])]


def _plain(text: bytes) -> bytes:
    """Blind to case and to leading space or emphasis. A token may end within a character, so this stays bytes."""
    return (
        text.decode(errors="surrogateescape").lower().lstrip(" \t\r\n*\"'").encode(errors="surrogateescape")
    )


def _bytes(token: Json) -> bytes:
    try:
        return (
            bytes(token["bytes"])
            if isinstance(token.get("bytes"), list)
            else str(token.get("token")).encode()
        )
    except (TypeError, ValueError):
        return b"?"
