"""Every way of playing a match gives each seat its own payoffs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.analysis.metrics import both_seats, page_metrics
from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.grid import Grid
from pd_arena.game.moves import Record
from pd_arena.game.own_players import FunctionPlayer, Memory
from pd_arena.game.quick import QuickPolicy, play_for
from pd_arena.game.rules import Game
from tests.support.machines import chances, machines, play_live, seeds

NAMES = {"CC": "reward", "CD": "sucker", "DC": "temptation", "DD": "punishment"}
POINTS = st.integers(-9, 9) | st.sampled_from([0.1, -2.5])
matrices = st.fixed_dictionaries(dict.fromkeys(NAMES.values(), POINTS))


@given(matrices, matrices, st.integers(1, 20), chances, machines(), machines(), seeds)
def test_the_loops_and_the_batch_engine_agree_with_a_plain_sum(of_a, of_b, rounds, noise, a, b, seed):
    game = Game(rounds=rounds, noise=noise, stop_probability=0.05, payoffs=of_a, payoffs_b=of_b)
    live = play_live(game, a, b, seed)
    pairs = list(zip(live.moves_a, live.moves_b, strict=True))
    earned = np.array([(of_a[NAMES[x + y]], of_b[NAMES[y + x]]) for x, y in pairs])
    totals = pytest.approx(earned.sum(axis=0).tolist(), abs=1e-8)

    assert game.scores(live.moves_a, live.moves_b) == totals
    (shown,) = page_metrics(Grid.of([live]), [((game.payoffs, game.payoffs_b), None, None)])
    assert [seat["payoff"] * len(live) for seat in shown] == totals

    grid = play_batch(game, [Pairing(a, b, np.array([seed], np.uint64))])
    batch = both_seats(grid, game.payoffs, payoffs_b=game.payoffs_b)
    assert [seat["payoff"][0] * len(live) for seat in batch] == totals

    views, policy_b = [], QuickPolicy(b, seed, "b", "", "")

    def watcher(view):
        views.append(view)
        return policy_b.choose(view.own, view.other, view.chosen)

    function = FunctionPlayer("watcher", watcher, game, seed, 1, "b", Memory())
    quick = play_for(1000, game, seed, QuickPolicy(a, seed, "a", "", ""), function, Record(), bool)
    assert quick == (live, None)
    assert views[0].payoffs == of_b
    seen = np.array([(view.other_score, view.score) for view in views])
    assert seen == pytest.approx(earned.cumsum(axis=0) - earned, abs=1e-8)
