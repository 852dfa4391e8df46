import re
from pathlib import Path

import pytest

from pd_arena.errors import Invalid
from pd_arena.settings import load_settings, variables

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / ".env.example").read_text("utf-8")


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in variables():
        monkeypatch.delenv(name, raising=False)
    return tmp_path / ".env"


def test_every_setting_is_documented_once_and_has_an_example():
    rows = re.findall(r"^\| `(\w+)`", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(rows) == sorted(variables())
    assert set(variables()) <= set(re.findall(r"^#(\w+)=", EXAMPLE, re.MULTILINE))


def test_the_example_loads_with_every_line_in_use(env_file):
    env_file.write_text(re.sub(r"^#(?=\w+=)", "", EXAMPLE, flags=re.MULTILINE), "utf-8")
    settings = load_settings()
    assert settings.calls_per_minute_of("openai") == 500
    assert settings.endpoints["lab"].base_url.endswith("/v1")
    assert settings.token is None


@pytest.mark.parametrize(
    "line",
    [
        "PD_ARENA_TOKEN='  '",
        "PD_ARENA_CONCURRENCY=0",
        "PD_ARENA_LOG_FORMAT=xml",
        "PD_ARENA_TAKEOVER_SECONDS=inf",
        "PD_ARENA_ENDPOINTS={lab: sk-secret}",
        'PD_ARENA_ENDPOINTS={"lab": {"api_key": "sk-secret"}}',
    ],
)
def test_a_wrong_setting_is_named_and_not_echoed(env_file, line):
    env_file.write_text(line, "utf-8")
    with pytest.raises(Invalid, match=line.partition("=")[0]) as refusal:
        load_settings()
    assert "sk-secret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["PD_ARENA_CONCURRENCY", "PD_ARENA_CALLS_PER_MINUTE"])
@pytest.mark.parametrize("value", ["many", '{"ollama": 0}'])
def test_a_wrong_limit_gets_one_sentence_that_shows_both_forms(env_file, name, value):
    env_file.write_text(f"{name}={value}", "utf-8")
    with pytest.raises(Invalid, match=r'above 0, or one by provider, as in \{"ollama": 1\}\.$') as refusal:
        load_settings()
    assert str(refusal.value).count(name) == 1


def test_a_file_that_powershell_wrote_in_utf_16_is_explained(env_file):
    env_file.write_text("PD_ARENA_CONCURRENCY=4", "utf-16")
    with pytest.raises(Invalid, match="not in UTF-8"):
        load_settings()
