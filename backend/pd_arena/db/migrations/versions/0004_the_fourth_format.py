"""The fourth format"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("call", sa.Column("packed_request", sa.LargeBinary(), nullable=True))
    op.add_column("experiment", sa.Column("hidden_by", sa.String(), nullable=True))
    _index_some("ix_experiment_hidden", "experiment", ["id"], "hidden_by IS NOT NULL")
    _index_some("ix_cell_undealt", "cell", ["experiment_id", "live", "dealt", "id"], "dealt < replicates")


def _index_some(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
