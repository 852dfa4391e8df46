"""Which known game a pair of payoff matrices makes. Only the order of each seat's payoffs counts."""

from collections.abc import Callable

from pd_arena.game.moves import SEATS
from pd_arena.game.rules import Game

Matrix = tuple[float, float, float, float]  # R, S, T and P, as in `Payoffs.by_outcome`
Order = Callable[[float, float, float, float], bool]

DILEMMA = "Prisoner's Dilemma"

_ALIKE: dict[str, Order] = {  # both seats rank the outcomes in this way
    DILEMMA: lambda r, s, t, p: t > r > p > s,
    "Stag Hunt": lambda r, s, t, p: r > t >= p > s,
    "Assurance": lambda r, s, t, p: r > p > t > s,
    "Chicken": lambda r, s, t, p: t > r > s > p,
    "Deadlock": lambda r, s, t, p: t > p > r > s,
    "Harmony": lambda r, s, t, p: r > t and r > s > p,
    "Leader": lambda r, s, t, p: t > s > r > p,
    "Hero": lambda r, s, t, p: s > t > r > p,
    "Hi-Lo": lambda r, s, t, p: r > p > t == s,
    "Pure Coordination": lambda r, s, t, p: r == p > t == s,
    "Anti-Coordination": lambda r, s, t, p: t == s > r == p,
}
_UNLIKE: dict[str, tuple[Order, Order]] = {  # one seat ranks them in each way
    "Battle of the Sexes": (
        lambda r, s, t, p: r > p > max(t, s),
        lambda r, s, t, p: p > r > max(t, s),
    ),
    "Matching Pennies": (_ALIKE["Pure Coordination"], _ALIKE["Anti-Coordination"]),
    "Asymmetric Matching Pennies": (
        lambda r, s, t, p: min(r, p) > max(t, s),
        lambda r, s, t, p: min(t, s) > max(r, p),
    ),
}
# In an outcome's index the own move is worth 2 and the other's 1, so a swap of C and D flips that bit.
_SWAPS = {
    "": (0, 0),
    " with C and D swapped": (3, 3),
    " with seat B's moves swapped": (1, 2),
    " with seat A's moves swapped": (2, 1),
}


def kind_of(game: Game) -> str | None:
    """The name of the game, or None. If it is a known one only once moves are renamed, the name says so."""
    a, b = (game.payoffs_of(seat).by_outcome for seat in SEATS)
    for swap, (of_a, of_b) in _SWAPS.items():
        if name := _name(_swapped(a, of_a), _swapped(b, of_b)):
            return name + swap
    return None


def is_dilemma(game: Game) -> bool:
    """Whether both seats face a Prisoner's Dilemma in which C is cooperation."""
    return kind_of(game) == DILEMMA


def payoff_warnings(game: Game) -> list[str]:
    kind = kind_of(game)
    if kind != DILEMMA:
        needs = "temptation > reward > punishment > sucker" + ("" if game.symmetric else " for both seats")
        named = f" The game is {kind}." if kind else ""
        return [f"These payoffs are no Prisoner's Dilemma: that needs {needs}.{named}"]
    if game.symmetric:
        return game.payoffs.warnings()
    return [
        f"For seat {seat.upper()}, t{warning[1:]}"
        for seat in SEATS
        for warning in game.payoffs_of(seat).warnings()
    ]


def _swapped(matrix: Matrix, bits: int) -> Matrix:
    return matrix[bits], matrix[1 ^ bits], matrix[2 ^ bits], matrix[3 ^ bits]


def _name(a: Matrix, b: Matrix) -> str | None:
    for name, order in _ALIKE.items():
        if order(*a) and order(*b):
            return name
    for name, (one, other) in _UNLIKE.items():
        if (one(*a) and other(*b)) or (one(*b) and other(*a)):
            return name
    return None
