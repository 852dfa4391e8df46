"""A database made by any released version opens whole, and its unfinished work goes on."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command

from pd_arena.db.engine import parse_url
from pd_arena.db.migrate import alembic_config, revisions
from pd_arena.experiments.results.summary import SUMMARY_VERSION
from tests.support.format_fixture import FORMATS
from tests.support.intervals import beta_interval
from tests.support.steady_model import steady

CORRECTED = {"ci_low", "ci_high", "no_variation", "warnings"}  # results are worked out by today's methods


def as_much_as(now, then, corrected=()):
    """`now` without the fields that were added since `then`, and with those `corrected` as they were."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            name: then[name] if name in corrected else as_much_as(now[name], then[name], corrected)
            for name in then
            if name in now
        }
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_much_as(*pair, corrected) for pair in zip(now, then, strict=True)]
    return now


def copy_to_postgres(file, url, revision):
    """The same rows, in tables that the same migrations built."""
    source, target = (sa.create_engine(parse_url(each)) for each in (f"sqlite:///{file}", url))
    with source.connect() as old, target.begin() as new:
        command.upgrade(alembic_config(new), revision)
        tables = sa.MetaData()
        tables.reflect(new, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
            if table.autoincrement_column is not None:
                sequence = sa.func.pg_get_serial_sequence(f'"{table.name}"', "id")
                new.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
    source.dispose()
    target.dispose()


@pytest.mark.parametrize(
    ("revision", "database"),
    [*((each, "sqlite") for each in revisions()), *((each, "postgres") for each in revisions()[:2])],
)
def test_it_answers_as_it_did_and_plays_on(processes, model, request, revision, database):
    file, env = processes.folder / "pd-arena.db", dict(model.env)
    file.write_bytes(gzip.decompress((FORMATS / f"{revision}.db.gz").read_bytes()))
    if database == "postgres":
        env["PD_ARENA_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        copy_to_postgres(file, env["PD_ARENA_DATABASE_URL"], revision)
    api = processes.serve(**env)
    for path, then in json.loads(gzip.decompress((FORMATS / f"{revision}.json.gz").read_bytes())).items():
        corrected = CORRECTED if path.endswith("/results") else {"warnings"}  # there are more to give
        assert as_much_as(api.read(path), then, corrected) == then, path

    model.script = steady
    api.ok("PATCH", "/experiments/2", json={"budget_calls": None})
    for path in ("/matches/4", "/experiments/2"):
        api.ok("POST", f"{path}/resume")
        assert api.until(path)["status"] == "completed"
    assert len(model.requests) == 2 + (8 - 5)  # only the moves that had no reply


def test_summaries_stored_with_t_intervals_give_beta_intervals_without_their_matches(processes):
    path = processes.folder / "pd-arena.db"
    path.write_bytes(gzip.decompress((FORMATS / "0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM match")
        database.execute("UPDATE summary SET version = ?", [SUMMARY_VERSION])  # a new metric raises that
        database.execute("UPDATE cell SET replicates = 5")  # the summaries of smaller cells are not read
    then = json.loads(gzip.decompress((FORMATS / "0001.json.gz").read_bytes()))["/experiments/1/results"]
    groups = processes.serve().read("/experiments/1/results")["groups"]
    for old, new in zip(then["groups"], groups, strict=True):
        stat, values = new["metrics"]["cooperation"], [dot["cooperation"] for dot in old["dots"]]
        assert (stat["ci_low"], stat["ci_high"]) == pytest.approx(beta_interval(values), abs=1e-5)
