import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.arena import eventually
from tests.support.model_server import in_turn, tool_call

ROOT = Path(__file__).parents[3]


def test_play_shows_rounds_and_says_what_was_simulated(processes):
    done = processes.run("play", ROOT / "agents" / "forgiving.yaml", "alld", "--rounds", 3, "--simulate")
    assert done.returncode == 0, done.errors()
    rounds = [line.split()[2:4] for line in done.output().splitlines() if line.startswith("Round")]
    assert rounds == [["C", "D"], ["C", "D"], ["D", "D"]]
    assert "Forgiving (simulated by its rule): 1 point," in done.output()


def test_messages_and_tool_attempts_are_shown(processes, model):
    model.script = in_turn("Trust me.", tool_call("read_opponent_strategy"), "D\nThey fell for it.")
    game = "{chat: true, tools: true, rounds: 1}"
    done = processes.run("play", "selfish", "tft", "--game", game, **model.env)
    assert done.output().splitlines()[2:5] == [
        "    A wrote: Trust me.",
        "    A tried: read_opponent_strategy",
        "    A: They fell for it.",
    ]


def test_a_files_unknown_provider_is_a_warning_until_its_model_is_needed(processes):
    (processes.folder / "scout.yaml").write_text(
        "role: r\ngoal: g\nbackstory: b\npersona_type: selfish\nllm: groq/m"
    )
    simulated, played = (
        processes.start("play", "scout.yaml", "tft", *flags) for flags in (["--simulate"], [])
    )
    assert (simulated.wait(), played.wait() != 0) == (0, True)
    assert "Agent 'scout': the model 'groq/m' on line 5" in simulated.errors()
    assert "'scout' cannot play" in played.errors()


def test_json_is_the_match_alone(processes):
    done = processes.run(
        "play", "TFT", "Random(0.0)", "--rounds", 2, "--seed", 4, "--game", "{window: 3}", "--json"
    )
    match = json.loads(done.output())
    assert (match["moves_a"], match["seed"], match["game"]["window"]) == ("CD", 4, 3)


def test_a_mistake_is_a_sentence_and_no_traceback(processes):
    (processes.folder / "junk.db").write_text("This is no database. " * 100)
    taken = socket.create_server(("127.0.0.1", 0))
    mistakes = [
        (processes.start("play", "selfish", "tft"), "which are read at start-up. Or add --simulate"),
        (processes.start("serve", "--port", taken.getsockname()[1]), "is in use"),
        (processes.start("play", "absent.yaml", "tft"), "absent.yaml"),
        (processes.start("play", "tft", "tft", PD_ARENA_CONCURRENCY="0"), "PD_ARENA_CONCURRENCY"),
        (
            processes.start("serve", "--port", 0, PD_ARENA_DATABASE_URL="sqlite:///junk.db"),
            "PD_ARENA_DATABASE_URL",
        ),
        (processes.start("worker"), "Postgres"),
    ]
    with taken:
        for process, named in mistakes:
            assert process.wait(120) == 2
            assert named in process.errors()
            assert "Traceback" not in process.errors()


def test_ctrl_c_keeps_the_reply_in_flight_and_the_match_resumes(processes, model):
    processes.env |= model.env
    model.script, model.latency = lambda request: "D\n\x1b[31m[bold]Mine.", 1
    playing = processes.start("play", "selfish", "tft", "--rounds", 8)
    eventually(lambda: "Round 1" in playing.output())
    playing.send_signal(signal.SIGINT)
    assert playing.wait(60) == 130
    assert "pd-arena resume-match 1" in playing.errors()
    assert "A: [31m[bold]Mine." in playing.output()
    model.latency = 0
    match = json.loads(processes.run("resume-match", 1, "--json").output())
    assert (match["moves_a"], match["usage"]["unconfirmed_calls"]) == ("D" * 8, 0)
    assert [request.round for request in model.requests] == list(range(1, 9))


def test_manage_py_seeds_agents(tmp_path):
    command = [sys.executable, ROOT / "backend" / "manage.py", "seed_agents"]
    env = {"PD_ARENA_DATABASE_URL": f"sqlite:///{tmp_path / 'new' / 'arena.db'}"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True)
    assert done.stdout == "All 16 default agents are in place.\n"
