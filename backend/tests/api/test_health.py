import mimetypes

import httpx
import psycopg
import pytest
from fastapi import FastAPI

from pd_arena.api.web import serve_web
from pd_arena.cli.doctor import examine
from pd_arena.settings import Settings
from tests.support.arena import eventually


async def test_a_role_that_cannot_set_up_the_scheduler_is_named_until_it_can(postgres, processes, model):
    url = postgres.new_database()
    role = database = url.rpartition("/")[2]
    limited = url.replace("arena@", f"{role}@")

    def as_administrator(statements):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(statements)

    async def faults():
        return [
            each.text async for each in examine(model.settings(database_url=limited)) if each.level == "fault"
        ]

    as_administrator(f"CREATE ROLE {role} LOGIN; GRANT ALL ON SCHEMA public TO {role}")
    api = processes.serve(PD_ARENA_DATABASE_URL=limited)
    match = api.start_match("tft", "alld")
    health, grant = api.get("/health"), f"GRANT CREATE ON DATABASE {database} TO {role}"
    assert health.status_code == 503 and grant in health.json()["detail"]
    assert await faults() == [health.json()["detail"]]

    as_administrator("CREATE SCHEMA dbos")  # but the role may not use it
    eventually(lambda: "permission denied" in api.get("/health").text)
    [fault] = await faults()
    assert "permission denied" in fault

    as_administrator(f"GRANT ALL ON SCHEMA dbos TO {role}")
    assert api.until(f"/matches/{match['id']}")["status"] == "completed"
    assert (api.get("/health").status_code, await faults()) == (200, [])


@pytest.mark.parametrize(("name", "media_type"), [("app.js", "text/javascript"), ("app.css", "text/css")])
async def test_media_types_do_not_follow_the_systems_table(tmp_path, name, media_type):
    for each in ("index.html", name):
        (tmp_path / each).touch()
    mimetypes.add_type("text/plain", (tmp_path / name).suffix)
    serve_web(app := FastAPI(), Settings(_env_file=None, web_dir=tmp_path))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
        assert (await client.get(f"/{name}")).headers["content-type"].startswith(media_type)
