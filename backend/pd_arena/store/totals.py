"""Figures for the whole database. No query here reads a completed match or a settled call."""

from dataclasses import dataclass
from typing import Any, get_args

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.store.status import Status
from pd_arena.store.tables.calls import IN_FLIGHT, Call, Ledger
from pd_arena.store.tables.games import UNFINISHED, Cell, Experiment, Match
from pd_arena.store.tables.work import Job


@dataclass(frozen=True, slots=True)
class Totals:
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

    def sums(**columns: Any) -> dict[str, float]:
        row = session.connection().execute(sa.select(*map(sa.func.sum, columns.values()))).one()
        return {name: float(value or 0) for name, value in zip(columns, row, strict=True)}

    no_status = dict.fromkeys(get_args(Status), 0.0)
    waiting = count_by(col(Job.worker).is_(None))
    return Totals(
        matches=no_status | count_by(Match.status, UNFINISHED) | sums(completed=Cell.completed),
        experiments=no_status | count_by(Experiment.status),
        calls=sums(answered=Ledger.calls, failed=Ledger.failed_calls, unconfirmed=Ledger.unconfirmed_calls),
        tokens=sums(input=Ledger.input_tokens, output=Ledger.output_tokens),
        cost_usd=sums(known=Ledger.cost_usd, unconfirmed=Ledger.unconfirmed_usd),
        in_flight=count_by(Call.provider, IN_FLIGHT),
        jobs={"waiting": waiting.get(True, 0), "playing": waiting.get(False, 0)},
    )
