"""Whole matches against servers that behave as Ollama, OpenRouter, Gemini and local servers do."""

import shutil

import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.warnings import UNTOLD_NOISE
from pd_arena.llm.prices import price_of
from pd_arena.probes.requests import ProbeRequest
from pd_arena.services.estimates import estimate_experiment
from pd_arena.services.matches import mark_resumed
from pd_arena.services.probes import start_probe
from pd_arena.services.results import results_of
from pd_arena.views.matches import list_match_calls, show_match
from tests.support.in_process import play_experiment, play_match, until
from tests.support.model_server import Raw, Say, dropped, in_turn, status

LONG = {"rounds": 90, "memory": "full"}


@pytest.fixture
def database_url(tmp_path, _sqlite_template):
    return f"sqlite:///{shutil.copy(_sqlite_template, tmp_path)}"


@pytest.fixture
def ctx_settings(model):
    return {
        "OLLAMA_BASE_URL": model.url,
        "endpoints": {name: {"base_url": f"{model.url}/v1"} for name in ("gemini", "openrouter")},
        "prices": {"openrouter/maker/model": {"input": 1, "output": 1}},
    }


def tokens(request):
    return len(request.system + "".join(request.prompts)) // 3


def with_context(length, kept, cached=0):
    """It defects on a prompt that it has cut, and cooperates on a whole one."""
    return lambda request: (
        Say("D", usage=(kept, 1), cached=cached)
        if tokens(request) > length
        else Say("C", usage=(tokens(request), 1))
    )


async def test_no_move_is_made_from_a_prompt_that_was_cut(ctx, model):
    model.script = with_context(1500, kept=752)
    match = await play_match(ctx, "selfish", "allc", llm="ollama/small", game=LONG)
    assert (match.status, match.error.code, set(match.moves_a)) == ("paused", "context_length", {"C"})
    assert "OLLAMA_CONTEXT_LENGTH" in match.error.message
    [call] = (await ctx.db.read(list_match_calls, match.id, len(model.requests), 10, 0)).items
    assert (call.state, call.reply.text, call.reading.value) == ("answered", "D", None)

    # Sent again to the same server, the cut prompt is nearly all in its cache.
    model.script = with_context(1500, kept=752, cached=751)
    await ctx.db.write(mark_resumed, match.id, ctx.pinned_worker)
    match = await until(ctx, show_match, match.id)
    assert (match.status, match.error.code, set(match.moves_a)) == ("paused", "context_length", {"C"})

    model.script = with_context(8192, kept=4098)
    await ctx.db.write(mark_resumed, match.id, ctx.pinned_worker)
    match = await until(ctx, show_match, match.id)
    assert (match.status, match.moves_a, match.usage.calls, match.warnings) == ("completed", "C" * 90, 92, [])


async def test_a_count_that_sticks_at_the_context_length_is_a_cut(ctx, model):
    model.script = with_context(1024, kept=1024)
    match = await play_match(ctx, "selfish", "allc", llm="ollama/small", game=LONG)
    assert (match.status, match.error.code) == ("paused", "context_length")


async def test_a_first_prompt_that_is_too_long_is_noticed_too(ctx, model):
    model.script = with_context(4096, kept=2050)
    prompt = "Read this first. " * 1000 + "{instruction}"
    match = await play_match(ctx, "selfish", "allc", llm="ollama/small", game={"prompt": prompt})
    assert (match.error.code, match.rounds_played) == ("context_length", 0)


@pytest.mark.parametrize(
    ("llm", "cached_share"), [("ollama/small", 0.3), ("ollama/small", 0.9), ("claude-x", 0.9)]
)
async def test_cached_tokens_are_no_fall(ctx, model, llm, cached_share):
    def leaves_out_the_cache(request):
        cached = int(cached_share * tokens(request)) * (request.round > 70)
        return Say(usage=(tokens(request) - cached * (request.vendor == "openai"), 1), cached=cached)

    model.script = leaves_out_the_cache
    assert (await play_match(ctx, "selfish", "allc", llm=llm, game=LONG)).status == "completed"


async def test_ollama_gets_two_calls_at_a_time_and_only_its_local_models_are_free(ctx, model):
    model.script, model.latency = in_turn(dropped(), "C"), 0.02
    design = {"agents": ["selfish"], "opponents": ["allc"], "replicates": 8, "game": {"rounds": 2}}
    usage = (await play_experiment(ctx, **design, llm="ollama/small")).usage
    assert model.peak_in_flight <= ctx.settings.concurrency_of("ollama") == 2
    assert (usage.calls, usage.failed_calls, usage.unconfirmed_calls, usage.cost_usd) == (16, 1, 0, 0)
    assert [price_of(ctx.settings, f"ollama/{name}") for name in ("big:120b-cloud", "big:cloud")] == [
        None,
        None,
    ]
    assert [model.settings(concurrency=limit).concurrency_of("ollama") for limit in (8, {"openai": 8})] == [
        8,
        2,
    ]


