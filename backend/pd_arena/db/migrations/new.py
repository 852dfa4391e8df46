"""Draft the next migration from the tables: `python -m pd_arena.db.migrations.new "What it adds"`."""

import sys

import sqlalchemy as sa
from alembic import command

from pd_arena.db.migrate import alembic_config, revisions

if __name__ == "__main__":
    with sa.create_engine("sqlite://").begin() as connection:
        config = alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{len(revisions()) + 1:04}")
