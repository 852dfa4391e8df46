"""Saving a run in one database, and importing it whole into another."""

import asyncio
import io
import json
import threading
import zipfile
from functools import partial

import pytest

from pd_arena.errors import Conflict
from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import Extension
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.llm.reading import READER_VERSION
from pd_arena.publishing.loading import NotVerified
from pd_arena.scripting.verifying import verify
from pd_arena.services import experiments, matches, saved_runs
from pd_arena.services.forks import ForkRequest, fork_match
from pd_arena.services.imports import import_games
from pd_arena.services.results import results_of
from pd_arena.services.run_imports import import_run
from pd_arena.services.saved_runs import save_run
from pd_arena.views.agents import agent_record
from pd_arena.views.experiments import show_experiment
from pd_arena.views.matches import show_match
from tests.support.format_fixture import FORMATS
from tests.support.in_process import play_experiment, soon, until
from tests.support.model_server import Say, status
from tests.support.saved_runs import editing, first, flipped, read, reword

IDS = {"id", "match", "cell", "cells", "call", "probe", "empty_pairings", "elsewhere", "imported"}
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def without_ids(value):
    if isinstance(value, dict):
        return {name: without_ids(each) for name, each in value.items() if name not in IDS}
    return [without_ids(each) for each in value] if isinstance(value, list) else value


@pytest.fixture
def no_report(monkeypatch):
    """Drawing it takes most of the time of saving."""

    async def report_of(ctx, experiment_id):
        return ""

    monkeypatch.setattr(saved_runs, "report_of", report_of)


async def test_a_run_arrives_whole_once_and_cannot_be_played(ctx, saved, tmp_path, no_report):
    await play_experiment(
        ctx, agents=["selfish"], replicates=1, game={"rounds": 1}
    )  # so that every id changes
    imported = await import_run(ctx, saved)
    run = imported.experiment
    assert (imported.new, run.imported, run.elsewhere.experiment, run.id, run.battery) == (
        True,
        True,
        1,
        2,
        999,
    )

    written = await save_run(ctx, run.id, tmp_path)
    assert (found := verify(tmp_path)), found
    for name in set(written) - {"report.html", "design.yaml", "manifest.json"}:
        assert without_ids(read(tmp_path, name)) == without_ids(read(saved, name)), name
    for again in (saved, tmp_path):
        repeated = await import_run(ctx, again)
        assert (repeated.new, repeated.experiment.id) == (False, run.id)

    failed = int(first(read(tmp_path, "matches.csv"), status="failed")["match"])
    with pytest.raises(Conflict, match="elsewhere"):
        await matches.resume_match(ctx, failed)
    assert (await ctx.db.read(agent_record, "selfish")).total_matches == 1
    played = first(read(tmp_path, "matches.csv"), agent_a="selfish")
    fork = await fork_match(ctx, int(played["match"]), ForkRequest(round=2))
    assert (await until(ctx, show_match, fork.id)).status == "completed"
    await experiments.delete_experiment(ctx, run.id)
    assert (await import_run(ctx, saved)).new


@on_sqlite
async def test_a_run_that_an_earlier_release_saved_is_intact_and_arrives_whole(ctx):
    file = FORMATS / "saved-run-0.1.0.zip"
    found = verify(file)
    assert found.intact, f"{found.summary} If figures have changed on purpose, raise __version__."
    run = (await import_run(ctx, file)).experiment
    with zipfile.ZipFile(file) as archive:
        then = json.loads(archive.read("experiment.json"))
    assert (run.progress.model_dump(), run.usage.model_dump()) == (then["progress"], then["usage"])


@on_sqlite
async def test_a_changed_run_is_refused_and_one_of_another_reader_is_not(ctx, copy):
    with editing(copy, "calls.jsonl") as calls:
        call = first(calls, provider="openai", phase="move", round=3)
        reword(call, flipped(call["reply"]))
    with pytest.raises(NotVerified, match=f"calls.jsonl, match {call['match']}, round 3, seat A"):
        await import_run(ctx, copy)
    assert (await experiments.list_experiments(ctx, None, 10, 0)).total == 0
    with editing(copy, "manifest.json") as manifest:
        manifest["reader"] = READER_VERSION + 1
    assert "reads some of its replies otherwise" in (await import_run(ctx, copy)).experiment.warnings[-1]


@on_sqlite
async def test_a_run_that_is_playing_must_be_paused_and_then_travels(ctx, model, tmp_path, no_report):
    let_go = threading.Event()

    async def script(request):
        await asyncio.to_thread(let_go.wait, 60 * (request.round == 3))
        return "C"

    model.script = script
    design = Design(agents=["selfish"], opponents=["tft"], replicates=1, game={"rounds": 4})
    run = await experiments.start_experiment(ctx, design)
    await soon(lambda: len(model.requests) == 3)
    (out := tmp_path / "out").mkdir()
    with pytest.raises(Conflict, match="Pause it"):
        await save_run(ctx, run, out)
    assert not list(out.iterdir())

    await experiments.pause_experiment(ctx, run)
    await save_run(ctx, run, out)
    let_go.set()
    assert (found := verify(out)), found
    there = (await import_run(ctx, out)).experiment
    assert (there.status, there.usage.calls, there.usage.unconfirmed_calls) == ("paused", 2, 1)
    with pytest.raises(Conflict, match="elsewhere"):
        await experiments.resume_experiment(ctx, there.id)


