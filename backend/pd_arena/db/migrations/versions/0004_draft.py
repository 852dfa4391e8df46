"""Audits of the reader"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("experiment_id", Id, sa.ForeignKey("experiment.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("strata", sa.Text(), nullable=False),
        sa.Column("scored", sa.Boolean(), nullable=False),
        sa.Column("changed_at", sa.Float(), nullable=False),
    )
    op.create_table(
        "audit_item",
        sa.Column("call_id", Id, sa.ForeignKey("call.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "experiment_id", Id, sa.ForeignKey("audit.experiment_id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("stratum", sa.Integer(), nullable=False),
        sa.Column("label", sa.String(), nullable=True),
        sa.Column("revised", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_audit_item_experiment_id", "audit_item", ["experiment_id"])
