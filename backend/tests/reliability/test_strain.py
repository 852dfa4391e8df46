import random
import socket
from pathlib import Path

import psycopg
import pytest

from tests.support.model_server import PASSING_FAILURES, Say, hang
from tests.support.steady_model import steady

on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@on_postgres
@pytest.mark.parametrize("llm", ["gpt-6-luna", "claude-haiku-5-5"])
def test_failing_calls_change_no_move(cluster, model, design, unbroken, llm):
    chance, kinds, met = random.Random(2), (*PASSING_FAILURES, hang()), []

    def flaky(request):
        if chance.random() >= 0.3:
            return steady(request)
        met.append(kinds[len(met) % len(kinds)])
        return met[-1]

    model.script = flaky
    api = cluster.serve(PD_ARENA_CALL_TIMEOUT_SECONDS="1.5")
    experiment = api.experiment(**design, llm=llm)
    games, usage = unbroken
    assert (api.games(experiment["id"]), experiment["usage"]["calls"]) == (games, usage["calls"])
    assert (
        experiment["usage"]["failed_calls"] + experiment["usage"]["unconfirmed_calls"]
        >= len(met)
        > 3 * len(kinds)
    )


@on_postgres
def test_the_budget_and_the_rate_hold_with_200_matches_on_two_workers(cluster, model, database_url):
    cluster.env |= {
        "PD_ARENA_CONCURRENCY": "200",
        "PD_ARENA_CALLS_PER_MINUTE": "3000",
        "PD_ARENA_TAKEOVER_SECONDS": "20",
        "PD_ARENA_PRICES": '{"gpt-6-luna": {"input": 0, "output": 100}}',
    }
    model.script, model.latency = lambda request: Say("C", usage=(200, 100)), 0.3  # a cent a call
    cluster.start("worker")
    api = cluster.serve()
    llm = {"model": "gpt-6-luna", "max_output_tokens": 200}
    design = {
        "agents": ["selfish"],
        "opponents": ["tft"],
        "replicates": 200,
        "game": {"rounds": 2},
        "llm": llm,
    }
    path = f"/experiments/{api.start_experiment(**design, budget_usd=2.505)['id']}"
    assert api.read("/matches")["total"] == 200
    paused = api.until(path)
    assert (paused["error"]["code"], len(model.requests)) == ("budget", 249)  # the next could cost two cents
    assert paused["usage"]["cost_usd"] == pytest.approx(2.49)
    api.ok("PATCH", path, json={"budget_usd": 5})
    api.ok("POST", f"{path}/resume")
    assert (api.until(path)["progress"]["completed"], len(model.requests)) == (200, 400)
    # By when each call was let through: the times of arrival also hold this machine's own hiccups.
    with psycopg.connect(database_url) as connection:
        times = [time for (time,) in connection.execute("SELECT sent_at FROM call ORDER BY sent_at")]
    assert min(later - earlier for earlier, later in zip(times, times[55:], strict=False)) >= 1
    assert model.requests[-1].time - model.requests[0].time >= 350 / 50


def resident_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="It reads a process's memory from /proc.")
def test_viewers_that_never_read_hold_back_nobody_and_little_memory(api, model):
    rounds, deaf_viewers = 400, 20
    thought = "So it goes on. " * 3000  # 18 MB a viewer, if it were all queued
    model.script = lambda request: Say("C", thinking=thought)
    api.match("selfish", "tft", game={"rounds": 20})
    before = resident_megabytes(api.process)
    path = f"/matches/{api.start_match('selfish', 'tft', game={'rounds': rounds})['id']}/stream"
    deaf = [_connect_and_never_read(api, path) for _ in range(deaf_viewers)]
    try:
        messages = api.stream(path)
        assert sum(message["type"] == "round" for message in messages) == rounds
        assert messages[-1]["status"] == "completed"
        assert resident_megabytes(api.process) - before < 150
    finally:
        for connection in deaf:
            connection.close()


def _connect_and_never_read(api, path):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect((api.base_url.host, api.base_url.port))
    connection.sendall(
        f"GET /api/v1{path} HTTP/1.1\r\nHost: {api.base_url.host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
    )
    assert connection.recv(12) == b"HTTP/1.1 101"
    return connection
