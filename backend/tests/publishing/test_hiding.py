"""No route tells anything of an experiment that is being imported or deleted."""

import asyncio
import re

import pytest
from websockets import ConnectionClosed

from pd_arena.services import removal
from pd_arena.services.context import open_context
from pd_arena.services.experiments import delete_experiment
from pd_arena.services.pieces import Hidden
from pd_arena.services.run_imports import import_run
from tests.support.classes import Class
from tests.support.in_process import soon
from tests.support.openapi import NO_PROVIDER, operations
from tests.support.pieces import stored

FILTERS = {"agent": "selfish", "experiment": 1, "cell": 1, "imported": True, "status": "failed"}


def walk(api, gets):
    """The answer of every GET route, for the first ids and with each filter."""
    answers = {}
    for operation in gets:
        asked, path = operation.example_parameters("query"), operation.example_parameters("path")
        names = {each["name"] for each in operation.spec.get("parameters", [])}
        filters = [{name: FILTERS[name]} for name in FILTERS if name in names and not path]
        for number in (1, 2, 3) if "id" in path else (1,):
            url = operation.path.format(**path | {"id": number, "slug": "selfish"})
            for more in ({}, *filters):
                response = api.get(url, params=asked | more)
                answers[url, *more] = response.status_code, response.content
    gauges = api.get(f"{api.url}/metrics").text
    return answers, re.findall(
        r"^pd_arena_(?:matches|experiments|.*calls|.*tokens|.*cost)\S*{.*", gauges, re.M
    )


async def test_every_route_answers_as_if_hidden_experiments_had_never_been(
    processes, model, database_url, saved, monkeypatch
):
    api = processes.serve(**model.env, **NO_PROVIDER, PD_ARENA_DATABASE_URL=database_url)
    gets = [each for each in operations(api) if each.method == "GET"]
    answers, gauges = walk(api, gets)
    api.experiment(agents=["selfish"], opponents=["random-0"], replicates=1, game={"rounds": 1})
    room = Class(api, "AB", rounds=2)
    room.act("next")
    assert all(api.get(path).is_success for path in ("/matches/1", "/matches/2", "/experiments/2", room.path))

    stalled, go_on, write = [], asyncio.Event(), Hidden.write

    async def stall(hidden, piece=None):
        """Before the first row of a deletion goes, and when an import has all of its rows."""
        if piece is None or getattr(piece, "__name__", "") == "show_unless_doubled":
            stalled.append(hidden)
            await go_on.wait()
        return piece and await write(hidden, piece)

    monkeypatch.setattr(removal, "_remove_hidden", stall)
    monkeypatch.setattr(Hidden, "write", stall)
    async with open_context(model.settings(database_url=database_url)) as ctx, asyncio.TaskGroup() as tasks:
        importing = [tasks.create_task(import_run(ctx, saved)) for _ in range(2)]
        for number in (1, 2):
            tasks.create_task(delete_experiment(ctx, number))
        await soon(lambda: len(stalled) == 4)
        rows = await ctx.db.read(stored)
        assert rows["experiment"] == rows["inquiry"] == 4
        now, gauges_now = walk(api, gets)
        assert [asked for asked in answers if now[asked] != answers[asked]] == []
        assert gauges_now == gauges != []
        assert (api.get(room.path).status_code, room.phones[0].send("GET", "seat").status_code) == (404, 401)
        for path in ("/experiments/1", "/experiments/3", "/matches/1", "/matches/3"):
            with api.socket(f"{path}/stream") as socket, pytest.raises(ConnectionClosed) as closed:
                socket.recv()
            assert closed.value.rcvd.code == 4404
        go_on.set()
    first, second = (each.result() for each in importing)
    assert first.new != second.new and first.experiment.id == second.experiment.id
    assert (api.read("/experiments")["total"], api.read("/probes")["total"]) == (1, 1)
