import gc
import os
import shutil
import signal
import sys
from contextlib import nullcontext

import pytest
from hypothesis import settings

from pd_arena.db.engine import connect, parse_url
from pd_arena.db.migrate import prepare
from pd_arena.services.context import open_context
from pd_arena.worker.worker import working
from tests.support.arena import Processes, clean_env, eventually
from tests.support.fork_server import ForkServer
from tests.support.model_server import ModelServer
from tests.support.postgres import HOW_TO_GET, Postgres, find_programs

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("repeatable")
# By default Python walks all the objects of the imported libraries again and again.
gc.set_threshold(50_000, 5, 100)
# A shell starts background jobs with Ctrl-C ignored, and the tests and their processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()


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


def _prepare(url):
    engine = connect(parse_url(url), "template")
    prepare(engine)
    engine.dispose()
    return engine.url.database


@pytest.fixture(scope="session")
def _sqlite_template(tmp_path_factory):
    return _prepare(f"sqlite:///{tmp_path_factory.mktemp('template') / 'arena.db'}")


@pytest.fixture(scope="session")
def _postgres_template(postgres):
    return _prepare(postgres.new_database())


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database. For `ctx`, which would migrate and seed it first, a copy of one where that is done."""
    template = "ctx" in request.fixturenames and request.getfixturevalue(f"_{request.param}_template")
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database(template or "template1")
    if template:
        shutil.copy(template, tmp_path / "arena.db")
    return f"sqlite:///{tmp_path / 'arena.db'}"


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
def _shared_server(_model_server, tmp_path_factory, fork_server):
    with Processes(tmp_path_factory.mktemp("server"), fork_server) as processes:
        yield processes.serve(**_model_server.env)


@pytest.fixture
def api(_shared_server, model):
    """One real server on SQLite for all tests, so leave its default agents alone and nothing playing."""
    return _shared_server


@pytest.fixture(scope="session")
def fork_server():
    """None where forking is missing (Windows) or unsafe (macOS)."""
    with ForkServer(clean_env()) if sys.platform == "linux" else nullcontext() as server:
        yield server


@pytest.fixture
def processes(tmp_path, fork_server, model):
    """They end before `model` is cleared, so that no call of theirs reaches the next test."""
    with Processes(tmp_path, fork_server) as started:
        yield started


@pytest.fixture
def ctx_settings():
    """Override or parametrise this to change the settings of `ctx`."""
    return {}


@pytest.fixture
async def ctx(database_url, model, ctx_settings):
    """A context in this process that plays what it is asked, as a command does."""
    chosen = model.settings(database_url=database_url, **{"retry_base_seconds": 0.01, **ctx_settings})
    async with open_context(chosen) as shared:
        own = shared.pinned()
        async with working(own):
            yield own
