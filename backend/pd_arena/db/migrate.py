"""Making, migrating and seeding a database, once however many processes start together."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from filelock import FileLock

from pd_arena.agents.roster import default_agents
from pd_arena.db.engine import sibling, writing
from pd_arena.db.tables.agents import AgentRow
from pd_arena.errors import Unavailable

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """The migrations' revisions, from their files' names, because importing Alembic would slow every start."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def alembic_config(connection: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def prepare(engine: sa.Engine) -> None:
    """Bring a database to the latest format, and give a new one the default agents."""
    try:
        with _first_connection_lock(engine.url), writing(engine) as session:
            current = _revision(session.connection())
            if current != revisions()[-1]:
                _upgrade(session.connection(), current)
            if current is None:
                session.add_all(
                    AgentRow(slug=slug, definition=each) for slug, each in default_agents().items()
                )
    except OSError as error:
        raise Unavailable(
            f"The database's folder cannot be used ({error}). Check PD_ARENA_DATABASE_URL."
        ) from None
    except sa.exc.DatabaseError as error:
        if type(error) is not sa.exc.DatabaseError:
            raise
        raise Unavailable(
            f"The database cannot be read ({error.orig}). Check PD_ARENA_DATABASE_URL."
        ) from None


def _first_connection_lock(url: sa.URL) -> AbstractContextManager[object]:
    """SQLite fails, and does not wait, when two processes switch a new file to WAL at once."""
    if url.drivername != "sqlite":
        return nullcontext()
    folder = sibling(url, "run")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / "migrate.lock")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: sa.Connection, current: str | None) -> None:
    if current is not None and current not in revisions():
        raise Unavailable(
            f"This database has format {current}, from a newer PD Arena or another program. "
            "Upgrade PD Arena, or point PD_ARENA_DATABASE_URL elsewhere."
        )
    from alembic import command

    command.upgrade(alembic_config(connection), "head")
