"""The third format"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _add_publishing()
    _add_audits()
    _add_rooms()


def _add_publishing() -> None:
    op.add_column("experiment", sa.Column("battery", sa.Integer(), nullable=True))
    op.add_column("experiment", sa.Column("elsewhere", sa.Text(), nullable=True))
    op.add_column("inquiry", sa.Column("experiment_id", sa.BigInteger(), nullable=True))
    op.create_index("ix_inquiry_experiment_id", "inquiry", ["experiment_id"])
    op.add_column("cell", sa.Column("sums", sa.Text(), nullable=True))
    op.add_column("cell", sa.Column("judged", sa.Integer(), nullable=True))


def _add_audits() -> None:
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


def _add_rooms() -> None:
    for name in ("room", "secret"):
        op.add_column("experiment", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "room",
        sa.Column("id", Id, sa.ForeignKey("experiment.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("code", sa.String(), nullable=False, unique=True),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("revealed", sa.Integer(), nullable=False),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "student",
        sa.Column("id", Id, primary_key=True),
        sa.Column("room_id", Id, sa.ForeignKey("room.id", ondelete="CASCADE"), nullable=False),
        sa.Column("nickname", sa.String(), nullable=False),
        sa.Column("folded", sa.String(), nullable=False),
        sa.Column("key_hash", sa.String(), nullable=True, unique=True),
        sa.Column("match_id", sa.BigInteger(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("guesses", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_student_name", "student", ["room_id", "folded"], unique=True)
    op.create_table(
        "room_match",
        sa.Column("id", Id, sa.ForeignKey("match.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("room_id", Id, sa.ForeignKey("room.id", ondelete="CASCADE"), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("student_a", sa.BigInteger(), nullable=True),
        sa.Column("student_b", sa.BigInteger(), nullable=True),
        sa.Column("past", sa.LargeBinary(), nullable=False),
        sa.Column("past_rounds", sa.Integer(), nullable=False),
        sa.Column("replaces", sa.BigInteger(), nullable=True),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("opened_at", sa.Float(), nullable=False),
        sa.Column("move_a", sa.String(), nullable=True),
        sa.Column("move_b", sa.String(), nullable=True),
        sa.Column("turn", sa.Text(), nullable=True),
        sa.Column("due_at", sa.Float(), nullable=True),
        sa.Column("agent_due_at", sa.Float(), nullable=True),
    )
    op.create_index("ix_room_match_room_id", "room_match", ["room_id"])
    op.create_index("ix_room_match_open", "room_match", ["open", "room_id"])
