import asyncio
import threading

import pytest

from pd_arena.probes.requests import ProbeRequest
from pd_arena.services.probes import mark_resumed, mark_stopped, start_probe
from pd_arena.views.probes import show_probe
from pd_arena.worker.takeover import take_over
from tests.support.in_process import soon, until
from tests.support.model_server import bad_key, in_turn, status
from tests.support.secret_players import SECRETS


@pytest.fixture
def ctx_settings():
    return {"concurrency": 4, "outage_seconds": 0.05}


async def begin(ctx):
    return await start_probe(ctx, ProbeRequest(agent="selfish", depth=1))


async def resumed(ctx, probe_id):
    await ctx.db.write(mark_resumed, "probe", probe_id, ctx.pinned_worker)
    return await until(ctx, show_probe, probe_id)


async def test_a_cancelled_probe_keeps_the_replies_in_flight_and_repeats_none(ctx, model):
    cancelled = threading.Event()

    async def held(request):
        if len(model.requests) > 3:
            await asyncio.to_thread(cancelled.wait, 60)
        return SECRETS["TFT"](request)

    model.script = held
    probe_id = await begin(ctx)
    await soon(lambda: len(model.requests) == 7)
    await ctx.db.write(mark_stopped, "probe", probe_id, "cancelled")
    cancelled.set()
    await until(ctx, show_probe, probe_id, lambda shown: shown.progress.completed == 7)
    shown = await resumed(ctx, probe_id)
    assert (shown.status, shown.nearest[0].name, model.peak_in_flight) == ("completed", "TFT", 4)
    assert len({sent.prompt for sent in model.requests}) == len(model.requests) == 13


@pytest.mark.parametrize(("failure", "code"), [(bad_key(), "bad_key"), (status(503), "outage")])
async def test_a_provider_that_fails_pauses_the_probe(ctx, model, failure, code):
    model.script = in_turn(failure)
    probe_id = await begin(ctx)
    shown = await until(ctx, show_probe, probe_id)
    assert (shown.status, shown.error.code, model.peak_in_flight) == ("paused", code, 1)
    assert code == "outage" or len(model.requests) == 1
    model.script = SECRETS["TFT"]
    assert (await resumed(ctx, probe_id)).usage.calls == 13


async def test_an_unreadable_situation_is_never_filled_in_and_is_asked_again_on_resuming(ctx, model):
    model.script = lambda request: "Hm." if request.round == 1 else "D"
    probe_id = await begin(ctx)
    shown = await until(ctx, show_probe, probe_id)
    assert (shown.status, shown.error.code, shown.policy) == ("failed", "unreadable_reply", None)
    assert [row.p_cooperate for row in shown.table] == [None, *[0] * 12]
    model.script = in_turn("C")
    shown = await resumed(ctx, probe_id)
    assert (shown.status, shown.table[0].reasked, len(model.requests)) == ("completed", 1, 16)


async def test_a_model_that_states_no_moves_is_not_asked_everything(ctx, model):
    model.script = in_turn("Hm.")
    assert (await until(ctx, show_probe, await begin(ctx))).status == "failed"
    assert len(model.requests) <= 3 * (5 + 3)


async def test_a_probe_that_is_taken_over_repeats_only_the_calls_in_flight(ctx, model):
    taken = threading.Event()

    async def held(request):
        if len(model.requests) > 3:
            await asyncio.to_thread(taken.wait, 60)
        return "C"

    model.script = held
    probe_id = await begin(ctx)
    await soon(lambda: len(model.requests) == 7)
    await ctx.db.write(take_over, [ctx.db.process_id])
    taken.set()
    assert (await ctx.db.read(show_probe, probe_id)).status == "queued"
    await ctx.db.write(mark_stopped, "probe", probe_id, "paused")  # so that this ctx may take it up again
    shown = await resumed(ctx, probe_id)
    assert (shown.status, shown.usage.calls, shown.usage.unconfirmed_calls) == ("completed", 13, 4)
    assert (shown.progress.completed, len(model.requests)) == (13, 17)
