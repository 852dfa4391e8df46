"""A room's code, a seat's key, and a student's nickname."""

import hashlib
import re
import secrets
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

# No two of these look alike, and letters that rhyme in English (B, D, E, G, P, T, V, Z) are left out.
_LETTERS = "ACFHJLMQRUWXY3479"
_CODE_LENGTH = 6

KEY_PREFIX = "seat-"
_JOINERS = "\u200c\u200d"  # which emoji and Persian need


def new_code() -> str:
    """A room's code, which students type to join."""
    return "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))


def as_code(typed: str) -> str:
    """A code as it is stored, however it was typed."""
    return re.sub("[^A-Z0-9]", "", typed[:40].upper())


def new_key() -> str:
    """The secret with which one student holds a seat."""
    return KEY_PREFIX + secrets.token_urlsafe(24)


def key_hash(key: bytes) -> str:
    """What is stored of a key. The key is random, so a fast hash is enough."""
    return hashlib.sha256(key.strip()).hexdigest()


def folded(nickname: str) -> str:
    """What two nicknames must differ in, so that a class can tell them apart."""
    return "".join(
        char for char in unicodedata.normalize("NFKC", nickname).casefold() if char not in _JOINERS
    )


def _visible(typed: str) -> str:
    nickname = " ".join(typed.split())
    if any(unicodedata.category(char) in ("Cc", "Cf", "Cs") and char not in _JOINERS for char in nickname):
        raise ValueError("holds a character that cannot be seen; type it again")
    if not folded(nickname).strip():
        raise ValueError("is empty; type a name")
    return nickname


Nickname = Annotated[str, StringConstraints(max_length=40), AfterValidator(_visible)]
