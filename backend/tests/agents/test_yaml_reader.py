from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pd_arena.agents.files import read_agents
from pd_arena.agents.yaml_reader import MAX_YAML_BYTES, load_yaml
from pd_arena.errors import Invalid, TooLarge


def load(text):
    return load_yaml(text.encode())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "[No, 010, 1e3, 2024-01-01, 12:30, !!str null]",
            ["No", "010", "1e3", "2024-01-01", "12:30", "null"],
        ),
        ("a:\nb: ~\nc: null\nd: 'null'\ne: ''", {"a": None, "b": None, "c": None, "d": "null", "e": ""}),
        ("a: {topic}", {"a": "{topic}"}),
        ("{a: , b: 1}", {"a": None, "b": "1"}),
        ("{a: 0,7, b: 1}", {"a": "0,7", "b": "1"}),
        ("---\na: 1\n---\n", {"a": "1"}),
        ("```yaml\na: 1\n```\n", {"a": "1"}),
        ("'<<': 1", {"<<": "1"}),
    ],
)
def test_scalars_keep_their_text(text, value):
    assert load(text) == value


def test_own_keys_beat_merged_ones_and_earlier_merges_beat_later():
    merged = load("a: &a {x: a, y: a}\nb: &b {y: b, z: b}\nc: {x: c, <<: [*a, *b]}")["c"]
    assert merged == {"x": "c", "y": "a", "z": "b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "empty"),
        ("a: 1\nb: 2\na: 3", "'a' on line 3 is repeated from line 1"),
        ("a: 1\nb: this: that", "line 2: mapping values are not allowed"),
        ("a: 1\nb: 'open\nc: 2", "starts on line 2. Close the quotation"),
        ("a:\n\tb: 1", "line 2.*not tabs"),
        ("a: 1\nb: \x07", r"U\+0007 on line 2"),
        ("a: !!python/name:os.getcwd", "tag '!!python/name:os.getcwd' on line 1 is not allowed"),
        ("a: &a [*a]", "recursive"),
        ("a:\xa01\nb: 2", "no-break spaces"),
        ("a: *missing", "no anchor"),
        ("<<: text", "needs a mapping"),
        ("[a]: 1", "not text"),
        ("a: {x, y}", "without a value"),
        ("a: 1\n---\na: 2", "several YAML documents"),
    ],
)
def test_bad_yaml_names_its_line_and_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        load(text)


def test_an_error_never_quotes_the_line():
    with pytest.raises(Invalid) as raised:
        load("api_key: sk-secret: x")
    assert "sk-secret" not in str(raised.value)


def test_the_size_limit():
    assert len(load("a" * MAX_YAML_BYTES)) == MAX_YAML_BYTES
    with pytest.raises(TooLarge, match="1 MB"):
        load("a" * (MAX_YAML_BYTES + 1))


def test_the_depth_limit_counts_through_aliases():
    assert load("[" * 20 + "]" * 20)
    ten = "[" * 10 + "{}" + "]" * 10
    for text in ("[" * 21 + "]" * 21, "[" * 500_000, f"- &a {ten.format('')}\n- {ten.format('*a')}"):
        with pytest.raises(Invalid, match="20 levels"):
            load(text)


def test_the_node_limit_counts_through_aliases():
    assert len(load("- a\n" * 9_999)) == 9_999
    laughs = "- &0 [a]\n" + "".join(f"- &{n + 1} [{', '.join([f'*{n}'] * 9)}]\n" for n in range(15))
    for text in ("- a\n" * 10_000, laughs):
        with pytest.raises(Invalid, match="10,000 nodes"):
            load(text)


PIECES = [*"\n\n -?,[]{}'\"|>#!\\0é", ": ", "  ", "&a ", "*a", "<<", "---", "role", "llm", "policy", "agents"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@example('"\\ud800": 1')
@example("!<%ED%A0%80> a")
def test_any_text_is_read_or_refused_with_a_message(text):
    with suppress(Invalid):
        assert read_agents(text.encode()).agents
