"""Who meets whom in a stage."""

from collections.abc import Collection, Sequence
from random import Random

Pair = tuple[int, int]

_SHUFFLES = 200
_SWAPS_TRIED = 30


def divide(
    students: Sequence[int],
    share: float,
    met: Collection[frozenset[int]],
    filled: Collection[int],
    chance: Random,
) -> tuple[list[Pair], list[int]]:
    """Pair students at random, and give the pairs and those who are left to meet a machine.

    About `share` of the class is left, and with it any odd student. Pairs that have `met` are avoided where that
    is possible. With no share, the odd seat does not go again to one of those who have `filled` it.
    """
    alone = _how_many_alone(len(students), share)
    best: tuple[int, list[Pair], list[int]] | None = None
    for _ in range(_SHUFFLES):
        order = chance.sample(list(students), len(students))
        if not share and alone:
            order.insert(0, order.pop(next((at for at, each in enumerate(order) if each not in filled), 0)))
        pairs = _untangled(list(zip(order[alone::2], order[alone + 1 :: 2], strict=True)), met, chance)
        repeats = sum(frozenset(pair) in met for pair in pairs)
        if best is None or repeats < best[0]:
            best = repeats, pairs, order[:alone]
        if not repeats:
            break
    assert best is not None
    return best[1], best[2]


def _how_many_alone(students: int, share: float) -> int:
    """The number nearest to the share that leaves whole pairs. A mixed stage has both kinds where it can."""
    possible = range(students % 2, students + 1, 2)
    both = [each for each in possible if 0 < each < students and 0 < share < 1]
    return min(both or possible, key=lambda each: abs(each - share * students))


def _untangled(pairs: list[Pair], met: Collection[frozenset[int]], chance: Random) -> list[Pair]:
    """Each pair that has met exchanges partners with another, if that makes two new pairs."""
    for at in range(len(pairs)):
        for _ in range(_SWAPS_TRIED if frozenset(pairs[at]) in met else 0):
            other = chance.randrange(len(pairs))
            first, second = (pairs[at][0], pairs[other][1]), (pairs[other][0], pairs[at][1])
            if other != at and frozenset(first) not in met and frozenset(second) not in met:
                pairs[at], pairs[other] = first, second
                break
    return pairs
