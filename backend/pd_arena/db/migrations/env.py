"""Alembic's entry. `db/migrate.py` supplies the connection and its transaction."""

import importlib
import pkgutil
from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator
from sqlmodel import SQLModel

from pd_arena.db import tables

for module in pkgutil.iter_modules(tables.__path__):
    importlib.import_module(f"{tables.__name__}.{module.name}")


def render_item(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names plain SQL types, so that it never depends on today's models."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    render_item=render_item,
)
context.run_migrations()
