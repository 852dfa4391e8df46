"""Tests of every pair among several things, corrected together by Holm's method."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeVar

from pydantic import Field

from pd_arena.analysis.differences import Difference, holm

T = TypeVar("T")


class PairDifference(Difference):
    """`a` minus `b`. Its interval and `p_value` are those of this pair alone."""

    a: str
    b: str
    p_holm: float | None = Field(description="`p_value` adjusted for the number of pairs tested.")

    @property
    def p_text(self) -> str:
        return "–" if self.p_holm is None else "< 0.001" if self.p_holm < 0.001 else f"{self.p_holm:.3f}"


def all_pairs(
    things: Sequence[tuple[str, T]], test: Callable[[T, T], Difference | None]
) -> list[PairDifference]:
    """Test each pair of named things, in their order. A pair that `test` cannot compare is left out."""
    tested = [
        (a, b, found) for (a, first), (b, second) in combinations(things, 2) if (found := test(first, second))
    ]
    adjusted = holm([found.p_value for _, _, found in tested])
    return [
        PairDifference(**dict(found), a=a, b=b, p_holm=p)
        for (a, b, found), p in zip(tested, adjusted, strict=True)
    ]
