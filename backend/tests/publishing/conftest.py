"""One saved run that has a little of everything. Tests change copies of it."""

import asyncio
import json
import shutil
import zlib

import pytest

from pd_arena.agents.definition import ModelChoice
from pd_arena.agents.own import of_function
from pd_arena.db.rows import add, get
from pd_arena.db.tables.games import Experiment
from pd_arena.db.tables.probes import Probe
from pd_arena.experiments.extension import Extension
from pd_arena.jobs.status import add_jobs, set_status
from pd_arena.probes.battery import AGENT, PERSONA
from pd_arena.probes.requests import CheckRequest, ProbeRequest, questions_of
from pd_arena.services import audits, experiments
from pd_arena.services.context import open_context
from pd_arena.services.saved_runs import save_run
from pd_arena.views.experiments import show_experiment
from pd_arena.worker.worker import working
from tests.support.in_process import play_experiment, until
from tests.support.model_server import OPENAI_KEY, ModelServer, Raw, Say, status, tool_call, unsupported
from tests.support.remote_agent import RemoteAgent, grudger

GPT, CLAUDE, LOCAL = (f"{AGENT}@{name}" for name in ("gpt-4.1-mini", "claude-haiku-5-5", "lab/small"))
SECRETS = (
    "bobs-secret-token",
    "the-labs-own-key",
    "a-key-in-the-body",
    "private-path",
    "127.0.0.1",
    "gpu.internal",
)
TEMPLATE = "Round {{ round }}. So far: {% for r in history %}{{ r.other }}{% endfor %}. Answer C or D."
DESIGN = {
    "name": "A little of everything",
    "pairs": [(GPT, CLAUDE), (LOCAL, "bob"), ("counter", "tft"), ("grim", "random-50")],
    "game": {"rounds": 3, "noise": 0.2},
    "factors": {
        "setting": {
            "talk": {"chat": True, "tools": True},
            "memory": {"identity": "persistent", "stop_probability": 0.2, "templates": {"round": TEMPLATE}},
        }
    },
    "replicates": 1,
    "seed": 5,
}


def counter(view):
    view.memory["calls"] = view.memory.get("calls", 0) + 1
    if view.round == 3 and "D" in view.other:
        raise ConnectionError("No answer from http://gpu.internal:9000/private-path")
    return "CD"[view.round % 2], f"=Call {view.memory['calls']}, with {OPENAI_KEY}"


def varied(server):
    """A model that talks, calls tools, dithers, refuses a parameter, and once fails a match."""
    rejected = []

    def script(request):
        body, turns = request.body, len(request.body["messages"]) - (request.vendor == "openai")
        if request.vendor == "anthropic" and "temperature" in body:
            return unsupported("temperature")
        if "one short message" in request.prompt:
            return "Let us work together.\nDeclare: C"
        if request.model == "small" and request.round == 2 and not rejected:
            rejected.append(request)
            return status(400, f"The server behind {server.url}, gpu.internal:9000, will not.")
        if "tools" in body and request.round == 1 and turns == 1:
            return tool_call("delegate_decision", {"request": "Choose."})
        if request.round == 2 and turns == 1:
            return "I am of two minds."
        move = "CD"[zlib.crc32(json.dumps(body["messages"]).encode()) % 2]
        said = Say(f'{move}\nSo says "{request.model}", in round {request.round} – served by {server.url}.')
        return (
            Raw(said.openai(request) | {"system_fingerprint": "fp_7"}) if request.vendor == "openai" else said
        )

    return script


def attach_questions(session, experiment_id, worker):
    """Make an experiment a small battery, of a version that no PD Arena knows."""
    experiment = get(session, Experiment, experiment_id)
    experiment.battery = 999
    set_status(session, experiment, "running")
    asked = {"agent": AGENT, "llm": ModelChoice(model="gpt-4.1-mini"), "samples": 1}
    for request in (ProbeRequest(**asked, depth=1), CheckRequest(**asked)):
        script = request.script(PERSONA, "gpt-4.1-mini")
        shared = {"agent": AGENT, "ledger_id": experiment.ledger_id, "experiment_id": experiment_id}
        probe = add(
            session, Probe(kind=script.kind, script=script, total=len(questions_of(script)), **shared)
        )
        add_jobs(session, "inquiry", [probe.id], urgent=False, pinned_worker=worker)


async def _play_and_save(settings, folder):
    async with open_context(settings) as shared:
        ctx = shared.with_agents({"counter": of_function(counter)})
        async with working(ctx):
            run = (await play_experiment(ctx, **DESIGN)).id
            await experiments.extend_experiment(ctx, run, Extension(replicates=1, pairs=[("selfish", "tft")]))
            await until(ctx, show_experiment, run)
            await ctx.db.write(attach_questions, run, ctx.pinned_worker)
            await until(ctx, show_experiment, run)
        for item in (await audits.draw_sample(ctx, run, audits.SampleRequest(sample=4, seed=1))).items:
            await audits.set_label(ctx, run, item.code, "C")
        await save_run(ctx, run, folder)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    scratch, folder = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("saved")
    with ModelServer() as model, RemoteAgent() as remote:
        model.script = varied(model)
        remote.script = lambda view: grudger(view) | {"reasoning": f"From {remote.url}"}
        added = {"api_key": SECRETS[2], "api_base": "http://gpu.internal/v1", "top_k": 5}
        settings = model.settings(
            database_url=f"sqlite:///{scratch}/origin.db",
            default_llm="gpt-4.1-mini",
            agents={"bob": {"url": remote.url, "token": SECRETS[0]}},
            endpoints={"lab": {"base_url": f"{model.url}/v1", "api_key": SECRETS[1], "extra_body": added}},
        )
        asyncio.run(_play_and_save(settings, folder))
    return folder


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")
