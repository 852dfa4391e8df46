"""The library of well-known strategies."""

from typing import Annotated

from fastapi import APIRouter, Path

from pd_arena.api.dependencies import TheLab, WidePaging
from pd_arena.store.agents import add_from_library
from pd_arena.store.rows import Page
from pd_arena.store.views.agents import AgentPublic, LibraryEntry, show_agent, show_library

router = APIRouter(prefix="/library", tags=["agents"])


@router.get("")
async def list_library(lab: TheLab, page: WidePaging) -> Page[LibraryEntry]:
    """A match or an experiment may name any of these by slug, which also adds it to the roster."""
    return page.of(await lab.db.read(show_library))


@router.post("/{slug}", status_code=201)
async def add_library_agent(lab: TheLab, slug: Annotated[str, Path(examples=["extort-2"])]) -> AgentPublic:
    """Add a strategy to the roster. Safe to repeat. If another agent has its slug, it gets a new one."""
    return show_agent(await lab.db.write(add_from_library, slug))
