"""Strategy frequency estimation: the mixture of candidate strategies that best explains the moves."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pd_arena.analysis.intervals import Span
from pd_arena.analysis.mixture import Mixture
from pd_arena.analysis.planes import Floats, count, first_rounds, plane_of
from pd_arena.analysis.tracing import trace
from pd_arena.errors import Invalid
from pd_arena.game.grid import Grid
from pd_arena.game.moves import CHOSEN_A
from pd_arena.game.policies import POLICIES, Machine
from pd_arena.schema import Public, suggest

Evidence = NDArray[np.integer[Any]]  # by unit and by column of the mixture

DEFAULT_CANDIDATES = ("ALLC", "ALLD", "TFT", "GRIM", "GTFT", "WSLS", "STFT", "TF2T", "RANDOM")
MAX_CANDIDATES = 50
MAX_CHANCES = 200  # each candidate's different ones, added up; the work grows with these and not with states
RESAMPLES = 200
MAX_FITTED = 10_000  # different units in the estimate
MAX_RESAMPLED = 400  # different units in a resample

_FEW_UNITS = 100
_STARTS = (0.95, 0.8, 0.6)
_COIN_BETA = 0.75
_COIN_MARGIN, _COIN_MARGIN_PER_MOVE = 5.0, 0.005  # the latter is what a 55% coin gains on a fair one


class MixtureEstimate(Public):
    """The share of play that each candidate strategy accounts for, and how often moves slip."""

    shares: dict[str, float]
    share_intervals: dict[str, Span] | None = Field(description="95% bootstrap intervals; null for one unit.")
    beta: float | None = Field(description="The chance that a move is as intended; null for a pure coin.")
    beta_interval: Span | None
    gamma: float | None = Field(description="1 / ln(beta / (1 - beta)): 0 where no move slipped.")
    log_likelihood: float
    units: int
    fitted_units: int = Field(description="Fewer than `units` where the estimate comes from a sample.")
    resampled_units: int = Field(description="Fewer than `units` where the intervals are wider than need be.")
    indistinguishable: list[list[str]] = Field(
        description="Sets of candidates that fit every unit equally; only a set's total share is known."
    )


def candidates_named(
    names: Iterable[str] | None = None, policies: Mapping[str, Callable[[], Machine]] | None = None
) -> dict[str, Machine]:
    """Look up candidates in any letter case: the classic ones, and then the rules of `policies` by slug.

    Without any name, give the default ones.
    """
    given = [name.strip() for name in names or () if name.strip()] or DEFAULT_CANDIDATES
    wanted = {name.upper(): name.upper() if name.upper() in POLICIES else name for name in given}.values()
    if len(wanted) > MAX_CANDIDATES:
        raise Invalid(
            f"An estimate takes at most {MAX_CANDIDATES} candidates, not {len(wanted):,}; name fewer."
        )
    found = {name: POLICIES.get(name) or _rule_of(name, policies or {}) for name in wanted}
    chances = {name: len(levels_of(machine)) for name, machine in found.items()}
    if sum(chances.values()) > MAX_CHANCES:
        most = max(chances, key=chances.__getitem__)
        raise Invalid(
            f"The candidates' different chances of cooperating add up to {sum(chances.values()):,}, and the limit "
            f"is {MAX_CHANCES}. Name fewer, or round the {chances[most]:,} of '{most}'."
        )
    return found


def _rule_of(name: str, policies: Mapping[str, Callable[[], Machine]]) -> Machine:
    if rule := policies.get(name) or policies.get(name.lower()):
        return rule()
    near = suggest(name, [*map(str.lower, POLICIES), *policies])
    raise Invalid(
        f"'{name[:100]}' is not a candidate; use a policy's slug, or any of {', '.join(POLICIES)}.{near}"
    )


def levels_of(machine: Machine) -> list[float]:
    """List a machine's different chances of cooperating."""
    return sorted({state.cooperate for state in machine.states})


def evidence(grid: Grid, candidates: Mapping[str, Machine]) -> Evidence:
    """Seat A's chosen C and D under each of each candidate's chances. Rows of one unit may be added."""
    played = first_rounds(grid.lengths, grid.codes.shape[1])
    chose_d = plane_of(grid.codes & CHOSEN_A)
    columns = []
    for machine in candidates.values():
        levels = levels_of(machine)
        by_state = np.searchsorted(levels, [state.cooperate for state in machine.states])
        traced = trace(machine, grid, by_state.astype(np.min_scalar_type(len(levels))))
        for level in range(len(levels)):
            rounds = plane_of(traced == level) & played
            columns += [count(rounds & ~chose_d), count(rounds & chose_d)]
    return np.array(columns, np.int64).T


