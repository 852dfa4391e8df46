"""A database made by any released version opens whole, and its unfinished work goes on."""

import gzip
import json

import pytest

from pd_arena.store.migrate import revisions
from tests.support.format_fixture import FORMATS
from tests.support.steady_model import steady


def as_much_as(now, then):
    """`now` without the fields that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_much_as(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_much_as(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("revision", revisions())
def test_it_answers_as_it_did_and_plays_on(processes, model, revision):
    (processes.folder / "pd-arena.db").write_bytes(
        gzip.decompress((FORMATS / f"{revision}.db.gz").read_bytes())
    )
    api = processes.serve(**model.env)
    for path, then in json.loads(gzip.decompress((FORMATS / f"{revision}.json.gz").read_bytes())).items():
        assert as_much_as(api.read(path), then) == then, path

    model.script = steady
    api.ok("PATCH", "/experiments/2", json={"budget_calls": None})
    for path in ("/matches/4", "/experiments/2"):
        api.ok("POST", f"{path}/resume")
        assert api.until(path)["status"] == "completed"
    assert len(model.requests) == 2 + (8 - 5)  # only the moves that had no reply
