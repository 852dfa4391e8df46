import random
import resource
import signal
import threading
import time

import pytest

from tests.support.arena import eventually
from tests.support.in_process import soon
from tests.support.model_server import bad_key
from tests.support.secret_players import SECRETS


def after_more_calls(model, calls):
    target = len(model.requests) + calls
    eventually(lambda: len(model.requests) >= target)


def test_kill_9_at_random_moments(cluster, model, design, check_whole):
    chance, model.latency = random.Random(1), 0.08
    api = cluster.serve()
    experiment_id = api.start_experiment(**design)["id"]
    for _ in range(3):
        after_more_calls(model, chance.randint(1, 40))
        time.sleep(chance.uniform(0, 0.05))
        api.process.kill()
        api = cluster.serve()
    model.latency = 0
    check_whole(api, experiment_id, most_lost=3 * 6)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_kill_9_in_a_probe_repeats_only_the_calls_in_flight(cluster, model):
    killed = threading.Event()

    async def held_after_eight(request):
        if len(model.requests) > 8:
            await soon(killed.is_set)
        return SECRETS["WSLS"](request)

    model.script = held_after_eight
    doomed = cluster.start("probe", "selfish", "--depth", 2)
    eventually(lambda: len(model.requests) == 8 + 6)  # eight are recorded, and every place is taken
    doomed.kill()
    doomed.wait()
    killed.set()
    probe = cluster.serve().until("/probes/1")

    asked, table = [request.prompt for request in model.requests], probe["table"]
    assert (probe["status"], probe["nearest"][0]) == ("completed", {"name": "WSLS", "agreement": 1})
    assert {row["p_cooperate"] for row in table} == {0, 1}
    assert probe["progress"] == {"total": len(table), "completed": len(table)}
    assert (probe["usage"]["calls"], probe["usage"]["unconfirmed_calls"]) == (len(table), 6)
    assert [asked.count(prompt) for prompt in asked[:14]] == [1] * 8 + [2] * 6
    assert len(asked) == len(table) + 6


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_ctrl_c_loses_no_call_and_a_restart_goes_on(cluster, model, design, check_whole):
    model.latency = 0.2
    api = cluster.serve()
    experiment_id = api.start_experiment(**design)["id"]
    after_more_calls(model, 10)
    api.process.send_signal(signal.SIGINT)
    assert api.process.wait(60) == 0
    assert "Traceback" not in api.process.errors()
    model.latency = 0
    check_whole(cluster.serve(), experiment_id, most_lost=0)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_kill_9_in_a_batch_stores_every_match_once(cluster):
    design = {
        "agents": ["gtft", "wsls", "random-50"],
        "replicates": 20_000,
        "seed": 3,
        "game": {"noise": 0.1},
    }
    api = cluster.serve()
    path = f"/experiments/{api.start_experiment(**design)['id']}"
    api.until(path, lambda experiment: experiment["progress"]["completed"])
    api.process.kill()
    api = cluster.serve()
    assert api.until(path)["progress"]["completed"] == 120_000
    unbroken = api.experiment(**design)["id"]
    assert (
        api.read(f"{path}/results")["standings"] == api.read(f"/experiments/{unbroken}/results")["standings"]
    )


@pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="Only Linux can limit a running process's files."
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_full_disk_holds_play_and_loses_nothing(cluster, model, design, check_whole):
    model.latency = 0.05
    api = cluster.serve()
    experiment_id = api.start_experiment(**design)["id"]
    after_more_calls(model, 20)
    # No file may grow past what a log line needs, so every commit fails as it does on a full disk.
    limits = resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (20_000, limits[1]))
    refused = api.post("/matches", json={"agent_a": "tft", "agent_b": "tft"})
    assert (refused.status_code, "disk" in refused.json()["detail"]) == (503, True)
    sent = len(model.requests)
    time.sleep(1)
    assert len(model.requests) <= sent + 6
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, limits)
    check_whole(api, experiment_id, most_lost=0)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_command_beside_a_server_plays_its_match_once_and_with_its_own_key(cluster, model):
    model.latency = 0.05
    api = cluster.serve()
    api.match("tft", "tft")  # the server is now looking for work
    playing = cluster.start("play", "selfish", "tft", "--rounds", 20, OPENAI_API_KEY="sk-the-commands-own")
    eventually(lambda: model.requests)
    watched = [message["number"] for message in api.stream("/matches/2/stream") if message["type"] == "round"]
    assert playing.wait(60) == 0
    assert watched == [request.round for request in model.requests] == list(range(1, 21))
    assert {request.headers["authorization"] for request in model.requests} == {"Bearer sk-the-commands-own"}

    model.script = lambda request: bad_key() if request.headers["authorization"].endswith("mistyped") else "C"
    path = f"/matches/{api.start_match('human', 'selfish', game={'rounds': 1})['id']}"
    assert cluster.run("play", "selfish", "tft", OPENAI_API_KEY="sk-mistyped").returncode == 1
    api.ok("POST", f"{path}/moves", json={"round": 1, "move": "C"})
    assert api.until(path)["status"] == "completed"
