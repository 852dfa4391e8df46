import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import difference, extended
from pd_arena.experiments.simulation import PERSONAS, simulation_of

OLD = {"agents": ["tft"], "opponents": ["alld"], "replicates": 2, "seed": 1, "factors": {"noise": [0, 0.1]}}


def test_a_larger_file_grows_the_design_into_itself_and_lifts_no_limit():
    more = {
        "agents": ["tft", "grim"],
        "replicates": 5,
        "factors": {"noise": ["0", 0.1, 0.2]},
        "budget_calls": 9,
    }
    old, new = Design(**OLD, budget_usd=1), Design(**OLD | more)
    assert extended(old, difference(old, new), {}).model_dump() == new.model_dump() | {"budget_usd": 1}


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"seed": 2}, "cannot change 'seed'"),
        ({"game": {"rounds": 5}}, "cannot change 'game'"),
        ({"replicates": 1}, "already has 2"),
        ({"agents": ["grim"]}, "lacks the agent 'tft'"),
        ({"factors": {"noise": [0]}}, "lacks the noise level 0.1"),
        ({"factors": {"noise": [0, 0.1], "window": [5]}}, "'window' is not a factor"),
        ({"opponents": None}, "gives 'agents' and 'opponents'"),
    ],
)
def test_a_file_that_does_more_than_add_is_refused(change, told):
    old = Design(**OLD)
    with pytest.raises(Invalid, match=told):
        extended(old, difference(old, Design(**OLD | change)), {})


def test_a_level_of_payoffs_changes_only_those_that_it_names():
    design = Design(agents=["tft"], game={"payoffs": {"reward": 4}}, factors={"payoffs": [{"temptation": 7}]})
    assert design.factors["payoffs"] == [{"temptation": 7, "reward": 4, "punishment": 1, "sucker": 0}]


def test_a_simulation_names_no_model_and_says_what_it_changed():
    design = Design(pairs=[("strategy-free", "tft")], llm="m", factors={"llm": ["a", "b"], "noise": [0]})
    simulation = simulation_of(design)
    assert simulation.design.pairings == [(persona, "tft") for persona in PERSONAS]
    assert (simulation.design.llm, simulation.design.factors) == (None, {"noise": [0]})
    assert "'strategy-free' has no rule" in simulation.changes[1]
    assert "'llm' is left out" in simulation.changes[2]
