"""Moves, seats and outcomes."""

from typing import Literal

Move = Literal["C", "D"]
Seat = Literal["a", "b"]

SEATS: tuple[Seat, Seat] = ("a", "b")
OUTCOMES = ("CC", "CD", "DC", "DD")  # own move first; every table by outcome is in this order


def outcome(own: str, other: str) -> int:
    """The index into OUTCOMES."""
    return 2 * (own == "D") + (other == "D")


def opposite(move: str) -> Move:
    return "C" if move == "D" else "D"


def other_seat(seat: Seat) -> Seat:
    return "b" if seat == "a" else "a"
