import pytest

from pd_arena.agents.definition import ModelChoice
from pd_arena.errors import Invalid
from pd_arena.llm.endpoints import provider_of, provider_statuses, require_ready, split_model
from pd_arena.settings import Settings

LAB = {"Lab": {"base_url": "http://lab.test/v1", "api_key": "lab-secret"}}


def settings(**values):
    """Only these values, whatever the environment holds."""
    unset = {
        field.validation_alias: None for field in Settings.model_fields.values() if field.validation_alias
    }
    return Settings(_env_file=None, **(unset | values))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("gpt-6-luna", ("openai", "gpt-6-luna")),
        ("claude-haiku-5-5", ("anthropic", "claude-haiku-5-5")),
        ("openai/claude-by-proxy", ("openai", "claude-by-proxy")),
        ("OpenRouter/meta-llama/Llama-3", ("openrouter", "meta-llama/Llama-3")),
        ("lab/qwen", ("lab", "qwen")),
    ],
)
def test_names_split_at_the_first_slash(name, parts):
    assert split_model(settings(endpoints=LAB), name) == parts


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("olama/x", "Did you mean 'ollama'"),
        ("groq/x", "lab, or name .* PD_ARENA_ENDPOINTS"),
        ("lab/", "no model"),
    ],
)
def test_an_unknown_provider_is_never_a_fall_back(name, words):
    with pytest.raises(Invalid, match=words):
        split_model(settings(endpoints=LAB), name)


@pytest.mark.parametrize(
    ("model", "values", "setting"),
    [
        ("gpt-6-luna", {"ANTHROPIC_API_KEY": "k"}, "OPENAI_API_KEY"),
        ("gpt-6-luna", {"OPENAI_API_KEY": "  "}, "OPENAI_API_KEY"),
        ("gpt-6-luna", {"OPENAI_API_KEY": "“sk-pasted”"}, "OPENAI_API_KEY"),
        ("gpt-6-luna", {"OPENAI_BASE_URL": "localhost:8080"}, "OPENAI_BASE_URL"),
        ("ollama/x", {"OLLAMA_BASE_URL": "http://host:port"}, "OLLAMA_BASE_URL"),
        ("claude-x", {"OPENAI_API_KEY": "k"}, "ANTHROPIC_API_KEY"),
        ("openrouter/x", {"OPENAI_API_KEY": "k"}, "OPENROUTER_API_KEY"),
    ],
)
def test_a_provider_that_is_not_ready_names_its_setting_and_offers_simulate(model, values, setting):
    with pytest.raises(Invalid, match=f"{setting}.*simulate"):
        require_ready(settings(**values), ModelChoice(model=model))


def test_statuses_tell_what_is_ready_and_nothing_secret():
    values = {"OPENAI_BASE_URL": "http://local.test/v1", "GEMINI_API_KEY": "gemini-secret", "endpoints": LAB}
    statuses = provider_statuses(settings(**values))
    assert {each.name for each in statuses if each.ready} == {"openai", "ollama", "gemini", "lab"}
    assert {each.name for each in statuses if each.configured} == {"openai", "gemini", "lab"}
    assert "secret" not in str(statuses) and ".test" not in str(statuses)


def test_an_endpoint_that_replaces_a_provider_does_not_get_its_key():
    replaced = settings(
        GEMINI_API_KEY="gemini-secret", endpoints={"gemini": {"base_url": "http://proxy.test"}}
    )
    assert provider_of(replaced, "gemini").api_key is None
