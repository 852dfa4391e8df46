import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.experiments.rounds_table import guard, level_from_text, level_to_text, unguard

texts = st.text(st.characters(exclude_characters="\0", codec="utf-8")) | st.text("'=-1., \"e")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "- a list"])
def test_formulas_are_guarded(text):
    assert guard(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "-1", "-0.5", "-1e-07", "C", "a=b", "'tis"])
def test_numbers_and_plain_text_are_left_alone(text):
    assert guard(text) == unguard(text) == text


@given(texts)
def test_any_text_survives_the_guard(text):
    assert unguard(guard(text)) == text


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts


@given(scalars | st.sampled_from(["0.05", "TRUE", "null", "0,5", "{}"]) | st.dictionaries(texts, scalars))
def test_a_level_keeps_its_type(level):
    assert json.dumps(level_from_text(level_to_text(level))) == json.dumps(level)


@pytest.mark.parametrize("text", ["gpt-6-luna", "007", "1,000", "1e999", "[NaN]", '"\\ud800"', "[" * 5000])
def test_text_that_is_no_storable_json_stays_text(text):
    assert level_from_text(text) == level_to_text(text) == text
