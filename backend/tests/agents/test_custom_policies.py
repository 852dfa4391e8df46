import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.agents.custom_policies import states_of
from pd_arena.agents.definition import Origin, PolicyAgent
from pd_arena.agents.files import AgentFile, read_agents, write_agent, write_agents
from pd_arena.agents.roster import describe_rule
from pd_arena.errors import Invalid
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.policies import GTFT, MAX_STATES, TF2T, TFT
from pd_arena.schema import parse
from tests.support.machines import chances, machines


def read(text):
    file = read_agents(text.encode(), "mine.yaml")
    assert file.warnings == []
    return file.agents[0]


def chance_after(rule, past):
    return rule.states[rule.state_after([pair[0] for pair in past], [pair[1] for pair in past])].cooperate


def behaviour(rule):
    return [chance_after(rule, past) for n in range(4) for past in itertools.product(OUTCOMES, repeat=n)]


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("memory_one: {cc: 1, cd: 0, dc: 1, dd: 0}", TFT),
        ("Memory_One: {Opening: C, CC: c, CD: 1/3, DC: 1, DD: 1/3}", GTFT),
        ("lookup: {xD: 0, default: 1}", TFT),
        ("lookup: {Start: C, cc: C, cd: D, dc: C, dd: D}", TFT),
        ("lookup: {xD xD: D, default: C}", TF2T),
        ("states: {goal: 'C -> goal, b, goal, b', b: 'D -> goal, b, goal, b'}", TFT),
        (
            "states:\n- {name: a, cooperate: 1, next: [a, b, a, b]}\n"
            "- {Name: b, Cooperate: D, Next: {DD: b, DC: a, CD: b, CC: a}}",
            TFT,
        ),
    ],
)
def test_each_form_can_spell_a_classic(text, known):
    agent = read(text)
    assert behaviour(agent.rule()) == behaviour(known)
    assert describe_rule(agent)


def test_a_table_becomes_the_smallest_machine():
    assert len(read("lookup: {xD xD: D, default: C}").rule().states) == 3
    assert len(read("lookup: {xx xx xx xx xx: C, default: C}").rule().states) == 1


def test_the_longest_then_the_most_exact_entry_applies():
    rule = read("lookup: {default: 0.1, xD: 0.2, CD: 0.3, xx xD: 0.4}").rule()
    pasts = [[], ["DC"], ["DD"], ["CD"], ["CC", "CD"]]
    assert [chance_after(rule, past) for past in pasts] == [0.1, 0.1, 0.2, 0.3, 0.4]


pasts = st.lists(st.sampled_from(OUTCOMES), min_size=1, max_size=3)


@given(
    st.dictionaries(pasts.map(" ".join), chances, max_size=12),
    st.lists(st.sampled_from(OUTCOMES), max_size=6),
)
def test_a_tables_machine_plays_the_table(table, past):
    agent = PolicyAgent(name="t", lookup={**table, "default": 0.5})
    keys = [" ".join(past[n:]) for n in range(len(past))]
    assert chance_after(agent.rule(), past) == next((table[key] for key in keys if key in table), 0.5)
    assert read(write_agent(agent)) == agent


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind: policy", "exactly one of"),
        ("policy: TFT\nlookup: {default: 1}", "exactly one of"),
        ("memoryone: {cc: 1}", "Did you mean 'memory_one'"),
        ("memory_one: {cc: 1, cd: 0, dc: 1}", "'memory_one.dd' is missing"),
        ("memory_one: {cc: 4/3, cd: 0, dc: 1, dd: 0}", "'memory_one.cc'"),
        ("memory_one: {cc: 1, CC: 0, cd: 0, dc: 1, dd: 0}", "same key twice"),
        ("lookup: {start: 1, xD: 0}", "no entry for 'CC'"),
        ("lookup: {}", "no entry for 'start'"),
        ("lookup: {default: 1, xD: 0, Dx: 1}", "'Dx' and 'xD' disagree about 'DD'"),
        ("lookup: {CD: 1, cd: 0}", "'CD' twice"),
        ("lookup: {CCD: 1}", "rounds such as 'CD xD'"),
        ("lookup: {CC CC CC CC CC CC: 1}", "limit of 4,096 states"),
        ("states: {calm: C -> clam}", "'calm' leads to 'clam'.*Did you mean 'calm'"),
        ("states: {a: 'C -> a, a'}", "four states"),
        ("states: {a: C}", "should read like"),
        ("states: []", "from 1 state"),
        (
            "states: [{name: a, cooperate: 1, next: a}, {name: a, cooperate: 0, next: a}]",
            "Two states are named 'a'",
        ),
    ],
)
def test_a_bad_policy_names_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


def ring(size):
    return [{"name": f"s{n}", "cooperate": n / size, "next": f"s{(n + 1) % size}"} for n in range(size)]


def test_the_largest_machine_survives_a_file_and_a_larger_is_refused():
    agent = PolicyAgent(
        name="Copy", states=ring(MAX_STATES), origin=Origin(probe=3, agent="selfish", model="m")
    )
    assert read(write_agent(agent)) == agent
    with pytest.raises(Invalid, match="limit of 4,096 states"):
        parse(PolicyAgent, {"name": "Too large", "states": ring(MAX_STATES + 1)})


NAMES = ["a, b", "a -> b", "null", "role", "policy", "<<", "1", "x: y", "é\n#"]


@given(machines(), st.permutations(NAMES), st.sampled_from(["a", "states", "lookup"]))
def test_any_machine_survives_both_forms_of_file(machine, names, slug):
    named = tuple(
        state.model_copy(update={"name": n}) for state, n in zip(machine.states, names, strict=False)
    )
    machine = machine.model_copy(update={"states": named})
    agent = PolicyAgent(name="m", states=states_of(machine), description="Mine.")
    assert agent.rule() == machine
    for text in (write_agent(agent), write_agents({slug: agent})):
        assert read_agents(text.encode()) == AgentFile([agent], [])
