"""The opt-in suite that calls real models, with the keys of whoever runs it: `make integration MODELS=...`."""

import os

import pytest
from dotenv import dotenv_values

from pd_arena.settings import variables
from tests.support.arena import Processes


def pytest_addoption(parser):
    parser.addoption("--models", default="", help="The models to call, apart by spaces. Calls cost money.")


def pytest_configure(config):
    if not config.getoption("models").split():
        raise pytest.UsageError("Name the models to call, as in: make integration MODELS='gpt-6-luna'")


def pytest_generate_tests(metafunc):
    if "llm" in metafunc.fixturenames:
        metafunc.parametrize("llm", metafunc.config.getoption("models").split())


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """A server with the user's providers and a database of its own. It makes one call at a time."""
    given = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    settings = {name: given[name] for name in variables() if given.get(name)}
    own = {"PD_ARENA_DATABASE_URL": "", "PD_ARENA_TOKEN": "", "PD_ARENA_CONCURRENCY": "1"}
    with Processes(tmp_path_factory.mktemp("server")) as processes:
        processes.env = {}
        yield processes.serve(**settings | own)
