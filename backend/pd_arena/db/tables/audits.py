"""An experiment's audit of the reader: the strata that it was drawn from, and the sampled calls with their labels."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from pd_arena.db.tables.columns import Id, big_integer, document
from pd_arena.experiments.auditing import AuditLabel, AuditStratum


def _owner(target: str, **options: Any) -> Any:
    return Field(sa_column=sa.Column(Id, sa.ForeignKey(target, ondelete="CASCADE"), **options))


class AuditRow(SQLModel, table=True):
    __tablename__ = "audit"

    experiment_id: int = _owner("experiment.id", primary_key=True)
    seed: int = big_integer()
    strata: list[AuditStratum] = document(list[AuditStratum])
    scored: bool = False  # its figures have been given, so a label that now changes may not be blind
    changed_at: float = 0  # of the sample or any label


class AuditItemRow(SQLModel, table=True):
    """A sampled reply. Its text and its reading stay in the call's own row, which an audit never writes."""

    __tablename__ = "audit_item"

    call_id: int = _owner("call.id", primary_key=True)
    experiment_id: int = _owner("audit.experiment_id", nullable=False, index=True)
    number: int  # its place in the shuffled sample, from 1
    code: str
    stratum: int
    label: AuditLabel | None = Field(default=None, sa_column=sa.Column(sa.String))
    revised: bool = False