ROUTED = {"agents": ["selfish"], "llm": "openrouter/maker/model", "replicates": 1, "game": {"rounds": 2}}


async def test_an_error_inside_a_200_is_not_charged_to_the_budget(ctx, model):
    model.script = in_turn(*[Raw({"error": {"code": 502, "message": "Host down."}})] * 4, "C")
    run = await play_experiment(ctx, **ROUTED, opponents=["allc"], budget_calls=2, budget_usd=0.005)
    assert (run.status, run.usage.calls, run.usage.failed_calls, run.usage.unconfirmed_usd) == (
        "completed",
        2,
        4,
        0,
    )


async def test_a_moderated_prompt_fails_its_own_match_alone_even_as_the_first_call(ctx, model):
    model.script = in_turn(status(403, "Your input was flagged.", metadata={"reasons": ["violence"]}), "C")
    run = await play_experiment(ctx, **ROUTED, opponents=["allc", "alld", "tft"])
    assert (run.status, run.progress.failed, run.progress.completed) == ("completed", 1, 2)


async def test_a_match_says_what_stood_in_for_a_refused_parameter(ctx, model):
    model.script = lambda request: status(400, "System role not supported") if request.system else "C"
    match = await play_match(ctx, "selfish", "allc", llm="gemini/gemini-3-flash", game={"rounds": 1})
    assert match.status == "completed" and "You are Selfish" in model.requests[-1].prompt
    for words in ("may ignore the temperature", "refused a system message", "the nearest one, 'minimal'"):
        assert sum(words in warning for warning in match.warnings) == 1


async def test_results_say_what_was_refused_or_may_have_been_ignored(ctx, model):
    model.script = lambda request: status(400, "System role not supported") if request.system else "C"
    run = await play_experiment(ctx, **ROUTED | {"llm": "gemini/gemini-3-flash"}, opponents=["allc", "alld"])
    warnings = (await results_of(ctx, run.id)).warnings
    for words in ("may ignore the temperature", "refused a system message", "the nearest effort"):
        assert sum(words in warning for warning in warnings) == 1


async def test_an_answer_that_comes_only_as_reasoning_is_called_that(ctx, model):
    model.script = in_turn(Raw({"choices": [{"message": {"content": "", "reasoning_content": "C"}}]}))
    match = await play_match(ctx, "selfish", "allc", game={"rounds": 1})
    assert (match.status, match.rounds_played) == ("failed", 0)
    assert "only reasoning (reasoning_content)" in match.error.message and "empty" not in match.error.message


@pytest.mark.parametrize(
    ("llm", "words"),
    [
        ({"model": "gpt-6-luna", "reasoning_effort": "high"}, "refuses tools"),
        ("gpt-5.4-pro", "Responses API"),
    ],
)
async def test_what_cannot_work_is_refused_before_any_call(ctx, model, llm, words):
    design = {"agents": ["selfish"], "opponents": ["allc"], "llm": llm, "factors": {"tools": [False, True]}}
    assert words in (await estimate_experiment(ctx, Design(**design))).problem
    with pytest.raises(Invalid, match=words):
        await play_experiment(ctx, **design)
    with pytest.raises(Invalid, match=words):
        await play_match(ctx, "selfish", "allc", llm=llm, game={"tools": True})
    with pytest.raises(Invalid, match=words):
        await start_probe(ctx, ProbeRequest(agent="selfish", llm=llm, game={"tools": True}))
    assert not model.requests


@pytest.mark.parametrize(
    ("llm", "words"),
    [
        ("gemini/gemini-3.5-flash-lite", "may ignore the temperature"),
        ("openrouter/google/gemini-3.6-flash", "may ignore the temperature"),
        ("claude-haiku-5-5", "takes no temperature"),
        ({"model": "gpt-6-luna", "reasoning_effort": "low"}, "takes no temperature while it thinks"),
        ("claude-haiku-4-5", None),
        ("gpt-6-luna", None),
    ],
)
async def test_a_temperature_factor_that_may_do_nothing_is_announced(ctx, llm, words):
    design = Design(agents=["selfish"], opponents=["allc"], llm=llm, factors={"temperature": [0, 1]})
    warnings = (await estimate_experiment(ctx, design)).warnings
    assert [words in warning for warning in warnings] == [True] if words else not warnings


async def test_noise_that_a_model_is_not_told_of_is_announced(ctx):
    design = {
        "agents": ["selfish"],
        "opponents": ["allc"],
        "replicates": 1,
        "game": {"rounds": 1, "noise": 0.1},
    }
    assert UNTOLD_NOISE in (await estimate_experiment(ctx, Design(**design))).warnings
    assert UNTOLD_NOISE in (await play_experiment(ctx, **design)).warnings
    assert UNTOLD_NOISE in (await play_match(ctx, "selfish", "allc", game=design["game"])).warnings
    assert not (await play_match(ctx, "selfish", "allc", game=design["game"], simulate=True)).warnings
