import asyncio

import pytest
from alembic import command
from sqlalchemy.exc import DBAPIError
from sqlmodel import select

from pd_arena.db.database import Database, announce
from pd_arena.db.engine import parse_url
from pd_arena.db.migrate import alembic_config
from pd_arena.db.tables.agents import AgentRow
from pd_arena.errors import Invalid, NotFound, Unavailable
from pd_arena.services.agents import insert_default_agents, remove_agent, update_agent
from pd_arena.views.agents import all_agents, find_agent


@pytest.fixture
async def open_db(database_url):
    opened = []

    async def open_one():
        opened.append(db := Database(database_url))
        await db.open()
        return db

    yield open_one
    for db in opened:
        await db.close()


async def test_the_migrations_build_exactly_the_tables(open_db):
    db = await open_db()
    await db.write(
        lambda session: command.check(alembic_config(session.connection()))
    )  # raises on a difference
    assert len(await db.read(all_agents)) == 16


async def test_opening_at_once_migrates_and_seeds_once(open_db):
    first, *_ = await asyncio.gather(*(open_db() for _ in range(4)))
    assert [row.id for row in await first.read(all_agents)] == list(range(1, 17))


async def test_a_deleted_default_stays_deleted_until_seeded_and_edits_are_kept(open_db):
    db = await open_db()
    await db.write(remove_agent, "grim")
    await db.write(update_agent, "selfish", {"goal": "Win \U0001f3c6 '; DROP TABLE agent; --"})
    db = await open_db()
    assert len(await db.read(all_agents)) == 15
    assert [await db.write(insert_default_agents), await db.write(insert_default_agents)] == [["grim"], []]
    assert (await db.read(find_agent, "selfish")).definition.goal == "Win \U0001f3c6 '; DROP TABLE agent; --"


async def test_one_failing_write_does_not_undo_its_neighbours_nor_keep_half_of_itself(open_db):
    db = await open_db()

    def half_done(session):
        remove_agent(session, "allc")
        remove_agent(session, "nobody")

    writes = [db.write(remove_agent, "tft"), db.write(half_done), db.write(remove_agent, "wsls")]
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [type(None), NotFound, type(None)]
    slugs = await db.read(lambda session: set(session.exec(select(AgentRow.slug))))
    assert slugs & {"tft", "allc", "wsls"} == {"allc"}


async def test_writes_from_two_connections_never_overlap(open_db):
    def add_a_letter(session):
        update_agent(session, "selfish", {"name": find_agent(session, "selfish").definition.name + "!"})

    async def many(db):
        for _ in range(25):
            await db.write(add_a_letter)

    first, second = await open_db(), await open_db()
    await asyncio.gather(many(first), many(second))
    assert (await first.read(find_agent, "selfish")).definition.name == "Selfish" + "!" * 50


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_postgres_tells_other_processes_of_any_number_of_topics(open_db):
    writer, viewer = await open_db(), await open_db()
    with viewer.feed.subscribe("match:999") as news:
        async with asyncio.timeout(60):
            while not news.event.is_set():  # until the viewer has begun to listen
                await writer.write(lambda session: [announce(session, f"match:{n}") for n in range(2000)])
        assert news.event.is_set()


async def test_a_newer_format_is_refused(open_db):
    db = await open_db()
    bump = "UPDATE alembic_version SET version_num = '9999'"
    await db.write(lambda session: session.connection().exec_driver_sql(bump).close())
    with pytest.raises(Unavailable, match="newer PD Arena"):
        await open_db()


@pytest.mark.parametrize("url", ["", "mysql://host/db", "sqlite://", "sqlite:///:memory:", "arena.db"])
def test_a_useless_url_names_the_setting(url):
    with pytest.raises(Invalid, match="PD_ARENA_DATABASE_URL"):
        parse_url(url)


async def test_a_faulty_statement_is_no_outage_to_wait_out(open_db):
    db = await open_db()
    with pytest.raises(DBAPIError, match="nonsense"):
        await db.write(lambda session: session.connection().exec_driver_sql("SELECT nonsense FROM agent"))
