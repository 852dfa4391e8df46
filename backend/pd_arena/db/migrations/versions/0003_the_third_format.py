"""The third format"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("experiment", sa.Column("battery", sa.Integer(), nullable=True))
    op.add_column("experiment", sa.Column("elsewhere", sa.Text(), nullable=True))
    op.add_column("inquiry", sa.Column("experiment_id", sa.BigInteger(), nullable=True))
    op.create_index("ix_inquiry_experiment_id", "inquiry", ["experiment_id"])
