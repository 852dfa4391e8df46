"""These tests do their worst to real processes, and then compare the games with an unbroken run's."""

import pytest

from tests.support.steady_model import steady


@pytest.fixture
def design():
    return {
        "agents": ["selfish", "forgiving"],
        "opponents": ["random-50", "tit-for-tat"],
        "replicates": 3,
        "seed": 7,
        "game": {"rounds": 12, "noise": 0.1},
    }


@pytest.fixture
def unbroken(api, model, design):
    """The games of a run that nothing disturbs, and how many calls they take."""
    model.script = steady
    experiment = api.experiment(**design)
    assert experiment["progress"]["completed"] == experiment["progress"]["total"]
    model.requests.clear()
    model.peak_in_flight = 0
    return api.games(experiment["id"]), experiment["usage"]


@pytest.fixture
def cluster(processes, model, database_url):
    processes.env |= model.env | {
        "PD_ARENA_DATABASE_URL": database_url,
        "PD_ARENA_TAKEOVER_SECONDS": "4",
        "PD_ARENA_CONCURRENCY": "6",
    }
    return processes


@pytest.fixture
def check_whole(unbroken, model):
    """The run finished as the unbroken one did, and paid again only for calls that it says were lost."""

    def check(api, experiment_id, most_lost):
        games, usage = unbroken
        experiment = api.until(f"/experiments/{experiment_id}")
        assert (experiment["status"], api.games(experiment_id)) == ("completed", games)
        counted = ("calls", "input_tokens", "output_tokens")
        assert [experiment["usage"][name] for name in counted] == [usage[name] for name in counted]
        lost = experiment["usage"]["unconfirmed_calls"]
        assert len(model.requests) - usage["calls"] <= lost <= most_lost
        return lost

    return check
