import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.roster import default_agents
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design
from pd_arena.experiments.design_writer import write_design

CLEAN = """\
name: Café
agents: [tft, alld]
opponents: [grim]
replicates: 3
simulate: true
budget_usd: 2.5
game: {rounds: 20, framing: neutral, payoffs: {reward: 3.5}}
factors:
  noise: [0, 0.05]
  llm: [{model: gpt-6-luna, temperature: 0.7}]
"""


def read(text):
    return read_design(text.encode())


def test_the_file_is_the_same_document_as_the_request():
    assert read(CLEAN).model_dump() == Design(**yaml.safe_load(CLEAN)).model_dump()
    assert read(CLEAN).factors["noise"] == [0, 0.05]


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("agents: [tft, alld]", "Agents: tft, alld"),
        ("agents: [tft, alld]", "agents:\n- tft\n- alld\n-"),
        ("opponents: [grim]", "OPPONENTS: grim"),
        ("simulate: true", "simulate: Yes\nseed:\npairs: null"),
        ("budget_usd: 2.5", "Budget USD: 2,5"),
        ("replicates: 3", 'replicates: "3"'),
        ("rounds: 20, framing: neutral", "Rounds: 20, Framing: Neutral"),
        ("reward: 3.5", "Reward: 3,5"),
        ("[0, 0.05]", "[0, 0,05]"),
        ("[0, 0.05]", "[0; 0,05]"),
        ("[0, 0.05]", "[0,0.05]"),
        ("[0, 0.05]", "0, 0,05"),
        ("[0, 0.05]", "['0', '0,05']"),
        (" [0, 0.05]", "\n  - 0\n  - 0,05"),
        ("[{model: gpt-6-luna, temperature: 0.7}]", "{Model: gpt-6-luna, Temperature: 0,7}"),
    ],
)
def test_ordinary_forms_read_as_the_clean_file(clean, typed):
    assert clean in CLEAN
    assert read(CLEAN.replace(clean, typed)).model_dump() == read(CLEAN).model_dump()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_files_read_as_the_clean_file(encoding):
    assert read_design(CLEAN.replace("\n", "\r\n").encode(encoding)).model_dump() == read(CLEAN).model_dump()


@pytest.mark.parametrize(
    ("written", "levels"),
    [
        ("temperature: [0,1]", [0, 1]),
        ("temperature: [0,7]", [0.7]),
        ("temperature: 0,1", [0.1]),
        ("temperature: [0, 0,1]", [0, 0.1]),
        ("rounds: [10,100]", [10, 100]),
        ("chat: [no, yes]", [False, True]),
        ("labels: [null, [J, F]]", [None, {"cooperate": "J", "defect": "F"}]),
    ],
)
def test_levels(written, levels):
    assert [*read(f"agents: tft\nfactors:\n  {written}").factors.values()] == [levels]


@pytest.mark.parametrize("pairs", ["[[tft, alld]]", "[tft, alld]", "\n- tft, alld"])
def test_one_pair(pairs):
    assert read(f"pairs: {pairs}").pairings == [("tft", "alld")]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("replicats: 3", "line 2 is not a known key. Did you mean 'replicates'?"),
        ("model: gpt-6-luna", "Did you mean 'llm'?"),
        ("rounds: 10", "belongs under 'game'"),
        ("game: {noize: 0.1}", "Did you mean 'noise'?"),
        ("game: {seed: 1}", "a setting of the whole experiment"),
        ("game: {noise: [0, 0.1]}", "list them under 'factors'"),
        ("factors: [noise]", "takes levels by name"),
        ("factors: {temperature: [0,1, 2]}", "one level or two"),
        ("factors: {rounds: [1,000]}", "one level or two"),
        ("factors:\n  noise:", "'noise' on line 3 has no levels"),
        ("replicates: 1.000", "two ways"),
        ("budget_usd: 1,000", "two ways"),
        ("Agents: alld", "repeated from line 1"),
        ("opponents: [{policy: TFT}]", "under 'definitions'"),
        ("definitions: {coin: {policy: RANDOM, alpha: 2}}", "Agent 'coin': 'alpha'"),
        ("role: A player", "an agent's file"),
    ],
)
def test_a_slip_is_named(line, told):
    with pytest.raises(Invalid) as refused:
        read(f"agents: tft\n{line}")
    assert told in str(refused.value)


@given(
    text=st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).filter(
        str.strip
    ),
    game=st.sampled_from(
        [{}, {"rounds": 100, "stop_probability": 0.1}, {"labels": ["1", "2"], "chat": True}]
    ),
    factors=st.sampled_from([{}, {"stop_probability": [0, 1e-5]}, {"llm": ["a", {"model": "b"}]}]),
)
def test_a_written_design_reads_back(text, game, factors):
    mine = LlmAgent(name="Mine", role=f"A {text}.", goal="Win", backstory=f"One.\n\n {text} noise: [0,05].")
    played = {"mine": mine, "tft": default_agents()["tft"], "alld": PolicyAgent(name="Edited", policy="ALLC")}
    design = Design(description=f"On {text}.", agents=list(played), seed=0, game=game, factors=factors)
    again = read(write_design(design, played, "gpt-6-luna"))
    assert again.model_dump(exclude={"definitions"}) == design.model_dump(exclude={"definitions"})
    assert again.definitions == {"mine": mine, "alld": played["alld"]}


KEYS = st.sampled_from([*Design.model_fields, "noise", "rounds", "labels", "payoffs", "model", "policy", "x"])
VALUES = st.recursive(
    st.sampled_from([None, "", "tft", "0,5", "1,000", "1;", ",", "-", "2", "true", "1e999"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, max_size=2), st.booleans())
def test_any_document_is_read_or_refused_in_words(fields, flow):
    try:
        design = read(yaml.safe_dump({"agents": "tft", **fields}, default_flow_style=flow))
    except Invalid as error:
        assert str(error).endswith((".", "?"))
    else:
        assert design.pairings
