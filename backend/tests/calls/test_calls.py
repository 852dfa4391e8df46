"""What happens to calls: failures, the gate, budgets and limits. On both databases."""

import itertools
import threading

import pytest

from pd_arena.db.tables.calls import ProviderRow
from pd_arena.experiments.design import Budget, Design
from pd_arena.services.experiments import change_budget, resume_experiment, start_experiment
from pd_arena.services.matches import mark_resumed, mark_stopped
from pd_arena.views.experiments import show_experiment
from pd_arena.views.match_lists import MatchFilter, list_matches
from pd_arena.views.matches import show_match
from tests.support.in_process import begin_match, play_experiment, play_match, soon, until
from tests.support.model_server import (
    Say,
    bad_key,
    dropped,
    in_turn,
    missing_usage,
    no_credit,
    rate_limited,
    status,
    unknown_model,
)

PRICED = {"prices": {"gpt-6-luna": {"input": 10, "output": 10}}}
MANY = {"agents": ["selfish"], "opponents": ["allc", "alld"], "replicates": 10, "game": {"rounds": 2}}


async def held_until(released):
    await soon(released.is_set)
    return "D"


async def test_both_seats_are_asked_at_once_and_neither_sees_the_other(ctx, model):
    async def when_both_have_asked(request):
        await soon(lambda: len(model.requests) == 2 * request.round)
        return "C"

    model.script = when_both_have_asked
    assert (await play_match(ctx, "selfish", "forgiving", game={"rounds": 3})).status == "completed"
    assert [len(request.history) for request in model.requests] == [0, 0, 1, 1, 2, 2]


async def test_one_seats_reply_is_kept_when_the_other_fails(ctx, model):
    model.script = lambda request: "Hmm." if "Selfish" in request.system else "C"
    match = await play_match(ctx, "selfish", "forgiving", game={"rounds": 1})
    assert (match.status, match.rounds_played, len(model.requests)) == ("failed", 0, 4)
    model.script = lambda request: "D"
    await ctx.db.write(mark_resumed, match.id, ctx.pinned_worker)
    match = await until(ctx, show_match, match.id)
    assert (match.moves_a, match.moves_b, len(model.requests)) == ("D", "C", 5)


async def test_a_reply_in_flight_survives_cancel_and_an_immediate_resume(ctx, model):
    released = threading.Event()
    model.script = lambda request: held_until(released)
    match_id = await begin_match(ctx, "selfish", "allc", game={"rounds": 2})
    await soon(lambda: model.requests)
    await ctx.db.write(mark_stopped, match_id, "cancelled")
    await ctx.db.write(mark_resumed, match_id, ctx.pinned_worker)
    released.set()
    match = await until(ctx, show_match, match_id)
    assert (match.status, [request.round for request in model.requests]) == ("completed", [1, 2])


@pytest.mark.parametrize(
    ("answer", "stopped", "code"),
    [
        (bad_key(), "paused", "bad_key"),
        (no_credit(), "paused", "no_credit"),
        (unknown_model(), "failed", "unknown_model"),
    ],
)
async def test_a_bad_key_or_model_costs_one_call_and_resuming_costs_no_trial(
    ctx, model, answer, stopped, code
):
    model.script = lambda request: answer
    experiment = await play_experiment(ctx, **MANY)
    assert (experiment.status, experiment.error.code, len(model.requests)) == (stopped, code, 1)
    model.script = lambda request: "C"
    await resume_experiment(ctx, experiment.id)
    experiment = await until(ctx, show_experiment, experiment.id)
    assert (experiment.progress.completed, len(model.requests)) == (20, 1 + 40)


@pytest.mark.parametrize("ctx_settings", [{"concurrency": 1}])
async def test_a_refused_key_pauses_all_that_needs_the_provider_and_nothing_else(ctx, model):
    started = threading.Event()

    async def script(request):
        await soon(started.is_set)
        return bad_key() if request.vendor == "openai" else "C"

    model.script = script
    ids = [
        await begin_match(ctx, "selfish", "tft", game={"rounds": 1}, llm=llm)
        for llm in ["gpt"] * 5 + ["claude-x"]
    ]
    started.set()
    assert [(await until(ctx, show_match, each)).status for each in ids] == ["paused"] * 5 + ["completed"]
    assert len(model.requests) == 2


async def test_a_rejected_request_from_a_working_model_fails_one_match(ctx, model):
    model.script = in_turn("C", "C", status(400, "The prompt is too long."), "C")
    experiment = await play_experiment(ctx, **MANY)
    assert (experiment.status, experiment.progress.completed, experiment.progress.failed) == (
        "completed",
        19,
        1,
    )


