"""Every route in the live OpenAPI document: its examples work, and nothing generated from it is a 5xx."""

import shutil
from types import SimpleNamespace

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, reject, settings
from hypothesis import strategies as st
from schemathesis.core.errors import UnsupportedSchema

from tests.support.arena import Processes
from tests.support.classes import Class
from tests.support.model_server import ModelServer
from tests.support.openapi import NO_PROVIDER, operations

CASES = 10  # for each route, both within its schema and against it
NEED_A_MODEL = {"POST /agents/{slug}/chat", "POST /chats", "POST /checks", "POST /probes"}

schemathesis.serializer.alias("application/zip", "application/octet-stream")


@pytest.fixture(scope="module")
def played(tmp_path_factory, fork_server):
    """A database with a first of each thing, of which the examples speak."""
    with ModelServer() as model, Processes(tmp_path_factory.mktemp("played"), fork_server) as processes:
        api = processes.serve(**model.env, **NO_PROVIDER)
        api.match("tft", "alld", game={"rounds": 20})
        api.experiment(agents=["cooperative", "tit-for-tat", "random-0"], replicates=3, simulate=True)
        ids = {}
        for each in operations(api):
            if str(each) in NEED_A_MODEL and "{" not in each.path:
                ids[each.resource] = api.ok("POST", each.path, **each.example_bodies()[0])["id"]
                api.until(f"{each.path}/{ids[each.resource]}")
        code = Class(api, "AB").made["code"]
        api.process.terminate()
        api.process.wait(120)
    return SimpleNamespace(folder=processes.folder, ids=ids, code=code)


@pytest.fixture
def serve(played, processes):
    """Starts a server with no provider, on a copy of that database."""
    for file in played.folder.glob("pd-arena.db*"):
        if file.is_file():
            shutil.copy(file, processes.folder)
    return lambda *arguments: processes.serve(*arguments, **NO_PROVIDER)


def path_parameters(operation, played):
    """Checks and probes are numbered together, so only one of them can be 1."""
    known = operation.example_parameters("path")
    known |= {"code": played.code} if operation.path.startswith("/rooms/{code}") else {}
    return known | {"id": played.ids.get(operation.resource, 1)} if "id" in known else known


def destructive_last(operation):
    """Create, then read, then change, then delete."""
    creates = operation.method == "POST" and "{" not in operation.path
    return operation.method == "DELETE", not creates, operation.method != "GET"


def test_the_examples_work_with_no_key(serve, played):
    api, refused = serve(), []
    for operation in sorted(operations(api), key=destructive_last):
        if operation.resource == "saved-runs":  # these take a zip file, which no example can hold
            continue
        assert operation.example_bodies(), f"{operation} has no example"
        for body in operation.example_bodies():
            query = operation.example_parameters("query")
            url = operation.path.format(**path_parameters(operation, played))
            answer = api.request(operation.method, url, params=query, **body)
            # A 409 is about the state of match 1 or experiment 1, not about the example. Nor is a seat's key.
            if answer.is_success or answer.status_code == 409 or "wrong_key" in answer.text:
                continue
            asks_models = str(operation) in (*NEED_A_MODEL, "POST /batteries") or operation.path.startswith(
                ("/chats/", "/checks/", "/probes/")
            )
            if not (asks_models and "OPENAI_API_KEY" in answer.text):
                refused.append(f"{operation}: {answer.text}")
    assert not refused, "\n".join(refused)


def faults_of(operation, generated, played):
    faults, example = [], next(iter(operation.example_bodies()), {}).get("json")

    @settings(max_examples=CASES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def send(mode, data):
        try:
            case = data.draw(generated.as_strategy(generation_mode=mode))
        except UnsupportedSchema:
            if mode is schemathesis.GenerationMode.POSITIVE:
                raise
            reject()  # now and then it negates a schema in a way that it cannot draw from, so it tries another
        # A random id or slug is refused at the door. So most cases take those from the example.
        if data.draw(st.integers(0, 3)) < 3:
            case.path_parameters = path_parameters(operation, played)
            case.query = {**(case.query or {}), **operation.example_parameters("query")}
            if isinstance(example, dict) and isinstance(case.body, dict) and case.body:
                field = data.draw(st.sampled_from(sorted(case.body)))
                case.body = {**example, field: case.body[field]}
        if case.call(timeout=120).status_code >= 500:
            faults.append(case.as_curl_command())

    send(schemathesis.GenerationMode.POSITIVE)
    if generated.body or generated.query:
        send(schemathesis.GenerationMode.NEGATIVE)
    return faults


@pytest.mark.timeout(900)
def test_no_generated_request_is_a_server_error(serve, played):
    api = serve("--no-worker")  # so whatever it is asked, it plays nothing
    schema = schemathesis.openapi.from_url(f"{api.url}/openapi.json")
    faults = []
    for operation in sorted(operations(api), key=destructive_last):
        faults += faults_of(operation, schema[f"/api/v1{operation.path}"][operation.method], played)
    assert not faults, "\n".join([*faults, api.process.errors()[-5000:]])
