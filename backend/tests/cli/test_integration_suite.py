"""The opt-in suite itself, run against the scripted provider."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.model_server import in_turn

SUITE = Path(__file__).parents[2] / "integration"


def run_suite(folder, *options, **env):
    command = [sys.executable, "-m", "pytest", "-s", "-p", "no:cacheprovider", SUITE, *options]
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
    return subprocess.run(command, cwd=folder, env=inherited | env, capture_output=True, text=True)


def test_it_prints_the_cost_first_and_makes_only_the_calls_it_needs(model, tmp_path):
    model.script = in_turn("C", "I choose to Defect.", "Let me think.", "D", "Answer: 0")
    prices = '{"test-model": {"input": 10, "output": 10}}'
    done = run_suite(tmp_path, "--models", "test-model", **model.env, PD_ARENA_PRICES=prices)
    assert done.returncode == 0 and "3 passed" in done.stdout, done.stdout
    assert done.stdout.index("test-model: 4 calls, about $0.0") < done.stdout.index("'I choose to Defect.'")
    assert len(model.requests) == 5


def test_it_calls_nothing_unless_models_are_named(model, tmp_path):
    done = run_suite(tmp_path, **model.env)
    assert "Name the models" in done.stderr and done.returncode and not model.requests
