import pytest

from pd_arena.experiments.inquiries.fidelity import Play, validate
from pd_arena.game.policies import POLICIES


@pytest.mark.parametrize(("pairs", "words"), [(3, "weak test"), (30, "explains this model")])
def test_a_few_moves_do_not_explain_a_model(pairs, words):
    play = Play("CD" * pairs, "DC" * pairs, "CD" * pairs)
    found = validate(POLICIES["TFT"], 1, [play], 1)
    assert (found.fidelity, words in found.verdict) == (1, True)
