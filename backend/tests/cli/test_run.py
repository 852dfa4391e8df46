import csv
import json
import signal
import sys
from pathlib import Path

import pytest

from tests.support.arena import eventually
from tests.support.steady_model import steady

CURVE = Path(__file__).parents[3] / "examples" / "cooperation-curve.yaml"
FILES = {"results.json", "design.yaml", "rounds.csv", "matches.csv", "calls.jsonl", "report.html"}
FILES |= {"experiment.json", "summary.csv", "standings.csv", "manifest.json"}
STUDY = "agents: [selfish]\nopponents: [random-50]\nseed: 1\nreplicates: 2\ngame: {rounds: 15}\n"

signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


def rounds_in(folder):
    with (folder / "rounds.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_with_no_key_an_example_runs_on_simulated_personas_and_says_so(processes, tmp_path):
    done = processes.run("run", CURVE, "--out", "deep/out")
    assert done.returncode == 0, done.errors()
    for words in ("OPENAI_API_KEY", "SIMULATED", "'strategy-free' has no rule", "250 of 250 matches"):
        assert words in done.output()
    out = tmp_path / "deep" / "out"
    assert {path.name for path in out.iterdir()} == FILES
    curves = json.loads((out / "results.json").read_text("utf-8"))["curves"]
    mirror = next(curve for curve in curves if curve["agent"] == "tit-for-tat")
    assert [point["mean"] for point in mirror["points"]] == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.05)

    same = processes.run("run", out / "design.yaml", "--extend", 1, "--out", out)
    assert same.returncode == 0 and "nothing to add" in same.output()
    assert "design.yaml" not in same.output().partition("Wrote")[2]
    assert len(rounds_in(out)) == 25_000


def test_a_terminal_gets_a_table_that_fits_with_its_levels_in_order(processes, study):
    study.write_text(f"{STUDY}simulate: true\nfactors: {{noise: [0.05, 0]}}")
    done = processes.run("run", study, TTY_COMPATIBLE="1", TERM="xterm", COLUMNS="80")
    lines = done.output().partition("Opponent")[2].splitlines()
    assert lines[1:4:2] == ["selfish (simulated), noise 0", "selfish (simulated), noise 0.05"]
    assert max(map(len, lines)) <= 80
    assert "Over all opponents" not in done.output()  # there is only one
    assert "Started a new database" in done.errors()


def test_with_no_key_ones_own_file_is_estimated_and_refused(processes, study):
    estimated = processes.run("run", study, "--estimate")
    assert estimated.returncode == 0 and "2 matches, 30 rounds, 30 calls, about $" in estimated.output()
    refused = processes.run("run", study)
    assert refused.returncode == 2
    assert "OPENAI_API_KEY" in refused.errors() and "--simulate" in refused.errors()


def test_a_folder_that_cannot_be_written_is_found_before_any_call(processes, model, study):
    refused = processes.run("run", study, "--out", study, **model.env)
    assert (refused.returncode, model.requests) == (2, [])
    assert "it is a file" in refused.errors()


def test_a_budget_pauses_and_the_larger_file_finishes_beside_a_server(processes, model, tmp_path):
    model.script = steady
    server = processes.serve()  # it has no key, so it must not take the command's matches
    (folder := tmp_path / "study").mkdir()
    (folder / "mine.yaml").write_text("name: Selfish\nrole: R\ngoal: G\nbackstory: Quite my own.")
    text = "Agents: [mine.yaml, Selfish]\nopponents: Random(0.5)\ngame: {rounds: 3}\n"
    (folder / "s.yaml").write_text(f"{text}replicates: 2\nbudget_calls: 7")
    paused = processes.run("run", "study/s.yaml", "--out", "out", **model.env)
    assert (paused.returncode, len(model.requests)) == (1, 7), paused.errors()
    assert "pd-arena run study/s.yaml --extend 1 --out out" in paused.errors()
    assert len((tmp_path / "out" / "calls.jsonl").read_text("utf-8").splitlines()) == 7

    (folder / "s.yaml").write_text(f"{text}replicates: 3\nbudget_calls: 18")
    done = processes.run("run", "study/s.yaml", "--extend", 1, **model.env)
    assert (done.returncode, len(model.requests)) == (0, 18), done.errors()
    assert sum("Quite my own." in request.system for request in model.requests) == 9
    assert {key[0] for key in server.games(1)} == {"selfish", "selfish-2"}
    assert server.read("/agents")["total"] == 16

    presets = server.read("/presets")["items"]
    assert {(each["runnable"], "_API_KEY" in each["problem"]) for each in presets} == {
        ("simulated_design", True)
    }


@signals
def test_after_ctrl_c_and_after_a_crash_it_goes_on(processes, model, study, tmp_path):
    model.script, model.latency = steady, 0.3
    first = processes.start("run", study, "--out", "out", **model.env)
    eventually(lambda: len(model.requests) > 2)
    first.send_signal(signal.SIGINT)
    assert first.wait(60) == 130
    assert "is paused.\nTo go on: " in first.errors() and "--extend 1" in first.errors()
    asked = len(model.requests)
    assert len((tmp_path / "out" / "calls.jsonl").read_text("utf-8").splitlines()) == asked

    second = processes.start("run", study, "--extend", 1, **model.env)
    eventually(lambda: len(model.requests) > asked + 2)
    second.kill()
    second.wait()
    model.latency = 0
    third = processes.run("run", study, "--extend", 1, "--out", "out", **model.env)
    assert third.returncode == 0, third.errors()
    assert len(rounds_in(tmp_path / "out")) == 30 <= len(model.requests) <= 32


def test_on_postgres_the_workers_play_it(processes, postgres, model, study):
    processes.env["PD_ARENA_DATABASE_URL"] = postgres.new_database()
    processes.worker(**model.env)
    done = processes.run("run", study, OPENAI_BASE_URL=f"{model.url}/never-called")
    assert (done.returncode, len(model.requests)) == (0, 30), done.errors()
    assert "The workers on this database" in done.output()


def test_logs_follow_the_settings(processes, model, study):
    done = processes.run("run", study, **model.env, PD_ARENA_LOG_LEVEL="info", PD_ARENA_LOG_FORMAT="json")
    logged = [json.loads(line) for line in done.errors().splitlines() if line.startswith("{")]
    assert [each["message"] for each in logged].count("Play is complete") == 2
