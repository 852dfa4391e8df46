import pytest

from pd_arena.cli.doctor import _is_listed, examine
from pd_arena.services.context import open_context
from pd_arena.services.matches import MatchRequest, start_match
from pd_arena.settings import Settings, variables
from tests.support.postgres import free_port


@pytest.fixture(autouse=True)
def _away_from_the_developers_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in variables():
        monkeypatch.delenv(name, raising=False)


async def found(settings, level):
    return [f"{each.subject}: {each.text}" async for each in examine(settings) if each.level == level]


async def test_a_sound_set_up_has_no_fault_and_costs_nothing(model, ctx):
    report = "\n".join(await found(ctx.settings, "ok"))
    assert (
        "Workers: None is alive, and no work is waiting." in report
    )  # a command's idle worker serves nobody
    assert "Provider openai: It answers" in report and "Provider anthropic: It answers" in report
    assert "Model gpt-6-luna (PD_ARENA_DEFAULT_LLM): openai lists it." in report
    assert "per million tokens" in report
    assert not await found(ctx.settings, "fault")
    assert not model.requests


@pytest.mark.parametrize(
    ("wrong", "fix"),
    [
        ({"default_llm": "gpt-6-lunar"}, "Did you mean 'gpt-6-luna'?"),
        ({"default_llm": "opnai/gpt-6-luna"}, "Did you mean 'openai'?"),
        ({"default_llm": "gemini/gemini-2.5-flash"}, "set GEMINI_API_KEY"),
        ({"OLLAMA_BASE_URL": "nowhere"}, "The address in OLLAMA_BASE_URL is not valid"),
        ({"database_url": "mysql://arena"}, "PD_ARENA_DATABASE_URL"),
        ({"web_dir": "missing"}, "PD_ARENA_WEB_DIR"),
    ],
)
async def test_each_fault_comes_with_its_fix(model, wrong, fix):
    [fault] = await found(model.settings(**wrong), "fault")
    assert fix in fault


async def test_what_is_merely_not_set_up_is_a_note(tmp_path):
    (tmp_path / ".env").write_text("PD_ARENA_TOKN=secret\n")
    async with open_context(Settings()) as ctx:
        await start_match(ctx, MatchRequest(agent_a="tft", agent_b="alld"))
    notes = "\n".join(await found(Settings(), "note"))
    assert "Did you mean 'PD_ARENA_TOKEN'?" in notes and "secret" not in notes
    assert "Work is waiting" in notes and "Providers: None is set up" in notes
    assert not await found(Settings(), "fault")


@pytest.mark.parametrize(
    ("model", "listed", "expected"),
    [
        ("gemini-2.5-flash", "models/gemini-2.5-flash", True),
        ("claude-haiku-5-5", "claude-haiku-5-5-20260101", True),
        ("llama3.2", "llama3.2:latest", True),
        ("llama3.2", "llama3.2:1b", False),
        ("gpt-6", "gpt-6-luna", False),
    ],
)
def test_a_model_is_found_under_its_providers_way_of_listing(model, listed, expected):
    assert _is_listed(model, [listed]) == expected


def test_the_exit_status_tells_a_fault(processes):
    sound = processes.start("doctor")
    broken = processes.run("doctor", OPENAI_BASE_URL=f"http://127.0.0.1:{free_port()}")
    assert (sound.wait(120), broken.returncode) == (0, 1)
    assert "fault Provider openai: openai cannot be reached" in broken.output()
