"""Playing to a precision"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("cell", sa.Column("sums", sa.Text(), nullable=True))
    op.add_column("cell", sa.Column("judged", sa.Integer(), nullable=True))
