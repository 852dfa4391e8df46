"""Results made in parts, and many figures at a time, equal those made whole and one at a time."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from pd_arena.analysis.catalogue import METRICS
from pd_arena.analysis.sfem import candidates_named
from pd_arena.experiments.precision import Precision
from pd_arena.experiments.results import parts, strategies
from pd_arena.experiments.results.assembly import assemble
from pd_arena.experiments.results.layout import layout_of
from pd_arena.experiments.results.pools import PoolStats, by_subject, pools_of, stat_of
from pd_arena.experiments.results.selection import EVERYTHING
from pd_arena.experiments.results.stored import digest, summaries_of
from pd_arena.experiments.results.summary import summarise, summarise_all
from tests.support.results import cells_for, persona, play, policy

AGENTS = [policy("TFT"), policy("GTFT"), policy("ALLD"), policy("RANDOM", 0.5), persona("random")]
RICHER_B = {"payoffs_b": {"temptation": 50, "reward": 30, "punishment": 10, "sucker": 2}}


def drawn(seed):
    """Cells of unequal sizes and lengths, some with failed matches, under four conditions."""
    chance, played = random.Random(seed), []
    for noise in (0, 0.1):
        for rounds in (7, 130):
            pairs = chance.sample([(a, b) for a in AGENTS for b in AGENTS], 7)
            game = {"noise": noise, "rounds": rounds, "stop_probability": chance.choice([0, 0.05])}
            factors = {"noise": noise, "stage": rounds}
            for cell in cells_for(pairs, factors, len(played) + 1, **game, **(RICHER_B if seed % 2 else {})):
                matches = play(cell, range(chance.choice([1, 2, 2, 5, 40, 70])))
                statuses = chance.choices(["completed", "failed"], [4, 1], k=len(matches.grid))
                played.append((cell, replace(matches, statuses=chance.choice([None, statuses]))))
    return played


@pytest.mark.parametrize("seed", range(3))
def test_cells_summarised_together_equal_each_alone(seed):
    played = drawn(seed)
    assert summarise_all(played) == [summarise(*each) for each in played]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("people", [False, True])
def test_a_table_of_figures_equals_each_figure_alone(seed, people, monkeypatch):
    if people:
        weights = "pd_arena.experiments.results.pools.seats_of_people"
        monkeypatch.setattr(weights, lambda pools: [1 + pool.cells[0].id % 2 for pool in pools])
    played = drawn(seed)
    subjects = by_subject(pools_of([cell for cell, _ in played], summaries_of(dict(digest(played)))))
    stats = PoolStats(subjects, METRICS)
    found = list(zip(subjects, stats.over(subjects), strict=True))
    found += [([pool], stats.of_pool(pool)) for subject in subjects for pool in subject]
    together = [list(vars(each[metric.name]).values()) for _, each in found for metric in METRICS]
    alone = [list(vars(stat_of(pools, metric)).values()) for pools, _ in found for metric in METRICS]
    np.testing.assert_allclose(np.array(together, float), np.array(alone, float), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", range(2))
def test_the_parts_join_into_the_whole(seed):
    played, precision = drawn(seed), Precision()
    cells, digests = [cell for cell, _ in played], dict(digest(played))
    layout = layout_of(cells)
    written = [
        parts.on_pools(parts.write_part, part, digests, [], EVERYTHING, True, precision)
        for part in layout.parts(layout.conditions, most_groups=1)
    ]
    assert len(written) == (8 if seed % 2 else 4)
    totals = parts.write_totals(layout.players, [each.subtotals for each in written], precision, [])
    joined = b"".join(parts.pieces_of(parts.frame_of(totals, EVERYTHING, None), written))
    assert joined.decode() == assemble(cells, summaries_of(digests), precision).model_dump_json()
    quality = json.loads(joined)["quality"]
    assert quality["completed"] + quality["failed"] == sum(len(matches.grid) for _, matches in played)


def test_strategies_fitted_together_equal_each_alone():
    pairs, candidates = [(a, b) for a in AGENTS[:2] for b in AGENTS[2:4]], candidates_named()
    cells = [cell for n in (1, 2) for cell in cells_for(pairs, {"n": n}, 10 * n, noise=n / 10, rounds=20)]
    played = [(cell, play(cell, range(3))) for cell in cells]
    together = strategies.fit_all(strategies.join([strategies.gather(played, candidates)]), candidates)
    apart = strategies.join(strategies.gather([each], candidates) for each in played)
    assert together == [strategies.fit(units, candidates) for units in apart]
