import textwrap
import typing

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.agents.definition import LlmAgent, PersonaType, PolicyAgent
from pd_arena.agents.files import AgentFile, read_agents, write_agent, write_agents
from pd_arena.agents.roster import default_agents
from pd_arena.errors import Invalid

CORE = "role: Café owner\ngoal: >\n  Earn {points}\n  fairly\nbackstory: Kind.\n"
CLEAN = CORE + "llm: gpt-4.1-mini\ntemperature: 0.7\npersona_type: tit_for_tat\n"
AGENT = LlmAgent(
    name="Café owner",
    role="Café owner",
    goal="Earn {points} fairly",
    backstory="Kind.",
    llm="gpt-4.1-mini",
    temperature=0.7,
    persona_type="tit_for_tat",
)


def read(text, filename=None):
    return read_agents(text.encode(), filename)


def under(key, text):
    return f"{key}\n{textwrap.indent(text, '  ')}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert read_agents(CLEAN.replace("\n", newline).encode(encoding)) == AgentFile([AGENT], [])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("role", "Role").replace("llm", "LLM"),
        CLEAN.replace("0.7", '"0.7"'),
        CLEAN.replace("0.7", "0,7"),
        CLEAN.replace("tit_for_tat", "Tit-for-Tat"),
        CLEAN.replace("gpt-4.1-mini\ntemperature", "\n  Model: gpt-4.1-mini\n  Temperature"),
        CLEAN.replace("gpt-4.1-mini\ntemperature: 0.7", "{model: gpt-4.1-mini, temperature: 0,7}"),
        f"# A comment\n---\n{CLEAN}name:\n...\n",
        under("Café owner:", CLEAN),
        under("agents:", under("Café owner:", CLEAN)),
        under("agents:", under("-", CLEAN)),
        under("-", CLEAN),
        under("defaults: &d", CLEAN) + "<<: *d",
        "shared: &d {Temperature: 1, llm: gpt-4.1-mini}\n"
        + under("Café owner:", CLEAN.replace("llm: gpt-4.1-mini", "<<: *d")),
        "model: &m gpt-4.1-mini\n" + under("Café owner:", CLEAN.replace("gpt-4.1-mini", "*m")),
    ],
)
def test_ordinary_forms_read_as_the_clean_file(text):
    assert read(text) == AgentFile([AGENT], [])


def test_an_agent_may_inherit_from_another():
    first, second = read(under("one: &one", CLEAN) + "two: {<<: *one, role: No}").agents
    assert (first.name, first.role) == ("one", "Café owner")
    assert (second.name, second.role, second.temperature) == ("two", "No", 0.7)


@pytest.mark.parametrize(
    ("text", "filename", "names"),
    [
        (under("key:", CORE + "name: Given"), "file.yaml", ["Given"]),
        (under("key:", CORE), "file.yaml", ["key"]),
        (under("role:", CORE) + under("llm:", CORE), None, ["role", "llm"]),
        (CORE, "C:\\agents\\My file.YML", ["My file"]),
        (CORE, None, ["Café owner"]),
        (f"{CORE}---\npolicy: tft", "file.yaml", ["Café owner", "tft"]),
        (CORE.replace("Café owner", "long " * 100), None, [" ".join(["long"] * 16)]),
    ],
)
def test_naming(text, filename, names):
    assert [agent.name for agent in read(text, filename).agents] == names


def test_policy_agents():
    assert read("coin: {policy: random, alpha: '0,3'}").agents == [
        PolicyAgent(name="coin", policy="RANDOM", alpha=0.3)
    ]


def test_crewai_keys_give_warnings_not_errors():
    keys = "verbose tools allow_delegation max_iter max_rpm max_tokens memory cache reasoning"
    result = read(CLEAN + "".join(f"{key}: true\n" for key in keys.split()))
    assert result.agents == [AGENT]
    assert [warning.split("'")[1] for warning in result.warnings] == keys.split()


def test_addresses_and_keys_are_neither_kept_nor_shown():
    result = read(CORE + "llm: {provider: ollama, model: m, base_url: 'http://secret', api_key: secret}")
    assert result.agents[0].llm == "ollama/m"
    assert len(result.warnings) == 2
    assert "secret" not in repr(result)


def test_the_models_temperature_wins_with_a_warning():
    result = read(CORE + "temperature: 0\nllm: {model: m, temperature: 1}")
    assert result.agents[0].temperature == 1
    assert "given both" in result.warnings[0]


