"""Comparing what a file holds with what it should hold."""

import math
from collections.abc import Iterator
from typing import Any

from pd_arena.publishing.verdict import Cause, Notes, Place, shown
from pd_arena.schema import counted

_LEAD = 20  # characters shown before the place where two texts part


def is_close(saved: float, expected: float) -> bool:
    """Sums in another order, or on another processor, may differ in their last digits."""
    return math.isclose(saved, expected, rel_tol=1e-11, abs_tol=2e-10)


def same_start(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    unlike = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(unlike, min(len(one), len(other)))


def mismatch(name: str, saved: Any, expected: Any) -> str:
    """A sentence that says how two values differ. Long texts are shown from where they part."""
    if isinstance(saved, str) and isinstance(expected, str):
        same = same_start(saved, expected)
        if same > 2 * _LEAD:
            saved, expected = (f"…{text[same - _LEAD :]}" for text in (saved, expected))
        if shown(saved) == shown(expected):
            return f"{name} differs in its spaces or line ends."
    return f"{name} is {shown(saved)}, and should be {shown(expected)}."


def mismatches(saved: Any, expected: Any, path: str = "") -> Iterator[str]:
    """A sentence for each place in which two JSON values differ. A missing field counts as null."""
    if saved == expected:
        return
    if isinstance(saved, dict) and isinstance(expected, dict):
        for name in expected | saved:
            inner = f"{path}.{name[:60]}" if path else name[:60]
            yield from mismatches(saved.get(name), expected.get(name), inner)
    elif isinstance(saved, list) and isinstance(expected, list):
        if len(saved) != len(expected):
            yield f"{path} has {counted(len(saved), 'entry', 'entries')}, and should have {len(expected):,}."
            return
        for index, pair in enumerate(zip(saved, expected, strict=True)):
            yield from mismatches(*pair, f"{path}[{index}]")
    elif not (isinstance(expected, float) and type(saved) in (int, float) and is_close(saved, expected)):
        yield mismatch(path, saved, expected)


def compare(notes: Notes, place: Place, saved: Any, expected: Any, cause: Cause = "changed") -> None:
    """Note every difference between what was saved and what is expected."""
    for message in mismatches(saved, expected):
        notes.differs(place, message, cause)
