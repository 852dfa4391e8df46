"""The same replies give the same stopping points, whatever happens to the run."""

from collections import Counter

import pytest

from tests.support.arena import eventually


@pytest.fixture
def design():
    return {
        "agents": ["selfish", "tft"],
        "opponents": ["random-50", "allc"],
        "replicates": 4,
        "precision": {"half_width": 0.12, "max_replicates": 34},
        "seed": 7,
        "game": {"rounds": 3},
    }


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_pause_a_kill_and_other_concurrency_stop_where_an_unbroken_run_does(
    cluster, model, design, unbroken, check_whole
):
    games, usage = unbroken
    sizes = Counter(key[:2] for key in games)
    assert len(set(sizes.values())) > 2 and max(sizes.values()) < 34

    def after(share):
        eventually(lambda: len(model.requests) >= share * usage["calls"])

    model.latency = 0.03
    api = cluster.serve(PD_ARENA_CONCURRENCY="1")
    number = api.start_experiment(**design)["id"]
    after(0.25)
    assert api.ok("POST", f"/experiments/{number}/pause")["status"] == "paused"
    eventually(lambda: not model.in_flight)
    api.ok("POST", f"/experiments/{number}/resume")
    after(0.5)
    api.process.kill()
    assert len(model.requests) < usage["calls"]
    model.latency = 0
    check_whole(cluster.serve(PD_ARENA_CONCURRENCY="16"), number, most_lost=1)
