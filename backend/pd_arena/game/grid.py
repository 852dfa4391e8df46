"""Many records as one array, for the batch engine and the metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pd_arena.game.moves import Record

_TWO_CODES = np.dtype("<u2")  # two rounds as one number, which is far faster than every second byte


@dataclass(frozen=True, slots=True)
class Grid:
    """Many matches as one array: `codes[match, round]` holds the four bits of `moves.py`, and 0 past the end."""

    codes: NDArray[np.uint8]
    lengths: NDArray[np.int64]

    @classmethod
    def unpack(cls, packed: Sequence[bytes], lengths: Sequence[int]) -> Self:
        rounds = max(lengths, default=0)
        width = (rounds + 1) // 2
        joined = b"".join([moves.ljust(width, b"\0") for moves in packed])
        pairs = np.frombuffer(joined, np.uint8).reshape(len(packed), width)
        wide = pairs.astype(_TWO_CODES)
        codes = ((wide >> 4 | wide << 8) & 0x0F0F).astype(_TWO_CODES, copy=False).view(np.uint8)
        return cls(codes[:, :rounds], np.asarray(lengths, np.int64))

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        return cls.unpack([record.pack() for record in records], [len(record) for record in records])

    def pack(self) -> list[bytes]:
        codes = np.pad(self.codes, ((0, 0), (0, 1))) if self.codes.shape[1] % 2 else self.codes
        wide = np.ascontiguousarray(codes).view(_TWO_CODES)
        pairs = (wide << 4 | wide >> 8).astype(np.uint8)
        joined, width = pairs.tobytes(), pairs.shape[1]
        sizes = ((self.lengths + 1) // 2).tolist()
        return [joined[row * width : row * width + size] for row, size in enumerate(sizes)]

    def records(self) -> list[Record]:
        return [Record.unpack(*row) for row in zip(self.pack(), self.lengths.tolist(), strict=True)]

    def swapped(self) -> "Grid":
        """The same matches with the seats exchanged."""
        codes = (self.codes & 0b1010) >> 1 | (self.codes & 0b0101) << 1
        return Grid(codes.astype(np.uint8, copy=False), self.lengths)

    def __len__(self) -> int:
        return len(self.lengths)