@pytest.mark.parametrize("ctx_settings", [{"outage_seconds": 0.2}])
async def test_a_lasting_outage_pauses_and_invents_no_move(ctx, model):
    model.script = in_turn("D", status(502, "C"))
    match = await play_match(ctx, "selfish", "allc", game={"rounds": 2})
    assert (match.status, match.error.code, match.moves_a) == ("paused", "outage", "D")
    assert match.usage.failed_calls == len(model.requests) - 1 >= 3


@pytest.mark.parametrize("ctx_settings", [PRICED])
async def test_what_may_have_been_billed_counts_against_the_budget(ctx, model):
    model.script = lambda request: dropped()
    experiment = await play_experiment(ctx, **MANY, budget_usd=0.1)
    assert (experiment.error.code, experiment.usage.cost_usd) == ("budget", 0)
    assert 0.05 < experiment.usage.unconfirmed_usd <= 0.1
    assert experiment.usage.unconfirmed_calls == len(model.requests)


@pytest.mark.parametrize("ctx_settings", [PRICED])
async def test_a_reply_without_usage_has_no_cost_and_keeps_its_reservation(ctx, model):
    model.script = lambda request: missing_usage()
    experiment = await play_experiment(ctx, **MANY, budget_usd=0.1)
    assert (experiment.error.code, experiment.usage.cost_usd) == ("budget", None)
    assert 0.05 < experiment.usage.unconfirmed_usd <= 0.1


@pytest.mark.parametrize("ctx_settings", [PRICED])
async def test_the_budget_holds_when_calls_cost_more_than_their_prompts_allow(ctx, model):
    model.script = lambda request: Say("C", usage=(10_000, 0))  # ten cents each
    experiment = await play_experiment(ctx, **MANY, budget_usd=0.55)
    assert (experiment.status, experiment.usage.cost_usd) == ("paused", pytest.approx(0.5))


async def test_a_budget_of_calls_is_spent_exactly_and_can_be_raised(ctx, model):
    experiment = await play_experiment(ctx, **MANY, llm="unpriced", budget_calls=25)
    assert (experiment.status, experiment.usage.calls, len(model.requests)) == ("paused", 25, 25)
    await change_budget(ctx, experiment.id, Budget(budget_calls=40))
    await resume_experiment(ctx, experiment.id)
    experiment = await until(ctx, show_experiment, experiment.id)
    assert (experiment.status, len(model.requests)) == ("completed", 40)
    matches = await ctx.db.read(list_matches, MatchFilter(), 100, 0)
    assert sum(match.usage.input_tokens for match in matches.items) == experiment.usage.input_tokens


async def test_a_budget_in_dollars_needs_a_price(ctx):
    with pytest.raises(ValueError, match=r"PD_ARENA_PRICES.*budget_calls"):
        await start_experiment(ctx, Design(**MANY, llm="unpriced", budget_usd=1))


@pytest.mark.parametrize("ctx_settings", [{"concurrency": 2}])
async def test_a_lone_match_takes_the_next_free_place(ctx, model):
    allowed = 1

    async def when_allowed(request):
        place = len(model.requests)
        await soon(lambda: place <= allowed)
        return "C"

    model.script = when_allowed
    await start_experiment(ctx, Design(agents=["selfish"], replicates=3, game={"rounds": 2}))
    await soon(lambda: len(model.requests) == 3)  # two are in flight, and two more wait
    await begin_match(ctx, "forgiving", "tft", game={"rounds": 1})
    await soon(lambda: ctx.db.read(lambda session: session.get(ProviderRow, "openai").urgent_until))
    allowed = 2
    await soon(lambda: len(model.requests) == 4)
    allowed = 1000
    assert "Forgiving" in model.requests[3].system
    assert (await until(ctx, show_experiment, 1)).status == "completed"
    assert model.peak_in_flight == 2


async def test_a_429_holds_back_the_whole_provider(ctx, model):
    numbers = itertools.count()
    model.script = lambda request: rate_limited(retry_after=1) if next(numbers) == 0 else "C"
    await begin_match(ctx, "selfish", "tft", game={"rounds": 1})
    await until(ctx, show_match, 1, lambda match: match.usage.failed_calls)
    model.latency = 0.05
    assert (await play_experiment(ctx, **MANY)).status == "completed"
    assert model.requests[1].time - model.requests[0].time >= 0.99
