"""The state of the server: whether a match that is started now would be played, and totals for monitoring."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.db.engine import parse_url
from pd_arena.db.migrate import revisions
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger
from pd_arena.db.tables.games import (
    HIDDEN_LEDGERS,
    SHOWN,
    UNFINISHED,
    CellRow,
    Experiment,
    MatchRow,
    not_hidden,
)
from pd_arena.db.tables.work import Job, WorkerRow
from pd_arena.errors import Unavailable
from pd_arena.jobs.heartbeat import Heartbeat
from pd_arena.jobs.queue import prepare_tables, why_unavailable
from pd_arena.schema import Status
from pd_arena.services.context import Context, reader
from pd_arena.settings import Settings

_LACKS_SCHEMA = sa.text(
    "SELECT current_user, current_database() WHERE to_regnamespace('dbos') IS NULL"
    " AND NOT has_database_privilege(current_database(), 'CREATE')"
)


async def require_healthy(ctx: Context) -> None:
    """Raise `Unavailable`, with the cause, while the database or the scheduler is out of order."""
    await ctx.db.read(ping if ctx.is_sqlite else _require_scheduler_schema)
    if fault := ctx.faults.get("scheduler"):
        raise Unavailable(fault)


def _require_scheduler_schema(session: Session) -> None:
    if found := session.connection().execute(_LACKS_SCHEMA).first():
        role, database = map(session.get_bind().dialect.identifier_preparer.quote, found)
        raise Unavailable(
            f"Matches stay queued, because the Postgres role {role} has no permission to create the scheduler's "
            f"schema, dbos. Have an administrator run: GRANT CREATE ON DATABASE {database} TO {role};"
        )


@dataclass(frozen=True, slots=True)
class Totals:
    """The counts and sums that /metrics gives."""

    matches: dict[str, float]  # by status
    experiments: dict[str, float]  # by status
    calls: dict[str, float]  # by outcome
    tokens: dict[str, float]  # by direction
    cost_usd: dict[str, float]  # by certainty
    in_flight: dict[str, float]  # by provider
    jobs: dict[str, float]  # by state


def totals(session: Session) -> Totals:
    def count_by(column: Any, *where: Any) -> dict[Any, float]:
        query = sa.select(column, sa.func.count()).where(*where).group_by(column)
        return {row[0]: row[1] for row in session.connection().execute(query)}

    def sums(where: Any, **columns: Any) -> dict[str, float]:
        row = session.connection().execute(sa.select(*map(sa.func.sum, columns.values())).where(where)).one()
        return {name: float(value or 0) for name, value in zip(columns, row, strict=True)}

    no_status = dict.fromkeys(get_args(Status), 0.0)
    waiting = count_by(col(Job.worker).is_(None))
    cells, ledgers = not_hidden(CellRow.experiment_id), col(Ledger.id).not_in(HIDDEN_LEDGERS)
    unfinished = count_by(MatchRow.status, UNFINISHED, MatchRow.cell_id == CellRow.id, cells)
    return Totals(
        matches=no_status | unfinished | sums(cells, completed=CellRow.completed),
        experiments=no_status | count_by(Experiment.status, SHOWN),
        calls=sums(
            ledgers, answered=Ledger.calls, failed=Ledger.failed_calls, unconfirmed=Ledger.unconfirmed_calls
        ),
        tokens=sums(ledgers, input=Ledger.input_tokens, output=Ledger.output_tokens),
        cost_usd=sums(ledgers, known=Ledger.cost_usd, unconfirmed=Ledger.unconfirmed_usd),
        in_flight=count_by(Call.provider, IN_FLIGHT),
        jobs={"waiting": waiting.get(True, 0), "playing": waiting.get(False, 0)},
    )


def ping(session: Session) -> None:
    session.connection().exec_driver_sql("SELECT version_num FROM alembic_version")


get_totals = reader(totals)


async def living_workers(ctx: Context) -> list[WorkerRow]:
    heartbeat = Heartbeat(ctx.db, shared=False, takeover_seconds=ctx.settings.takeover_seconds)
    return await asyncio.to_thread(heartbeat.living)


async def require_queue(ctx: Context) -> None:
    """Make the queue's tables as a worker would, or raise `Unavailable` with the reason why that fails."""
    await require_healthy(ctx)
    try:
        await asyncio.to_thread(prepare_tables, ctx.db)
    except Exception as error:
        raise Unavailable(why_unavailable(error)) from error


def describe_database(ctx: Context) -> str:
    place = "SQLite at" if ctx.is_sqlite else "Postgres database"
    return f"{place} {ctx.db.url.database}, in format {revisions()[-1]}."


def missing_database_file(settings: Settings) -> Path | None:
    """The SQLite file that opening a context would create."""
    url = parse_url(settings.database_url)
    path = Path(str(url.database))
    return path if url.drivername == "sqlite" and not path.exists() else None