@pytest.mark.parametrize(
    ("lines", "llm", "temperature", "warning"),
    [
        ("model: m", "m", 0, "'model' on line 7 was read as 'llm'"),
        ("Model_Name: m\nllm_provider: Ollama", "ollama/m", 0, "'model_name' on line 7"),
        ("llm: m\nllm_temperature: 0,2", "m", 0.2, "'llm_temperature' on line 8 was read as"),
        ("llm_temperature: 1\ntemperature: 0.5", None, 0.5, "on line 7 was ignored in favour of"),
        ("llm_temperature: '{heat}'", None, 0, "'llm_temperature' on line 7 holds no value"),
        ("model: other\nllm: m", "m", 0, "'model' on line 7 was ignored in favour of 'llm' on line 8"),
        ("llm_config: {model: m, temperature: 1}", "m", 1, "'llm_config' on line 7 was read as 'llm'"),
        ("llm: {provider: ollama, config: {model: m}}", "ollama/m", 0, "'config' on line 7"),
        ("llm: [m, other]", "m", 0, "the first is used"),
        ("reasoning_effort: low", None, 0, "'reasoning_effort' on line 7"),
        ("llm: {model: m, model_type: chat}", "m", 0, "'model_type' on line 7 is not used"),
    ],
)
def test_a_model_line_under_another_name_warns_and_refuses_nothing(lines, llm, temperature, warning):
    result = read(under("clerk:", CORE + lines))
    assert (result.agents[0].llm, result.agents[0].temperature) == (llm, temperature)
    assert any(said.startswith("Agent 'clerk': ") and warning in said for said in result.warnings)


def test_a_model_named_beside_the_agents_is_no_agent():
    result = read("llm: {model: m}\n" + under("clerk:", CORE))
    assert [agent.llm for agent in result.agents] == [None]
    assert "'llm' on line 1 belongs to no agent" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CORE + "temprature: 1", "'temprature' on line 6.*Did you mean 'temperature'"),
        (CORE + "llm: {model: m, temprature: 1}", "Did you mean 'temperature'"),
        (CORE + "llm: {model: m, api_key=secret: }", "^'api_key' on line 6 needs a colon"),
        (CORE + "ROLE: again", "'ROLE' on line 6 is repeated from line 1"),
        (CORE + "temperature: 3", "'temperature'.*2"),
        (CORE + "temperature: .nan", "'temperature'"),
        (CORE + "persona_type: sly", "'persona_type'.*'cooperative'"),
        (CORE + "policy: TFT", "'role' belongs to a persona"),
        (CORE + "kind: human", "'kind' should be"),
        (CORE.replace("Kind.", "x" * 20_001), "'backstory'.*20,?000"),
        (CORE.replace("Kind.", "[a, b]"), "'backstory'.*string"),
        (CORE.replace("Kind.", ""), "'backstory' is missing"),
        (under("good:", CORE) + "bad: {role: r, goal: g}", "Agent 'bad': 'backstory' is missing"),
        (under("good:", CORE) + "bad:", "'bad' on line 7 is not an agent"),
        (under("one:", CORE) + "two:\n" + CORE, "'role' on line 8 .* the agent 'one' on line 1"),
        (under("one: &one", CORE) + "two:\n" + CORE, "the agent 'one' on line 1"),
        ("one: {policy: TFT}\ntwo:\npolicy: ALLD", "'policy' on line 3 .* the agent 'one'"),
        (under("agents:", under("one:", CORE) + "two:\n" + CORE), "the agent 'one' on line 2"),
        (under("agents:", under("-", CORE)) + CORE, "the agent 'agents' on line 1"),
        (under("one:", CORE + under("two:", CORE)), "the agent 'two' on line 7"),
        ("bad: {rol: r, gaol: g}", "Did you mean 'role'"),
        ("policy: TFT\nalpha: 0.5", "belongs to the RANDOM policy"),
        ("just some words", "holds no agent"),
        ("[]", "holds no agent"),
    ],
)
def test_a_bad_file_names_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


AWKWARD = [*"\n\n  \t\r\x85\u2028\ufeff\xa0#:'\"\\{}-|>&*!%", "null", "No", "0,7", "---", "word " * 20]
texts = (
    st.text(st.characters(exclude_characters="\0", codec="utf-8"))
    | st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)
).filter(str.strip)
names = texts.map(lambda text: text.strip()[:200])
temperatures = st.floats(0, 2)
choices = st.fixed_dictionaries(
    {"model": names},
    optional={
        "temperature": temperatures,
        "reasoning_effort": st.sampled_from(["none", "high"]),
        "max_output_tokens": st.integers(1, 9999),
    },
)
agents = st.builds(
    LlmAgent,
    name=names,
    role=texts,
    goal=texts,
    backstory=texts | st.just("\x1f"),
    llm=st.none() | names | choices,
    temperature=temperatures,
    system_prompt_override=st.none() | texts,
    persona_type=st.sampled_from(typing.get_args(PersonaType)),
) | st.builds(PolicyAgent, name=names, policy=st.just("RANDOM"), alpha=st.floats(0, 1))
slugs = st.sampled_from(["a", "role", "policy", "llm", "agents", "name", "null", "no", "1"])


@given(agents)
def test_the_flat_form_imports_back(agent):
    assert read(write_agent(agent), "other.yaml") == AgentFile([agent], [])


@given(st.dictionaries(slugs, agents, min_size=1, max_size=3))
def test_the_crewai_form_imports_back(roster):
    assert read(write_agents(roster)) == AgentFile(list(roster.values()), [])


def test_other_tools_read_an_export():
    roster = default_agents()
    loaded = yaml.safe_load(write_agents(roster))
    assert list(loaded) == list(roster)
    assert loaded["selfish"]["backstory"] == roster["selfish"].backstory
