"""Every per-match metric, for many matches at once. NaN in an array and None in a dict mean undefined.

A `rule` is a persona's. Policies pass none: they cannot leave theirs.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pd_arena.analysis.planes import (
    Floats,
    Plane,
    after,
    count,
    first_rounds,
    last_round,
    latch,
    longest_run,
    plane_of,
    ratio,
    share,
)
from pd_arena.analysis.tracing import departures, select
from pd_arena.game.grid import Grid
from pd_arena.game.moves import CHOSEN_A, PLAYED_A, PLAYED_B, Record, Seat
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Payoffs, total_points

Columns = dict[str, Floats]
Metrics = dict[str, float | None]
# The payoffs, of both seats or of each, and then the rules of seats A and B.
Setup = tuple[Payoffs | tuple[Payoffs, Payoffs], Machine | None, Machine | None]


def grid_metrics(grid: Grid, payoffs: Payoffs, rule: Machine | None = None) -> Columns:
    """Seat A's metrics, one value a match. `grid.swapped()` gives seat B's."""
    a, b, played = _planes(grid)
    return _of_play(a, b, played, np.array(payoffs.by_outcome)) | _of_rule(grid, rule)


def both_seats(
    grid: Grid,
    payoffs: Payoffs,
    rule_a: Machine | None = None,
    rule_b: Machine | None = None,
    payoffs_b: Payoffs | None = None,
) -> tuple[Columns, Columns]:
    """`grid_metrics` of both seats, reading the grid once."""
    a, b, played = _planes(grid)
    points_a, points_b = np.array([payoffs.by_outcome, (payoffs_b or payoffs).by_outcome])
    return (
        _of_play(a, b, played, points_a) | _of_rule(grid, rule_a),
        _of_play(b, a, played, points_b) | _of_rule(grid.swapped() if rule_b else grid, rule_b),
    )


def page_metrics(grid: Grid, setups: Sequence[Setup]) -> list[tuple[Metrics, Metrics]]:
    """The metrics of both seats of unrelated matches in one go, given one setup for each."""
    pairs = [(payoffs, payoffs) if isinstance(payoffs, Payoffs) else payoffs for payoffs, _, _ in setups]
    points = np.array([(a.by_outcome, b.by_outcome) for a, b in pairs]).reshape(-1, 2, 4)
    seat_a = _listed(grid, points[:, 0].T, [rule for _, rule, _ in setups])
    seat_b = _listed(grid.swapped(), points[:, 1].T, [rule for _, _, rule in setups])
    return list(zip(seat_a, seat_b, strict=True))


def deviations(record: Record, seat: Seat, rule: Machine | None) -> list[int]:
    """The rounds, from 1, in which a persona left its rule. Only a deterministic rule can be left."""
    if rule is None or not rule.deterministic:
        return []
    grid = Grid.of([record])
    left = departures(rule, grid if seat == "a" else grid.swapped())
    return [int(index) + 1 for index in np.flatnonzero(left)]


def _listed(grid: Grid, points: Floats, rules: Sequence[Machine | None]) -> list[Metrics]:
    rows = as_rows(_of_play(*_planes(grid), points))
    matches: defaultdict[Machine | None, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        matches[rule].append(index)
    for rule, indices in matches.items():
        for index, more in zip(indices, as_rows(_of_rule(select(grid, indices), rule)), strict=True):
            rows[index] |= more
    return rows


def as_rows(columns: Columns) -> list[Metrics]:
    """Turn columns of metrics into a dict for each match."""
    table = np.array(list(columns.values())).T
    cells = table.astype(object)
    cells[np.isnan(table)] = None
    return [dict(zip(columns, row, strict=True)) for row in cells.tolist()]


def _planes(grid: Grid) -> tuple[Plane, Plane, Plane]:
    """The rounds in which A defected, those in which B did, and all that were played."""
    played = first_rounds(grid.lengths, grid.codes.shape[1])
    return plane_of(grid.codes & PLAYED_A), plane_of(grid.codes & PLAYED_B), played


def _of_play(a: Plane, b: Plane, played: Plane, points: Floats) -> Columns:
    """`a` and `b` are the defections; `points` is by outcome, for all the matches or for each."""
    a_c, b_c = played & ~a, played & ~b
    outcomes = (a_c & b_c, a_c & b, a & b_c, a & b)
    rounds = count(played)
    cc, cd, dc, dd = (count(outcome) for outcome in outcomes)
    after_cc, after_cd, after_dc, after_dd = (share(a_c, after(outcome) & played) for outcome in outcomes)
    struck_first = count(a & ~latch(a | b, played))

    grudge = latch(b, a)
    kept = grudge & a
    offences, penalties = count(b & ~kept), count(after(kept & b_c) & a)
    return {
        "cooperation": ratio(cc + cd, rounds),
        "payoff": ratio(total_points((cc, cd, dc, dd), points), rounds),
        "mutual_cooperation": ratio(cc, rounds),
        "mutual_defection": ratio(dd, rounds),
        "exploiting": ratio(dc, rounds),
        "exploited": ratio(cd, rounds),
        "after_cc": after_cc,
        "after_cd": after_cd,
        "after_dc": after_dc,
        "after_dd": after_dd,
        "nice": np.where(rounds > 0, 1 - struck_first, np.nan),
        "retaliatory": share(a, after(b & ~after(a)) & played),
        "troublemaking": share(a, played & ~after(b)),
        "emulative": share(~(a ^ after(b)), after(played) & played),
        "forgiving": ratio(count(grudge & a_c), offences + penalties),
        "longest_exploitation": np.where(rounds > 0, longest_run(outcomes[2]), np.nan),
        **_of_betrayals(outcomes[0], played),
    }


def _of_betrayals(peace: Plane, played: Plane) -> Columns:
    """A betrayal is a defection, by either side, in the round after mutual cooperation."""
    betrayals = count(after(peace) & played & ~peace)
    once_at_peace = latch(peace, played)
    recoveries = count(peace & once_at_peace & ~after(peace))
    between = last_round(peace) - count(played & ~once_at_peace & ~peace) - count(peace)
    return {"recovery_rounds": ratio(between, recoveries), "recovered": ratio(recoveries, betrayals)}


def _of_rule(grid: Grid, rule: Machine | None) -> Columns:
    rounds = grid.lengths.astype(np.float64)
    if rule and rule.deterministic:
        return {"adherence": ratio(rounds - count(plane_of(departures(rule, grid))), rounds)}
    undefined = {"adherence": np.full(len(grid), np.nan)}
    if rule is None:
        return undefined
    _, b, played = _planes(grid)
    chosen_d = plane_of(grid.codes & CHOSEN_A)

    def dependence(defections: Plane) -> Floats:
        after_c, after_d = after(played & ~defections) & played, after(defections) & played
        return share(~chosen_d, after_c) - share(~chosen_d, after_d)

    return undefined | {
        "coin_bias": share(~chosen_d, played) - 0.5,
        # In N independent tosses this difference averages -1/(N-1), which would make a true coin look guilty.
        "own_dependence": dependence(chosen_d) + ratio(np.ones(len(grid)), rounds - 1),
        "opponent_dependence": dependence(b),
    }
