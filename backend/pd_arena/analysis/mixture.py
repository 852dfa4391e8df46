"""The likelihood of a mixture of strategies, and EM for many weighted samples at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.planes import Floats

MAX_BETA = 1 - 1e-12  # at 1, a single slip would make a likelihood 0

_SHARE_STEPS = 8  # they cost far less than a step of beta, which changes every likelihood


@dataclass(frozen=True, slots=True)
class Mixture:
    """A mixture's model. `counts[sample, unit, column]` are the moves to which a candidate gave a chance."""

    owners: NDArray[np.intp]  # by column: the candidate
    chances: Floats  # by column: the chance that it gave to the move made, before any slip

    @property
    def _membership(self) -> Floats:
        return np.asarray(self.owners[:, None] == np.arange(self.owners.max() + 1), np.float64)

    def _with_slips(self, beta: Floats) -> Floats:
        return beta[:, None] * self.chances + (1 - beta[:, None]) * (1 - self.chances)

    def _likelihoods(self, counts: Floats, beta: Floats) -> tuple[Floats, Floats]:
        """By sample, candidate and unit, relative to the unit's best candidate; and the log of that best."""
        logs = (np.log(self._with_slips(beta))[:, None, :] * self._membership.T) @ counts.swapaxes(1, 2)
        best = logs.max(axis=1, keepdims=True)
        # The floor keeps every unit possible, and keeps the arithmetic off slow subnormal numbers.
        return np.exp(np.maximum(logs - best, -300)), best[:, 0]

    def log_likelihood(self, counts: Floats, weights: Floats, shares: Floats, beta: Floats) -> Floats:
        relative, best = self._likelihoods(counts, beta)
        return np.asarray((weights * (np.log((shares[:, None] @ relative)[:, 0]) + best)).sum(axis=1))

    def maximise(
        self,
        counts: Floats,
        weights: Floats,
        shares: Floats,
        beta: Floats,
        *,
        tolerance: float,
        steps: int,
        fits: int = 1,
    ) -> tuple[Floats, Floats]:
        """Each sample's shares and beta, from those given.

        The samples are equal runs of several `fits`, each of which takes the steps that it would take alone.
        """
        shares, beta = shares.copy(), beta.copy()
        weights = weights / weights.sum(axis=1, keepdims=True)
        active = np.arange(len(beta))
        for _ in range(steps):
            new_shares, new_beta = self._step(counts, weights, shares[active], beta[active])
            moved = np.abs(new_shares - shares[active]).max(axis=1) + np.abs(new_beta - beta[active])
            shares[active], beta[active] = new_shares, new_beta
            moving, fit = moved > tolerance, active // (len(beta) // fits)
            if not moving.any():
                break
            kept = moving | (np.bincount(fit, moving) >= 0.75 * np.bincount(fit))[fit]
            if not kept.all():
                active, counts, weights = active[kept], counts[kept], weights[kept]
        return shares, beta

    def _step(self, counts: Floats, weights: Floats, shares: Floats, beta: Floats) -> tuple[Floats, Floats]:
        relative, _ = self._likelihoods(counts, beta)
        for _ in range(_SHARE_STEPS):
            pull = weights / (shares[:, None] @ relative)[:, 0]
            earlier, shares = shares, np.maximum(shares * (relative @ pull[:, :, None])[:, :, 0], 1e-30)
        by_candidate = earlier[:, :, None] * ((relative * pull[:, None]) @ counts)
        # A chance of one half is the same whatever beta, so those moves say nothing about it.
        moves = (by_candidate * self._membership.T).sum(axis=1) * (self.chances != 0.5)
        meant = (moves * beta[:, None] * self.chances / self._with_slips(beta)).sum(axis=1)
        total = moves.sum(axis=1)
        return shares, np.clip(np.divide(meant, total, out=beta.copy(), where=total > 0), 0.5, MAX_BETA)