@on_sqlite
async def test_files_are_written_again_if_the_run_changes_meanwhile(ctx, tmp_path, monkeypatch):
    run = await play_experiment(ctx, agents=["selfish"], replicates=1, game={"rounds": 4}, budget_calls=3)

    async def resume_meanwhile(ctx, experiment_id):
        if (await ctx.db.read(show_experiment, run.id)).status == "paused":
            await experiments.change_budget(ctx, run.id, experiments.Budget(budget_calls=None))
            await experiments.resume_experiment(ctx, run.id)
            await until(ctx, show_experiment, run.id)
        return ""

    monkeypatch.setattr(saved_runs, "report_of", resume_meanwhile)
    await save_run(ctx, run.id, tmp_path)
    assert (found := verify(tmp_path)), found
    assert read(tmp_path, "experiment.json")["status"] == "completed"


@on_sqlite
async def test_games_from_a_table_travel_and_replace_an_earlier_run_in_their_folder(ctx, copy, no_report):
    games = await import_games(ctx, "Games", (copy / "rounds.csv").read_bytes(), ColumnMapping())
    written = await save_run(ctx, games, copy)
    assert {path.name for path in copy.iterdir()} == set(written)
    assert (found := verify(copy)), found
    assert "came from a table" in found.unchecked[0]
    results = read(copy, "results.json")
    await save_run(ctx, (await import_run(ctx, copy)).experiment.id, copy)
    assert without_ids(read(copy, "results.json")) == without_ids(results)


@on_sqlite
async def test_a_retried_match_and_every_kind_of_parameter_verify(ctx, model, tmp_path, no_report):
    def script(request, stubborn):
        if request.model == "gpt-6-luna" and request.system:
            return status(400, "System role not supported.")
        if request.body.get("reasoning_effort") == "high":
            return status(400, "reasoning_effort must be one of low, medium.")
        if stubborn and request.round == 2:
            return Say("", cut_off=True)
        return Say(
            '{"move": "C"}' if "JSON" in request.prompts[0] else "C", "Hm.", chances=[{"C": 0.6, "D": 0.4}]
        )

    levels = {
        "sampled": {"llm": {"model": "gpt-4.1-mini", "logprobs": True, "top_p": 0.9, "service_tier": "flex"}},
        "lenient": {"llm": {"model": "gpt-6-luna", "reasoning_effort": "high"}, "answer": "schema"},
        "thinking": {
            "llm": {"model": "claude-haiku-5-5", "reasoning_effort": "low"},
            "shuffle_options": True,
        },
    }
    game = {"rounds": 2, "identity": "persistent", "payoffs_b": {"temptation": 9}}
    model.script = partial(script, stubborn=True)
    run = await play_experiment(
        ctx, agents=["selfish"], opponents=["tft"], replicates=2, game=game, factors={"kind": levels}
    )
    for completed in (0, 6):
        await save_run(ctx, run.id, tmp_path)
        assert (found := verify(tmp_path)), found
        assert read(tmp_path, "experiment.json")["progress"]["completed"] == completed
        model.script = partial(script, stubborn=False)
        await experiments.resume_experiment(ctx, run.id)
        await until(ctx, show_experiment, run.id)
    calls = read(tmp_path, "calls.jsonl")
    assert first(calls, attempt=4) and first(calls, refused_parameters=["reasoning_effort", "system"])
    assert first(read(tmp_path, "rounds.csv"), p_cooperate_a="0.6")


@on_sqlite
async def test_cells_must_stop_where_their_precision_says(ctx, tmp_path, no_report):
    precision = {"half_width": 0.1, "max_replicates": 90}
    design = {"agents": ["tft"], "opponents": ["allc", "random-50"], "game": {"rounds": 5}, "seed": 1}
    run = await play_experiment(ctx, **design, precision=precision)
    await save_run(ctx, run.id, tmp_path)
    fixed, varying = (cell["replicates"] for cell in read(tmp_path, "manifest.json")["cells"])
    assert fixed == 10 < varying < 90
    assert (found := verify(tmp_path)) and len(found.unchecked) == 1, found
    there = (await import_run(ctx, tmp_path)).experiment
    assert without_ids((await results_of(ctx, there.id)).model_dump(mode="json")) == without_ids(
        read(tmp_path, "results.json")
    )

    with editing(tmp_path, "manifest.json") as manifest:
        manifest["design"]["precision"]["half_width"] = 0.01
    assert f"Cell 2 stopped at {varying} replicates, short of ±0.01" in str(verify(tmp_path))

    await experiments.extend_experiment(ctx, run.id, Extension(precision={"half_width": 0.4}))
    await until(ctx, show_experiment, run.id)
    await save_run(ctx, run.id, tmp_path)
    assert (found := verify(tmp_path)), found
    assert f"cell 2 at {varying} and not 10" in found.unchecked[0]


def test_the_routes_take_and_give_a_zip(api):
    run = api.experiment(agents=["tft"], opponents=["random-50"], replicates=2, game={"rounds": 3})
    zipped = api.get(f"/experiments/{run['id']}/saved-run").content
    assert "manifest.json" in zipfile.ZipFile(io.BytesIO(zipped)).namelist()
    assert api.ok("POST", "/saved-runs/verify", content=zipped)["ok"]
    answers = [api.post("/saved-runs/import", content=zipped, params={"name": "Theirs"}) for _ in range(2)]
    assert [(each.status_code, each.json()["experiment"]["name"]) for each in answers] == [
        (201, "Theirs"),
        (200, "Theirs"),
    ]
    assert api.post("/saved-runs/verify", content=zipped[:-100]).status_code == 422


def test_the_command_imports_a_folder_whole_unless_it_maps_columns(processes, saved):
    whole, again, mapped = (
        processes.run("import", saved, *more) for more in ((), (), ("--move-a", "move_a"))
    )
    assert "Verified: 20 matches" in whole.errors()
    assert "already here, as experiment 1" in again.errors()
    assert "Verified" not in mapped.errors() and "already" not in mapped.errors()
    assert [each.returncode for each in (whole, again, mapped)] == [0, 0, 0]
