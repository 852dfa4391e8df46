"""Statements that share a round trip must act as if each had had its own."""

import random

import psycopg
import pytest
import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from pd_arena.db.pipeline import Query, fetch, require
from pd_arena.db.rows import among, insert_later, stored, table, update_later
from pd_arena.db.tables.calls import ProviderRow
from pd_arena.errors import Unavailable
from pd_arena.schema import Reason

PROVIDERS = sa.select(table(ProviderRow)).where(among(ProviderRow.name))
AWKWARD = ["'", '"', "\\", "%s", "%(ids)s", "%", "?", "$1", ";", "--", "\n", "é", "\U0001f3c6", "COMMIT"]


def provider(name, **columns):
    return stored(ProviderRow, ProviderRow(name=name, **columns).model_dump() | columns)


def everything(session):
    return {row.name: (row.allowance, row.refusal) for row in session.exec(select(ProviderRow))}


async def test_any_text_and_number_comes_back_as_it_was_written(ctx):
    rng = random.Random(7)

    def text():
        return "".join(rng.choices(AWKWARD, k=8))

    def columns():
        allowance = rng.choice([None, 0.0, -1.5, rng.random() * 10.0 ** rng.randint(-20, 20)])
        return {"allowance": allowance, "refusal": rng.choice([None, Reason(code="x", message=text())])}

    first = {f"{number}{text()}": columns() for number in range(1100)}
    await ctx.db.write(insert_later, ProviderRow, [provider(name, **each) for name, each in first.items()])
    changed = {name: columns() for name in rng.sample(sorted(first), 600)}
    rows = [stored(ProviderRow, {"name": name, **each}) for name, each in changed.items()]
    await ctx.db.write(update_later, ProviderRow, rows)
    expected = {name: tuple(each.values()) for name, each in (first | changed).items()}
    assert await ctx.db.read(everything) == expected
    [fetched] = await ctx.db.write(fetch, [Query(PROVIDERS, tuple(changed))])
    assert {row[0]: (row[3], row[-1]) for row in fetched} == {name: expected[name] for name in changed}


@pytest.mark.parametrize("by_orm", [False, True])
async def test_what_was_fetched_ahead_never_hides_a_later_change(ctx, by_orm):
    query = Query(PROVIDERS, ("one",))

    def change(session, _):
        if by_orm:
            session.add(ProviderRow(name="one"))
        else:
            insert_later(session, ProviderRow, [provider("one")])
        [rows] = fetch(session, [query])
        update_later(session, ProviderRow, [{"name": "one", "allowance": 2.0}])
        return [([row[0] for row in rows], everything(session))]

    assert await ctx.db.write_together(change, None, reads=lambda _: [query]) == (
        ["one"],
        {"one": (2.0, None)},
    )


async def test_a_fault_in_the_last_round_trip_undoes_the_whole_write(ctx):
    def change(session):
        session.add(ProviderRow(name="one"))
        insert_later(session, ProviderRow, [provider("two"), provider("two", refused_home="a private text")])

    with pytest.raises(IntegrityError) as raised:
        await ctx.db.write(change)
    assert "a private text" not in str(raised.value)
    await ctx.db.write(insert_later, ProviderRow, [provider("three")])
    assert set(await ctx.db.read(everything)) == {"three"}


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_a_connection_lost_before_the_commit_is_an_outage(ctx, database_url):
    def change(session, name, *, cut):
        backend = session.connection().exec_driver_sql("SELECT pg_backend_pid()").scalar()
        insert_later(session, ProviderRow, [provider(name)])
        if cut:
            with psycopg.connect(database_url) as other:
                other.execute("SELECT pg_terminate_backend(%s, 5000)", [backend])

    with pytest.raises(Unavailable):
        await ctx.db.write(change, "lost", cut=True)
    await ctx.db.write(change, "kept", cut=False)
    assert set(await ctx.db.read(everything)) == {"kept"}


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
@pytest.mark.parametrize(
    ("meanwhile", "may_change", "runs", "allowance"),
    [
        ("allowance = 1", False, 1, 2),
        ("allowance = 5", False, 2, 6),
        ("allowance = 5", True, 1, 2),
        ("allowance = 5, eased_at = 1", True, 2, 6),
    ],
)
async def test_an_optimistic_write_counts_only_if_what_it_relies_on_still_stands(
    ctx, database_url, meanwhile, may_change, runs, allowance
):
    await ctx.db.write(insert_later, ProviderRow, [provider("one", allowance=1)])
    query, seen = Query(PROVIDERS, ("one",), may_change), []

    def change(session, _):
        [[row]] = fetch(session, [query])
        if not seen:
            with psycopg.connect(database_url) as other:
                other.execute(f"UPDATE provider SET {meanwhile}")
        seen.append(row[3])
        require(session, "SELECT eased_at = ? FROM provider WHERE name = 'one'", [0])
        update_later(session, ProviderRow, [{"name": "one", "allowance": row[3] + 1}])
        insert_later(session, ProviderRow, [provider(f"run {len(seen)}")])
        return [None]

    await ctx.db.write_together(change, None, reads=lambda _: [query])
    assert await ctx.db.read(everything) == {"one": (allowance, None), f"run {runs}": (None, None)}
