"""Differences between models, on made-up matches whose true means are known."""

import numpy as np
import pytest

from pd_arena.analysis.differences import Sample
from pd_arena.errors import Invalid
from pd_arena.probes.battery import OPPONENTS, REPLICATES
from pd_arena.probes.card_differences import differences_on
from pd_arena.probes.cards import Evidence


class Drawn(Evidence):
    """A model whose matches are all C or all D, with one chance of C for each wording."""

    def __init__(self, random, **chances):
        replicates = np.arange(1, REPLICATES + 1)
        self.__dict__["drawn"] = {
            (wording, opponent): Sample(
                1.0 * (random.random(REPLICATES) < chance),
                replicates,
                100 * place + replicates,
                random.integers(2**60, size=REPLICATES),
            )
            for wording, chance in chances.items()
            for place, opponent in enumerate(OPPONENTS)
        }

    def sample(self, metric, wording, opponent):
        return self.drawn.get((wording, opponent))


def test_a_difference_of_label_effects_is_covered_by_its_interval():
    random, covered, found = np.random.default_rng(1), 0, 0
    for _ in range(100):
        models = [
            ("a", Drawn(random, standard=0.9, labels=0.3)),
            ("b", Drawn(random, standard=0.5, labels=0.6)),
        ]
        (pair,) = differences_on("label_effect", models).pairs
        assert pair.mean == pytest.approx(pair.first_mean - pair.second_mean)
        assert (pair.p_value < 0.05) == (pair.ci_high < 0)
        covered += pair.ci_low <= -0.6 - 0.1 <= pair.ci_high
        found += pair.p_holm < 0.05
    assert covered >= 95 and found >= 90


def test_a_model_without_the_figure_is_in_no_pair():
    random, order = np.random.default_rng(2), {"order": 0.5}
    models = [
        (name, Drawn(random, standard=0.5, **more))
        for name, more in {"a": order, "b": {}, "c": order}.items()
    ]
    assert [(each.a, each.b) for each in differences_on("order_effect", models).pairs] == [("a", "c")]
    assert len(differences_on("cooperation", models).pairs) == 3
    with pytest.raises(Invalid, match="cannot be tested"):
        differences_on("best_response_gain", models)
