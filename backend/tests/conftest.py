import dataclasses
import os

import pytest
from hypothesis import settings

from pd_arena.runtime.lab import open_lab
from pd_arena.runtime.worker import working
from tests.support.arena import Processes, eventually
from tests.support.model_server import ModelServer
from tests.support.postgres import HOW_TO_GET, Postgres, find_programs

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def postgres_programs():
    programs = find_programs()
    if programs is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(HOW_TO_GET)
    return programs


@pytest.fixture(scope="session")
def postgres(postgres_programs):
    with Postgres(postgres_programs) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'arena.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def _model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(_model_server):
    """The scripted provider, as new."""
    script = _model_server.script
    yield _model_server
    _model_server.script, _model_server.latency = script, 0
    eventually(lambda: not _model_server.in_flight)
    _model_server.requests.clear()
    _model_server.peak_in_flight = 0


@pytest.fixture(scope="session")
def _shared_server(_model_server, tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("server")) as processes:
        yield processes.serve(**_model_server.env)


@pytest.fixture
def api(_shared_server, model):
    """One real server on SQLite for all tests, so leave its default agents alone and nothing playing."""
    return _shared_server


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as started:
        yield started


@pytest.fixture
def lab_settings():
    """Override or parametrise this to change the settings of `lab`."""
    return {}


@pytest.fixture
async def lab(database_url, model, lab_settings):
    """A lab in this process that plays what it is asked, as a command does."""
    chosen = model.settings(database_url=database_url, **{"retry_base_seconds": 0.01, **lab_settings})
    async with open_lab(chosen) as shared:
        own = dataclasses.replace(shared, home=shared.db.process_id)
        async with working(own):
            yield own
