import pytest

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.entrant import enter
from pd_arena.agents.roster import analog_of, bundled_agents, default_agents, describe_rule
from pd_arena.errors import Invalid
from pd_arena.game.policies import POLICIES

ROSTER = default_agents()


def test_the_sixteen_by_slug_and_name():
    assert " ".join(ROSTER) == (
        "cooperative tit-for-tat selfish forgiving random allc alld tft grim gtft wsls "
        "random-0 random-25 random-50 random-75 random-100"
    )
    assert " ".join(agent.name for agent in ROSTER.values()) == (
        "Cooperative Tit-for-Tat Selfish Forgiving Random ALLC ALLD TFT GRIM GTFT WSLS "
        "Random(0.0) Random(0.25) Random(0.5) Random(0.75) Random(1.0)"
    )
    assert [agent.alpha for agent in list(ROSTER.values())[-5:]] == [0, 0.25, 0.5, 0.75, 1]


def test_personas_have_their_types_and_analogs_and_leave_the_model_to_the_server():
    personas = [agent for agent in ROSTER.values() if agent.kind == "llm"]
    assert [(agent.persona_type, analog_of(agent)) for agent in personas] == [
        ("cooperative", "Generous TFT"),
        ("tit_for_tat", "TFT"),
        ("selfish", "ALLD"),
        ("forgiving", "GTFT"),
        ("random", "Random(0.5)"),
    ]
    assert {(agent.llm, agent.temperature) for agent in personas} == {(None, 0)}
    assert analog_of(ROSTER["tft"]) is None


def test_every_rule_has_a_sentence():
    agents = [*ROSTER.values(), *(PolicyAgent(name=policy, policy=policy) for policy in POLICIES)]
    assert all(describe_rule(agent).endswith(".") for agent in agents)
    assert "probability 0.25" in describe_rule(ROSTER["random-25"])


def test_the_strategy_free_agent_has_no_rule_to_simulate():
    agent = bundled_agents()["strategy-free"]
    assert describe_rule(agent) is None
    with pytest.raises(Invalid, match="no rule to simulate"):
        enter("strategy-free", agent, default_llm="m", simulate=True)


def test_the_temperature_that_an_agent_shows_is_the_one_it_plays_at():
    fields = {"name": "A", "role": "r", "goal": "g", "backstory": "b"}
    agent = LlmAgent(**fields, llm={"model": "m", "temperature": 0.7, "max_output_tokens": 9})
    assert agent.temperature == 0.7
    edited = LlmAgent(**agent.model_dump() | {"temperature": 0.2})
    played = enter("a", edited, default_llm="other").model
    assert (played.model, played.temperature, played.max_output_tokens) == ("m", 0.2, 9)
