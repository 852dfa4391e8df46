import signal
import time

import psycopg
import pytest

from tests.support.arena import eventually
from tests.support.in_process import soon
from tests.support.postgres import Postgres
from tests.support.steady_model import steady

pytestmark = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


def keyed(cluster, name):
    """A worker whose calls can be told by their key."""
    return cluster.worker(OPENAI_API_KEY=f"sk-worker-{name}")


def calls_of(model, name):
    return sum(request.headers["authorization"].endswith(f"-{name}") for request in model.requests)


def test_processes_that_start_together_share_one_database_and_its_limits(cluster, model, design, check_whole):
    model.latency = 0.05
    # Four processes that start at once can each stall for seconds.
    del cluster.env["PD_ARENA_TAKEOVER_SECONDS"]
    servers = [cluster.start("serve", "--port", 0, "--no-worker") for _ in range(2)]
    workers = [cluster.start("worker") for _ in range(2)]
    first, second = (cluster.client(server) for server in servers)
    assert second.read("/agents")["total"] == 16
    experiment_id = first.start_experiment(**design)["id"]
    watched = second.stream(f"/matches/{eventually(lambda: first.read('/matches')['items'])[0]['id']}/stream")
    assert [message["number"] for message in watched if message["type"] == "round"] == list(range(1, 13))
    check_whole(second, experiment_id, most_lost=0)
    assert model.peak_in_flight <= 6
    assert not any("Traceback" in process.errors() for process in (*servers, *workers))


def test_a_killed_workers_matches_are_taken_over(cluster, model, design, check_whole):
    model.latency = 0.05
    doomed, api = keyed(cluster, "doomed"), cluster.serve("--no-worker")
    experiment_id = api.start_experiment(**design)["id"]
    eventually(lambda: len(model.requests) > 20)
    doomed.kill()
    keyed(cluster, "heir")
    check_whole(api, experiment_id, most_lost=6)


def test_a_frozen_worker_that_wakes_neither_writes_nor_spends(
    cluster, model, design, check_whole, database_url
):
    frozen = False

    async def script(request):
        if request.round == 3:
            await soon(lambda: frozen)
        return steady(request)

    model.script = script
    sleeper, api = keyed(cluster, "sleeper"), cluster.serve("--no-worker")
    path = f"/experiments/{api.start_experiment(**design | {'replicates': 1})['id']}"
    eventually(
        lambda: sum(request.round == 3 for request in model.requests) == 6
    )  # every seat has a call in flight
    sleeper.send_signal(signal.SIGSTOP)
    frozen, model.latency = True, 0.1
    keyed(cluster, "heir")
    eventually(lambda: calls_of(model, "heir"))
    spent = calls_of(model, "sleeper")
    sleeper.send_signal(signal.SIGCONT)
    assert api.until(path)["status"] == "completed"
    with psycopg.connect(database_url, autocommit=True) as connection:  # it is back among the living
        eventually(lambda: connection.execute("SELECT 1 FROM worker WHERE id = %s", [sleeper.id]).fetchone())
    assert calls_of(model, "sleeper") == spent
    experiment = api.ok("POST", f"{path}/extend", json={"replicates": 2})
    check_whole(api, experiment["id"], most_lost=6)


def test_postgres_restarts_in_mid_run(cluster, model, design, check_whole, postgres_programs):
    model.latency = 0.05
    with Postgres(postgres_programs) as postgres:
        cluster.env |= {"PD_ARENA_DATABASE_URL": postgres.new_database(), "PD_ARENA_TAKEOVER_SECONDS": "20"}
        worker = keyed(cluster, "patient")
        api = cluster.serve("--no-worker")
        experiment_id = api.start_experiment(**design)["id"]
        eventually(lambda: len(model.requests) > 20)
        postgres.stop()
        assert api.get("/health").status_code == 503
        sent = len(model.requests)
        time.sleep(1)
        assert len(model.requests) <= sent + 6
        postgres.start()
        check_whole(api, experiment_id, most_lost=0)
        logged = [line.split(" ", 1)[1] for line in worker.errors().splitlines() if line[:1].isdigit()]
        assert any("Waiting for the database" in line for line in logged)
        assert len(logged) == len(set(logged))
