"""What two players with a persistent identity know of their earlier matches."""

from collections import Counter

from pd_arena.game.moves import OUTCOMES, Seat
from pd_arena.schema import Strict

RECENT_MATCHES = 5

Counts = tuple[int, int, int, int]  # of CC, CD, DC and DD


def count_outcomes(own: str, other: str) -> Counts:
    pairs = Counter(map(str.__add__, own, other))
    cc, cd, dc, dd = (pairs[each] for each in OUTCOMES)
    return cc, cd, dc, dd


def seen_from(seat: Seat, counts: Counts) -> Counts:
    """Counts that were taken from seat A."""
    cc, cd, dc, dd = counts
    return counts if seat == "a" else (cc, dc, cd, dd)


class Acquaintance(Strict):
    """Counted from seat A. Its size does not grow with the number of matches."""

    matches: int = 0
    total: Counts = (0, 0, 0, 0)
    recent: tuple[Counts, ...] = ()

    def after(self, moves_a: str, moves_b: str) -> "Acquaintance":
        counts = count_outcomes(moves_a, moves_b)
        cc, cd, dc, dd = map(sum, zip(self.total, counts, strict=True))
        recent = (*self.recent, counts)[-RECENT_MATCHES:]
        return Acquaintance(matches=self.matches + 1, total=(cc, cd, dc, dd), recent=recent)