def estimate(units: Evidence, candidates: Mapping[str, Machine], seed: int = 0) -> MixtureEstimate:
    """Fit the candidates' shares by maximum likelihood. The order of the units plays no part."""
    return estimate_all([units], candidates, seed)[0]


def estimate_all(
    subjects: Sequence[Evidence], candidates: Mapping[str, Machine], seed: int = 0
) -> list[MixtureEstimate]:
    """`estimate` of each. A small fit is thousands of tiny steps, so those of one size take them together."""
    collapsed = [_collapse(units, candidates) for units in subjects]
    chances = [np.random.default_rng(seed) for _ in subjects]
    fitted = [
        chance.multivariate_hypergeometric(weights, MAX_FITTED) if len(weights) > MAX_FITTED else weights
        for (_, _, weights), chance in zip(collapsed, chances, strict=True)
    ]
    alike: defaultdict[int, list[int]] = defaultdict(list)
    for place, weights in enumerate(fitted):
        size = int(np.count_nonzero(weights))
        alike[size if size <= _FEW_UNITS else -place].append(place)
    best: dict[int, tuple[Floats, float]] = {}
    for places in alike.values():
        counts = np.array([collapsed[place][1][fitted[place] > 0] for place in places])
        weights = np.array([fitted[place][fitted[place] > 0] for place in places])
        best.update(zip(places, _best_fits(collapsed[0][0], counts, weights), strict=True))
    return [
        _described(list(candidates), *collapsed[place], *best[place], int(fitted[place].sum()), chance)
        for place, chance in enumerate(chances)
    ]


def _described(
    names: list[str],
    mixture: Mixture,
    counts: Floats,
    weights: NDArray[np.int64],
    shares: Floats,
    beta: float,
    fitted_units: int,
    chance: np.random.Generator,
) -> MixtureEstimate:
    """A fit with its intervals."""
    log_likelihood = mixture.log_likelihood(
        counts[None], weights[None].astype(float), shares[None], np.array([beta])
    )

    units, alike = int(weights.sum()), _alike(mixture, counts)
    resampled = units if len(weights) <= MAX_RESAMPLED else MAX_RESAMPLED
    intervals, beta_interval = None, None
    if units > 1:
        all_shares, betas = _bootstrap(mixture, counts, weights, shares, beta, chance)
        *of_shares, beta_interval = _intervals(np.column_stack([all_shares, betas]), [*shares, beta])
        intervals = dict(zip(names, of_shares, strict=True))
        for members in alike:
            ((_, high),) = _intervals(all_shares[:, members].sum(axis=1)[:, None], [shares[members].sum()])
            intervals |= {names[k]: (0.0, high) for k in members}

    beta, has_beta = round(beta, 8), shares[~_coins(mixture)].sum() > 1e-6
    gamma = None if beta == 0.5 else 0.0 if beta == 1 else round(1 / math.log(beta / (1 - beta)), 8)
    return MixtureEstimate(
        shares=dict(zip(names, shares.round(8).tolist(), strict=True)),
        share_intervals=intervals,
        beta=beta if has_beta else None,
        beta_interval=beta_interval if has_beta else None,
        gamma=gamma if has_beta else None,
        log_likelihood=round(float(log_likelihood[0]), 5) + 0.0,
        units=units,
        fitted_units=fitted_units,
        resampled_units=resampled,
        indistinguishable=[[names[k] for k in members] for members in alike],
    )


def _collapse(
    units: Evidence, candidates: Mapping[str, Machine]
) -> tuple[Mixture, Floats, NDArray[np.int64]]:
    """Join the columns that give a move the same chance, then the units that are equal."""
    columns = [
        (owner, round(chance, 12))
        for owner, machine in enumerate(candidates.values())
        for level in levels_of(machine)
        for chance in (level, 1 - level)
    ]
    kept = sorted(set(columns))
    joined = np.zeros((len(units), len(kept)), ">u4")
    for index, column in enumerate(columns):
        joined[:, kept.index(column)] += units[:, index].astype(np.uint32)
    # Sorting rows as bytes is several times faster than `axis=0`.
    _, rows, weights = np.unique(
        joined.view(f"V{4 * len(kept)}").ravel(), return_index=True, return_counts=True
    )
    mixture = Mixture(np.array([owner for owner, _ in kept]), np.array([chance for _, chance in kept]))
    return mixture, joined[rows].astype(np.float64), weights


