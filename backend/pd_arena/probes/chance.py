"""Whether a model that plays partly by chance keeps, in real matches, to the chances that its probe found."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pd_arena.probes.distilling import ProbeRow

_LEVEL = 0.005  # of each test
_RESAMPLES = 2000
_LAGS = 3


class Choice(NamedTuple):
    """One move, with what came before it."""

    probed: bool
    cooperated: bool
    history: bytes  # a digest of the whole
    recent: str
    wronged: bool  # the opponent defected before the recent rounds
    earlier: tuple[float, ...]  # more that the copy does not remember


def choices(own: str, other: str, chosen: str, depth: int, probed: bool = False) -> Iterator[Choice]:
    """Describe each move with its history. `chosen` holds those of the last rounds of `own` and `other`."""
    digest, defections, first = hashlib.blake2b(digest_size=8), 0, len(own) - len(chosen)
    for played in range(len(own)):
        start = max(0, played - depth)
        defections += start > 0 and other[start - 1] == "D"
        if played >= first:
            lags = (
                moves[start - n] == "D" if n <= start else 0
                for moves in (own, other)
                for n in range(1, _LAGS + 1)
            )
            # Patience shows only at the end of a run, where the other states would drown it in `lags`.
            runs = (other.endswith(move * (depth + 1), 0, played) for move in "CD")
            earlier = (*lags, *runs, defections / max(start, 1), played)
            recent = own[start:played] + other[start:played]
            yield Choice(
                probed, chosen[played - first] == "C", digest.digest(), recent, defections > 0, earlier
            )
        digest.update((own[played] + other[played]).encode())


def samples_of(row: ProbeRow) -> int:
    """A chance that was read from token probabilities counts as the most samples that a probe can take."""
    return 50 if row.from_logprobs else row.n


def probed_choices(table: Iterable[ProbeRow], depth: int) -> Iterator[Choice]:
    """Turn a probe's table back into single moves."""
    for row in table:
        cooperated = round((row.p_cooperate or 0) * samples_of(row))
        for move in "C" * cooperated + "D" * (samples_of(row) - cooperated):
            yield from choices(row.moves + move, row.opponent_moves + "C", move, depth, probed=True)


def fit_by_chance(seen: Sequence[Choice]) -> tuple[bool, bool] | None:
    """Test whether real play keeps to the probe's chances, and whether it holds a grudge.

    None unless one and the same history drew both moves, which is the only proof of chance.
    """
    if len({(each.history, each.cooperated) for each in seen}) == len({each.history for each in seen}):
        return None
    probed, cooperated, _, recent, wronged, earlier = map(np.array, zip(*seen, strict=True))
    by_recent = np.unique(recent, return_inverse=True)[1]
    grudge = _dependence(cooperated, wronged, by_recent) < _LEVEL
    states = 2 * by_recent + wronged * grudge
    looks_further = (
        min(_dependence(cooperated, each, states) for each in earlier.T) * earlier.shape[1] < _LEVEL
    )
    return not looks_further and _sameness(cooperated, probed, states) >= _LEVEL, grudge


def _dependence(cooperated: NDArray[Any], clue: NDArray[Any], states: NDArray[Any]) -> float:
    """The p-value of Mantel's test that, within each state, the clue tells nothing of the move."""
    from scipy.special import ndtr

    sizes = np.bincount(states)
    x, y = (each - np.bincount(states, each)[states] / sizes[states] for each in (clue, cooperated))
    variance = (np.bincount(states, x**2) * np.bincount(states, y**2) / np.maximum(sizes - 1, 1)).sum()
    return float(2 * ndtr(-abs(x @ y) / np.sqrt(variance))) if variance > 1e-12 else 1.0


def _sameness(cooperated: NDArray[Any], probed: NDArray[Any], states: NDArray[Any]) -> float:
    """The p-value of Fisher's exact test, over all states and by seeded resampling, that probe and matches agree."""
    from scipy.special import betaln

    yes, no, asked, found = (
        np.bincount(states, each).astype(np.int64)
        for each in (cooperated, ~cooperated, probed, cooperated & probed)
    )
    drawn = np.vstack(
        [found, np.random.default_rng(0).hypergeometric(yes, no, asked, (_RESAMPLES, len(yes)))]
    )
    surprise = (betaln(drawn + 1, yes - drawn + 1) + betaln(asked - drawn + 1, no - asked + drawn + 1)).sum(
        axis=1
    )
    return float(np.mean(surprise >= surprise[0] - 1e-9))
