"""Drawing an audit's sample, and enlarging it without undoing what was drawn.

The seed gives every reply a fixed random rank, and a stratum's sample is its lowest ranks. So a larger sample holds
the smaller one, and is still a simple random sample of each stratum. No step looks at a label.
"""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from pd_arena.errors import Conflict
from pd_arena.experiments.auditing import AuditStratum


class Candidate(NamedTuple):
    """A reply that an audit may draw."""

    call: int
    rule: str
    place: str  # where it is in the design, which unlike an id is the same in every database


class Draw(NamedTuple):
    """An audit's strata, and the replies that a draw adds to its sample."""

    strata: list[AuditStratum]
    added: list[tuple[int, int]]  # each new call with its stratum, shuffled


def draw(
    replies: Iterable[Candidate],
    size: int,
    seed: int,
    strata: Sequence[AuditStratum],
    drawn: Mapping[int, int],
) -> Draw:
    """Bring a sample up to `size`. `replies` are oldest first, and `drawn` has the stratum of each call so far."""
    calls, ranks = (defaultdict[str, "array[int]"](lambda: array("Q")) for _ in range(2))
    for reply in replies:
        calls[reply.rule].append(reply.call)
        ranks[reply.rule].append(_random(seed, reply.place))
    grown = _with_later_replies(strata, {rule: len(each) for rule, each in calls.items()})
    before = Counter(drawn.values())
    wanted = allocate([each.population for each in grown], [before[at] for at in range(len(grown))], size)
    start: Counter[str] = Counter()
    chosen = []
    for at, stratum in enumerate(grown):
        own = slice(start[stratum.rule], start[stratum.rule] + stratum.population)
        start[stratum.rule] = own.stop
        ranked = zip(ranks[stratum.rule][own], calls[stratum.rule][own], strict=True)
        chosen += [(rank, call, at) for rank, call in heapq.nsmallest(wanted[at], ranked)]
    if not drawn.items() <= {(call, at) for _, call, at in chosen}:
        raise Conflict("The replies are no longer those that the sample was drawn from, so it cannot grow.")
    # Not in the order of rank, since the lowest ranks are mostly those of the largest stratum.
    chosen.sort(key=lambda each: _random(seed, f"order {each[0]}"))
    return Draw(grown, [(call, at) for _, call, at in chosen if call not in drawn])


def allocate(populations: Sequence[int], drawn: Sequence[int], size: int) -> list[int]:
    """How many replies each stratum gives, and never fewer than it has `drawn`.

    Half of the sample is shared equally, so that rare rules are seen. Each further reply goes where one label
    stands for the most replies, which is what sets the width of the interval.
    """
    counts, floor = list(drawn), max(1, size // (2 * len(populations) or 1))
    for _ in range(min(size, sum(populations)) - sum(drawn)):
        with_room = (at for at, population in enumerate(populations) if counts[at] < population)
        counts[
            min(with_room, key=lambda at: (min(counts[at], floor), -populations[at] / (counts[at] or 1)))
        ] += 1
    return counts


def item_code(seed: int, created_at: float, call: int) -> str:
    """A name that tells nothing of the reply, fits no other draw, and is no number or date to a spreadsheet."""
    return f"item-{_random(seed, f'{created_at} {call}') >> 16:012x}"


def _with_later_replies(strata: Sequence[AuditStratum], totals: Mapping[str, int]) -> list[AuditStratum]:
    """Replies that came after a draw had no chance of being in it, so they cannot join its strata."""
    left = Counter(totals)
    for stratum in strata:
        left[stratum.rule] -= stratum.population
    return [*strata, *(AuditStratum(rule=rule, population=size) for rule, size in sorted((+left).items()))]


def _random(seed: int, text: str) -> int:
    return int.from_bytes(blake2b(f"{seed} {text}".encode(), digest_size=8).digest())