def _coins(mixture: Mixture) -> NDArray[np.bool_]:
    """By candidate: whether it tosses a fair coin in every state."""
    return np.asarray(np.bincount(mixture.owners, mixture.chances != 0.5) == 0)


def _fit(
    mixture: Mixture,
    counts: Floats,
    weights: Floats,
    shares: Floats,
    beta: Floats,
    tolerance: float,
    steps: int,
    fits: int = 1,
) -> tuple[Floats, Floats, Floats]:
    shares, beta = mixture.maximise(
        counts, weights, shares, beta, tolerance=tolerance, steps=steps, fits=fits
    )
    log_likelihood = mixture.log_likelihood(counts, weights, shares, beta)
    coins = _coins(mixture)
    if coins.any():
        # Near beta = 1/2 every strategy is a coin, and the best of them would only be fitting noise.
        tossed = np.tile(coins / coins.sum(), (len(beta), 1))
        moves = (weights * counts[:, :, mixture.owners == 0].sum(axis=2)).sum(axis=1)
        margin = np.maximum(_COIN_MARGIN, _COIN_MARGIN_PER_MOVE * moves)
        like_coin = (beta < _COIN_BETA) & (log_likelihood - moves * math.log(0.5) < margin)
        shares, beta = np.where(like_coin[:, None], tossed, shares), np.where(like_coin, 0.5, beta)
    return shares, beta, log_likelihood


def _best_fits(mixture: Mixture, counts: Floats, weights: NDArray[np.int64]) -> list[tuple[Floats, float]]:
    """The arrays are by fit and unit."""
    fits, starts, size = len(counts), len(_STARTS), mixture.owners.max() + 1
    shares, beta, log_likelihood = _fit(
        mixture,
        counts.repeat(starts, axis=0),
        weights.astype(float).repeat(starts, axis=0),
        np.full((fits * starts, size), 1 / size),
        np.tile(_STARTS, fits),
        tolerance=1e-8,
        steps=min(2000, 1_000_000 // counts.shape[1]),
        fits=fits,
    )
    best = log_likelihood.round(6).reshape(fits, starts).argmax(axis=1) + starts * np.arange(fits)
    return [(shares[sample], float(beta[sample])) for sample in best]


def _bootstrap(
    mixture: Mixture,
    counts: Floats,
    weights: NDArray[np.int64],
    shares: Floats,
    beta: float,
    chance: np.random.Generator,
) -> tuple[Floats, Floats]:
    odds = weights / weights.sum()
    if len(weights) <= MAX_RESAMPLED:
        drawn = chance.multinomial(weights.sum(), odds, RESAMPLES).astype(float)
        samples = np.broadcast_to(counts, (RESAMPLES, *counts.shape))
    else:
        drawn = np.ones((RESAMPLES, MAX_RESAMPLED))
        samples = counts[chance.choice(len(odds), drawn.shape, p=odds)]
    # EM cannot leave a share of 0 or a beta at its bounds, so each resample starts a little inside.
    inside = np.tile(0.9 * shares + 0.1 / len(shares), (RESAMPLES, 1))
    betas = np.full(RESAMPLES, min(max(beta, 0.6), 0.999))
    return _fit(mixture, samples, drawn, inside, betas, tolerance=3e-4, steps=40)[:2]


def _intervals(resampled: Floats, values: Sequence[float]) -> list[Span]:
    """One for each column."""
    ends = zip(*np.quantile(resampled, [0.025, 0.975], axis=0).tolist(), map(float, values), strict=True)
    return [(round(min(low, value), 8), round(max(high, value), 8)) for low, high, value in ends]


def _alike(mixture: Mixture, counts: Floats) -> list[list[int]]:
    sets: defaultdict[bytes, list[int]] = defaultdict(list)
    used = counts.any(axis=0)
    for candidate in range(mixture.owners.max() + 1):
        columns = used & (mixture.owners == candidate)
        sets[mixture.chances[columns].tobytes() + counts[:, columns].tobytes()].append(candidate)
    return [members for members in sets.values() if len(members) > 1]
