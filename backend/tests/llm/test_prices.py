import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.llm.conversation import Reply
from pd_arena.llm.prices import price_of, tariff_of
from pd_arena.settings import Price, Settings

SETTINGS = Settings(
    _env_file=None,
    prices={
        "own": {"input": 1, "output": 2},
        "lab/own": {"input": 3, "output": 4},
        "gpt-4o": {"input": 0, "output": 0},
    },
    endpoints={"lab": {"base_url": "http://lab.test/v1"}},
)


@pytest.mark.parametrize(
    ("model", "price"),
    [
        ("own", Price(input=1, output=2)),
        ("ollama/own", Price(input=1, output=2)),
        ("lab/own", Price(input=3, output=4)),
        ("gpt-4o", Price(input=0, output=0)),
        ("ollama/llama3.2", Price(input=0, output=0)),
        ("gpt-4.1-mini", Price(input=0.4, output=1.6)),
        ("gemini/gemini-2.5-flash", Price(input=0.3, output=2.5)),
        ("a-model-of-next-year", None),
        ("lab/gpt-4.1-mini", None),
    ],
)
def test_the_operators_price_comes_first_and_unknown_is_not_free(model, price):
    assert price_of(SETTINGS, model) == price


def test_a_free_model_costs_nothing_even_without_usage():
    assert tariff_of(SETTINGS, "ollama", "llama3.2").cost(Reply(text="C")) == 0


@given(
    st.sampled_from(
        [("openai", "gpt-6-luna"), ("openai", "gpt-4.1-mini"), ("anthropic", "claude-sonnet-4-5")]
    ),
    st.tuples(*[st.integers(0, 200_000)] * 4),
)
def test_costs_agree_with_the_catalogue_and_stay_under_the_worst_case(name, counts):
    (provider, model), (fresh, read, written, said) = name, counts
    sent = fresh + read + written
    tariff = tariff_of(SETTINGS, provider, model)
    common = {"input_tokens": sent, "cache_write_tokens": written, "output_tokens": said}
    cost = tariff.cost(Reply(text="", cached_tokens=read, **common))
    listed = calc_price(Usage(cache_read_tokens=read, **common), model, provider_id=provider)
    assert cost == pytest.approx(float(listed.total_price))
    assert cost <= tariff.worst_case(sent + 1, said)
