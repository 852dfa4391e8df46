"""An agent's `vars`, and the newer settings of its model, in files."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pd_arena.agents.definition import LlmAgent, ModelChoice, PolicyAgent
from pd_arena.agents.files import read_agents, write_agent, write_agents
from pd_arena.errors import Invalid

WORDS = st.sampled_from(
    ["", "no", "1", "1.0", "1e3", "true", "null", "007", "<<", "{a}", "a\n\n", " a\nb", "role"]
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | WORDS
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=6)


def read(text, filename=None):
    file = read_agents(text.encode(), filename)
    assert not file.warnings
    return file.agents


@given(st.dictionaries(WORDS, VALUES, max_size=4))
@example({"role": "r", "goal": "g", "backstory": "b"})
@example({"policy": "lenient", "vars": {}})
def test_vars_come_back_from_an_export_exactly(values):
    agents = [
        LlmAgent(name="Bare", vars=values),
        LlmAgent(name="Whole", role="r", goal="g", backstory="b", vars=values),
        PolicyAgent(name="Rule", lookup={"default": 1}, vars=values),
    ]
    expected = [each.model_dump_json() for each in agents]
    singly = [read(write_agent(each))[0] for each in agents]
    together = read(write_agents(dict(zip(("vars", "b", "c"), agents, strict=True))))
    assert (
        [each.model_dump_json() for each in singly]
        == [each.model_dump_json() for each in together]
        == expected
    )


def test_vars_keep_their_keys_and_may_share_anchors():
    ana, ben = read(
        "facts: &facts {Town: Oslo, lang: no, age: 30, zip: 0150}\n"
        "defaults: &defaults {temperature: 1, vars: *facts}\n"
        "ana: &ana {<<: *defaults, vars: *facts}\n"
        "ben: {<<: *ana, Vars: {<<: *facts, town: [1.5, '2'], bold: true}}\n"
    )
    assert (ana.name, ana.vars) == ("ana", {"Town": "Oslo", "lang": "no", "age": 30, "zip": "0150"})
    assert (ben.temperature, ben.vars) == (1, {**ana.vars, "town": [1.5, "2"], "bold": True})


def test_only_an_agent_with_vars_may_lack_a_role():
    assert read("vars: {goal: win}", "quiet.yaml") == [LlmAgent(name="quiet", vars={"goal": "win"})]
    with pytest.raises(Invalid, match="'role' is missing"):
        read("name: Quiet\ngoal: win")


def test_the_models_sampling_and_tier_are_read_under_llm():
    (agent,) = read("vars: {}\nllm: {model: m, top_p: '0,9', service_tier: Flex, logprobs: true}")
    assert agent.llm == ModelChoice(model="m", top_p=0.9, service_tier="flex", logprobs=True)
    assert read(write_agent(agent)) == [agent]
