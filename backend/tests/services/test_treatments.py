import asyncio
import json
import threading

import pytest

from pd_arena.experiments.warnings import NOT_INDEPENDENT
from pd_arena.services.matches import mark_resumed, mark_stopped
from pd_arena.views.match_lists import MatchFilter, list_matches
from pd_arena.views.matches import show_match
from pd_arena.views.rounds import read_rounds
from tests.support.in_process import begin_match, play_experiment, play_match, soon, until
from tests.support.model_server import tool_call

TALK_AND_TOOLS = {"rounds": 3, "chat": True, "protocol": "filtered", "tools": True}
QUOTING_ALL = {
    "window": 1,
    "protocol": "none",
    "templates": {"system": "{% for r in history %}{{ r.own_message }}. {% endfor %}"},
}


def talkative(request):
    """Its words depend on all that it was told, so a prompt that changed would show."""
    if "tools" not in request.body:
        return f"Declare: C\nMessage: {'Or else!' if request.round == 1 else len(request.prompt)}"
    return "D" if "Refused" in str(request.body["messages"]) else tool_call("read_opponent_strategy")


def bodies(model):
    return sorted(json.dumps(sent.body) for sent in model.requests)


# A round is two messages, then two tool calls, then two moves.
@pytest.mark.parametrize(
    ("stop_at", "game"),
    [(13, TALK_AND_TOOLS), (15, TALK_AND_TOOLS), (13, TALK_AND_TOOLS | QUOTING_ALL)],
    ids=["mid-chat", "mid-tool-call", "a template past the window"],
)
async def test_a_resumed_match_sends_what_an_unbroken_one_does_and_nothing_twice(ctx, model, stop_at, game):
    model.script = talkative
    players = ("selfish", "cooperative")
    unbroken = await play_match(ctx, *players, game=game, seed=1)
    expected = bodies(model)
    assert (unbroken.moves_a, len(expected)) == ("DDD", 18)

    model.requests.clear()
    cancelled = threading.Event()

    async def held(request):
        if len(model.requests) >= stop_at:
            await asyncio.to_thread(cancelled.wait, 60)
        return talkative(request)

    model.script = held
    match_id = await begin_match(ctx, *players, game=game, seed=1)
    await soon(lambda: len(model.requests) >= stop_at)
    await ctx.db.write(mark_stopped, match_id, "cancelled")
    cancelled.set()
    stopped = await until(ctx, show_match, match_id, lambda shown: shown.usage.calls >= stop_at)
    assert stopped.rounds_played == 2
    await ctx.db.write(mark_resumed, match_id, ctx.pinned_worker)
    assert (await until(ctx, show_match, match_id)).status == "completed"
    assert bodies(model) == expected

    rounds = (await ctx.db.read(read_rounds, match_id, 0, 9)).rounds
    assert rounds == (await ctx.db.read(read_rounds, unbroken.id, 0, 9)).rounds
    assert bool(rounds[0].a.blocked) == (game["protocol"] == "filtered")
    assert rounds[2].b.declared == "C" and len(rounds[2].a.tool_attempts) == 1


async def test_a_policy_stays_silent(ctx, model):
    match = await play_match(ctx, "tft", "selfish", game={"rounds": 2, "chat": True})
    assert match.usage.calls == 4 and "TFT follows a rule" in match.warnings[0]
    assert "your opponent wrote" not in str(bodies(model))


async def test_persistent_replicates_run_in_order_and_fresh_ones_are_told_nothing(ctx, model):
    model.script = lambda request: "D" if "Earlier matches: 1." in request.prompt else "C"
    design = {"agents": ["selfish"], "opponents": ["tft"], "replicates": 3, "game": {"rounds": 2}}
    experiment = await play_experiment(ctx, **design, factors={"identity": ["fresh", "persistent"]})
    assert (experiment.progress.completed, experiment.warnings) == (6, [NOT_INDEPENDENT])
    told = [sent.prompt for sent in model.requests if "met this same opponent" in sent.prompt]
    assert ["Earlier matches: 2." in prompt for prompt in told] == [False, False, True, True]
    assert "Match 2: Rounds: 2. You chose C in 0 and D in 2. Opponent chose C in 1 and D in 1." in told[-1]


async def test_a_failed_replicate_is_passed_over_and_a_summary_never_changes(ctx, model):
    model.script = lambda request: "C" if len(model.requests) == 1 else "Hm."
    game = {"rounds": 1, "identity": "persistent"}
    experiment = await play_experiment(ctx, agents=["selfish"], opponents=["tft"], replicates=3, game=game)
    assert (experiment.status, experiment.progress.failed) == ("completed", 2)
    third, second, _ = (await ctx.db.read(list_matches, MatchFilter(experiment=experiment.id), 9, 0)).items
    first_asked = model.requests[4].prompt
    model.script = lambda request: "D"
    for match in (second, third):
        await ctx.db.write(mark_resumed, match.id, ctx.pinned_worker)
        assert (await until(ctx, show_match, match.id)).status == "completed"
    assert model.requests[-1].prompt == first_asked and "Earlier matches: 1." in first_asked


def test_the_preview_shows_the_chat_prompt_tools_and_warnings(api):
    game = {"framing": "neutral", "chat": True, "tools": True}
    shown = api.ok("POST", "/agents/cooperative/prompt", json={"game": game})
    assert "either J or F" in shown["prompt"] and "one short message" in shown["chat_prompt"]
    assert len(shown["tools"]) == 3 and "gives the game away" in shown["warnings"][0]
