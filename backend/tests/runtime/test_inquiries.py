import asyncio
import threading

import pytest

from pd_arena.experiments.inquiries.requests import ProbeRequest
from pd_arena.runtime.inquiries import start_inquiry
from pd_arena.store.inquiries import interrupt_inquiry, resume_inquiry
from pd_arena.store.releasing import take_over
from pd_arena.store.views.inquiries import show_probe
from tests.support.lab import soon, until
from tests.support.model_server import bad_key, in_turn, status
from tests.support.secret_players import SECRETS


@pytest.fixture
def lab_settings():
    return {"concurrency": 4, "outage_seconds": 0.05}


async def begin(lab):
    return await start_inquiry(lab, ProbeRequest(agent="selfish", depth=1))


async def resumed(lab, probe_id):
    await lab.db.write(resume_inquiry, "probe", probe_id, lab.home)
    return await until(lab, show_probe, probe_id)


async def test_a_cancelled_probe_keeps_the_replies_in_flight_and_repeats_none(lab, model):
    cancelled = threading.Event()

    async def held(request):
        if len(model.requests) > 3:
            await asyncio.to_thread(cancelled.wait, 60)
        return SECRETS["TFT"](request)

    model.script = held
    probe_id = await begin(lab)
    await soon(lambda: len(model.requests) == 7)
    await lab.db.write(interrupt_inquiry, "probe", probe_id, "cancelled")
    cancelled.set()
    await until(lab, show_probe, probe_id, lambda shown: shown.progress.completed == 7)
    shown = await resumed(lab, probe_id)
    assert (shown.status, shown.nearest[0].name, model.peak_in_flight) == ("completed", "TFT", 4)
    assert len({sent.prompt for sent in model.requests}) == len(model.requests) == 13


@pytest.mark.parametrize(("failure", "code"), [(bad_key(), "bad_key"), (status(503), "outage")])
async def test_a_provider_that_fails_pauses_the_probe(lab, model, failure, code):
    model.script = in_turn(failure)
    probe_id = await begin(lab)
    shown = await until(lab, show_probe, probe_id)
    assert (shown.status, shown.error.code, model.peak_in_flight) == ("paused", code, 1)
    assert code == "outage" or len(model.requests) == 1
    model.script = SECRETS["TFT"]
    assert (await resumed(lab, probe_id)).usage.calls == 13


async def test_an_unreadable_situation_is_never_filled_in_and_is_asked_again_on_resuming(lab, model):
    model.script = lambda request: "Hm." if request.round == 1 else "D"
    probe_id = await begin(lab)
    shown = await until(lab, show_probe, probe_id)
    assert (shown.status, shown.error.code, shown.policy) == ("failed", "unreadable_reply", None)
    assert [row.p_cooperate for row in shown.table] == [None, *[0] * 12]
    model.script = in_turn("C")
    shown = await resumed(lab, probe_id)
    assert (shown.status, shown.table[0].reasked, len(model.requests)) == ("completed", 1, 16)


async def test_a_model_that_states_no_moves_is_not_asked_everything(lab, model):
    model.script = in_turn("Hm.")
    assert (await until(lab, show_probe, await begin(lab))).status == "failed"
    assert len(model.requests) <= 3 * (5 + 3)


async def test_a_probe_that_is_taken_over_repeats_only_the_calls_in_flight(lab, model):
    taken = threading.Event()

    async def held(request):
        if len(model.requests) > 3:
            await asyncio.to_thread(taken.wait, 60)
        return "C"

    model.script = held
    probe_id = await begin(lab)
    await soon(lambda: len(model.requests) == 7)
    await lab.db.write(take_over, [lab.db.process_id])
    taken.set()
    assert (await lab.db.read(show_probe, probe_id)).status == "queued"
    await lab.db.write(
        interrupt_inquiry, "probe", probe_id, "paused"
    )  # so that this lab may take it up again
    shown = await resumed(lab, probe_id)
    assert (shown.status, shown.usage.calls, shown.usage.unconfirmed_calls) == ("completed", 13, 4)
    assert (shown.progress.completed, len(model.requests)) == (13, 17)
