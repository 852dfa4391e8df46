"""Moves, seats and outcomes, and the record of a match's moves, from which all else about it derives."""

from dataclasses import dataclass
from typing import Literal, Self

Move = Literal["C", "D"]
Seat = Literal["a", "b"]
Counts = tuple[int, int, int, int]  # of CC, CD, DC and DD

SEATS: tuple[Seat, Seat] = ("a", "b")
OUTCOMES = ("CC", "CD", "DC", "DD")  # own move first; every table by outcome is in this order

# Packed, a round is four bits, each set for D: chosen A, chosen B, played A, played B from the highest
# down. The low two are thus the outcome from seat A. A byte holds two rounds, the earlier in its high half.
CHOSEN_A, CHOSEN_B, PLAYED_A, PLAYED_B = 8, 4, 2, 1

_DIGITS = "0123456789abcdef"
_MOVES = [
    str.maketrans(_DIGITS, "".join("D" if code & bit else "C" for code in range(16)))
    for bit in (PLAYED_A, PLAYED_B, CHOSEN_A, CHOSEN_B)
]
_BITS = str.maketrans("CD", "01")


def outcome(own: str, other: str) -> int:
    """The index of a pair of moves in OUTCOMES."""
    return 2 * (own == "D") + (other == "D")


def count_outcomes(own: str, other: str) -> Counts:
    """How often CC, CD, DC and DD came about, own move first."""
    rounds = min(len(own), len(other))
    a, b = (int("0" + moves[:rounds].translate(_BITS), 2) for moves in (own, other))
    return rounds - (a | b).bit_count(), (b & ~a).bit_count(), (a & ~b).bit_count(), (a & b).bit_count()


def opposite(move: str) -> Move:
    return "C" if move == "D" else "D"


def other_seat(seat: Seat) -> Seat:
    return "b" if seat == "a" else "a"


@dataclass(frozen=True, slots=True)
class Record:
    """A match's moves so far: as played, and as chosen before noise."""

    moves_a: str = ""
    moves_b: str = ""
    chosen_a: str = ""
    chosen_b: str = ""

    @classmethod
    def unpack(cls, packed: bytes, rounds: int) -> Self:
        digits = packed.hex()[:rounds]
        return cls(*(digits.translate(table) for table in _MOVES))

    def pack(self) -> bytes:
        # Read as hexadecimal, a string of 0 and 1 puts each round in its own four bits.
        planes = zip(
            (self.moves_a, self.moves_b, self.chosen_a, self.chosen_b),
            (PLAYED_A, PLAYED_B, CHOSEN_A, CHOSEN_B),
            strict=True,
        )
        number = sum(int("0" + moves.translate(_BITS), 16) * bit for moves, bit in planes)
        return (number << 4 * (len(self) % 2)).to_bytes((len(self) + 1) // 2, "big")

    def __len__(self) -> int:
        return len(self.moves_a)

    def moves(self, seat: Seat) -> str:
        return self.moves_a if seat == "a" else self.moves_b

    def chosen(self, seat: Seat) -> str:
        return self.chosen_a if seat == "a" else self.chosen_b

    def seen_from(self, seat: Seat) -> "Record":
        """The same match with this seat as seat A."""
        return self if seat == "a" else Record(self.moves_b, self.moves_a, self.chosen_b, self.chosen_a)

    def first(self, rounds: int) -> "Record":
        return Record(
            self.moves_a[:rounds], self.moves_b[:rounds], self.chosen_a[:rounds], self.chosen_b[:rounds]
        )

    def __add__(self, later: "Record") -> "Record":
        return Record(
            self.moves_a + later.moves_a,
            self.moves_b + later.moves_b,
            self.chosen_a + later.chosen_a,
            self.chosen_b + later.chosen_b,
        )
