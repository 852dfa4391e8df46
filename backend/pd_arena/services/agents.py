"""The roster: adding, editing, deleting and restoring agents."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlmodel import Session

from pd_arena.agents import axelrod
from pd_arena.agents.definition import CUSTOM_FORMS, RULE_FIELDS, Definition, LlmAgent, OwnAgent, PolicyAgent
from pd_arena.agents.entrant import HUMAN, needs_no_model
from pd_arena.agents.files import AgentFile, write_agent, write_agents
from pd_arena.agents.library import library
from pd_arena.agents.own import Implementation
from pd_arena.agents.roster import bundled_agents, default_agents
from pd_arena.agents.slugs import free_slug, split_slug
from pd_arena.db.rows import add
from pd_arena.db.tables.agents import AgentRow
from pd_arena.errors import Conflict, Invalid, NotFound
from pd_arena.llm.endpoints import split_model
from pd_arena.schema import parse, storable, suggest
from pd_arena.services.context import Context, reader
from pd_arena.services.providers import file_warnings
from pd_arena.settings import Settings
from pd_arena.views.agents import (
    AgentPublic,
    AgentRecord,
    agent_record,
    all_agents,
    built_in_agents,
    definition_of,
    find_agent,
    find_agents,
    roster_slugs,
    show_agent,
    show_library,
    show_own_agent,
)

list_library = reader(show_library)


async def implementation_of(ctx: Context, slug: str) -> Implementation | None:
    """The own agent that this process knows by a slug, if any."""
    if slug in ctx.own_agents or not slug.startswith(axelrod.PREFIX):
        return ctx.own_agents.get(slug)
    return await asyncio.to_thread(axelrod.of_strategy, slug)


async def look_up_agents(
    ctx: Context, slugs: Sequence[str], given: Mapping[str, Definition]
) -> dict[str, Definition]:
    """The agents that a request names: from those `given` with it, this process's own, or the roster.

    `slug@model` finds the agent `slug`.
    """
    found = dict(given)
    agent_slugs = {slug: slug if slug in given else split_slug(slug)[0] for slug in slugs}
    if any(slug != agent == HUMAN.slug for slug, agent in agent_slugs.items()):
        raise needs_no_model(HUMAN.slug)
    for slug in agent_slugs.values():
        if slug not in found and (own := await implementation_of(ctx, slug)):
            found[slug] = own.definition
    if missing := [slug for slug in agent_slugs.values() if slug not in found]:
        found |= await ctx.db.read(find_agents, missing, list(ctx.own_agents))
    return {slug: found[agent] for slug, agent in agent_slugs.items()}


async def list_agents(ctx: Context) -> list[AgentPublic]:
    """The roster, and then the own agents that the operator has registered."""
    own = [show_own_agent(slug, each.definition) for slug, each in ctx.own_agents.items()]
    return [*(show_agent(row) for row in await ctx.db.read(all_agents)), *own]


async def get_agent(ctx: Context, slug: str) -> AgentPublic:
    own = await own_definition(ctx, slug)
    return show_own_agent(slug, own) if own else show_agent(await ctx.db.read(find_agent, slug))


async def get_definition(ctx: Context, slug: str) -> Definition:
    """An agent that can play, whether or not it is in the roster."""
    return await own_definition(ctx, slug) or await ctx.db.read(definition_of, slug)


async def get_record(ctx: Context, slug: str) -> AgentRecord:
    return await ctx.db.read(agent_record, slug, await own_definition(ctx, slug))


async def own_definition(ctx: Context, slug: str) -> OwnAgent | None:
    """The record of the own agent that a page's address names, if this process has one."""
    try:
        own = await implementation_of(ctx, slug)
    except Invalid as error:
        raise NotFound(str(error)) from None
    return own.definition if own else None


def _require_stored(ctx: Context, *slugs: str) -> None:
    for slug in ctx.own_agents.keys() & slugs:
        raise Conflict(f"'{slug}' comes from PD_ARENA_AGENTS, so it can be changed or copied only there.")


async def export_agent(ctx: Context, slug: str) -> str:
    """One agent of the roster, as a YAML file."""
    _require_stored(ctx, slug)
    return write_agent((await ctx.db.read(find_agent, slug)).definition)


async def export_agents(ctx: Context, slugs: Sequence[str]) -> str:
    """The named agents, or with none named the whole roster, as CrewAI's `agents.yaml`."""
    _require_stored(ctx, *slugs)
    if slugs:
        return write_agents(await ctx.db.read(find_agents, slugs))
    return write_agents({row.slug: row.definition for row in await ctx.db.read(all_agents)})


async def add_agents(ctx: Context, agents: Sequence[LlmAgent | PolicyAgent]) -> list[AgentPublic]:
    for agent in agents:
        _require_known_provider(ctx.settings, agent.own_model)
    return [show_agent(row) for row in await ctx.db.write(insert_agents, agents, ctx.settings.agents)]


async def import_agents(ctx: Context, file: AgentFile) -> tuple[list[AgentPublic], list[str]]:
    """Add a file's agents, and give them with its warnings. A model that cannot be reached is refused at play."""
    rows = await ctx.db.write(insert_agents, file.agents, ctx.settings.agents)
    return [show_agent(row) for row in rows], file_warnings(ctx.settings, file)


async def edit_agent(ctx: Context, slug: str, changes: Mapping[str, Any]) -> AgentPublic:
    """Change some fields of an agent. Its slug stays, and so do the matches that it has played."""

    def edit(session: Session) -> AgentPublic:
        before = find_agent(session, slug).definition.own_model
        row = update_agent(session, slug, changes)
        if row.definition.own_model != before:
            _require_known_provider(ctx.settings, row.definition.own_model)
        return show_agent(row)

    _require_stored(ctx, slug)
    return await ctx.db.write(edit)


async def delete_agent(ctx: Context, slug: str) -> None:
    _require_stored(ctx, slug)
    await ctx.db.write(remove_agent, slug)


async def restore_default_agents(ctx: Context) -> list[str]:
    """Add the default agents that are missing, and give their slugs."""
    return await ctx.db.write(insert_default_agents)


async def add_from_library(ctx: Context, slug: str) -> AgentPublic:
    return show_agent(await ctx.db.write(insert_from_library, slug))


def _require_known_provider(settings: Settings, model: str | None) -> None:
    """Known, not set up: an agent may be written before its key is at hand."""
    if model:
        split_model(settings, model)


def insert_agents(
    session: Session, agents: Iterable[LlmAgent | PolicyAgent], registered: Iterable[str] = ()
) -> list[AgentRow]:
    # The slugs of our own agents stay theirs even while deleted, so that presets mean what they say.
    taken = {*roster_slugs(session), *default_agents(), *bundled_agents(), *registered}
    rows = []
    for agent in agents:
        rows.append(AgentRow(slug=free_slug(agent.name, taken), definition=agent, created_at=time.time()))
        taken.add(rows[-1].slug)
    session.add_all(rows)
    return rows


def _restore(session: Session, agents: Mapping[str, LlmAgent | PolicyAgent]) -> list[str]:
    present = roster_slugs(session)
    missing = [slug for slug in agents if slug not in present]
    session.add_all([AgentRow(slug=slug, definition=agents[slug]) for slug in missing])
    return missing


def insert_default_agents(session: Session) -> list[str]:
    return _restore(session, default_agents())


def enrol_bundled(session: Session, used: Mapping[str, Definition]) -> None:
    """Add the bundled and library agents that are about to play to the roster."""
    ours = built_in_agents()
    played = {split_slug(slug)[0] for slug, agent in used.items() if ours.get(split_slug(slug)[0]) == agent}
    _restore(session, {slug: agent for slug, agent in ours.items() if slug in played})


def insert_from_library(session: Session, slug: str) -> AgentRow:
    if slug not in library():
        hint = suggest(slug, library()) or " Use a slug from the library's list."
        raise NotFound(f"The library has no strategy '{storable(slug[:100])}'.{hint}")
    agent = library()[slug]
    row = next((row for row in all_agents(session) if row.definition == agent), None)
    return row or add(session, AgentRow(slug=free_slug(slug, roster_slugs(session)), definition=agent))


def update_agent(session: Session, slug: str, changes: Mapping[str, Any]) -> AgentRow:
    row = find_agent(session, slug)
    if changes.get("kind", row.definition.kind) != row.definition.kind:
        raise Invalid("An agent's kind cannot change. Create a new agent instead.")
    if isinstance(row.definition, PolicyAgent):
        row.definition = _edited_policy(row.definition, changes)
    else:
        row.definition = parse(LlmAgent, {**dict(row.definition), **changes})
    return row


def _edited_policy(old: PolicyAgent, changes: Mapping[str, Any]) -> PolicyAgent:
    kept = dict(old)
    another_policy = str(changes.get("policy", old.policy)).upper() != old.policy
    if another_policy or any(changes.get(form) is not None for form in CUSTOM_FORMS):
        kept = {name: value for name, value in kept.items() if name not in RULE_FIELDS}
    new = parse(PolicyAgent, {**kept, **changes})
    if new.rule() == old.rule():
        return new
    # What was said of the old rule is not true of the new one.
    stale = {name: None for name in ("description", "source") if getattr(new, name) == getattr(old, name)}
    return new.model_copy(update={**stale, "origin": None})


def remove_agent(session: Session, slug: str) -> None:
    session.delete(find_agent(session, slug))
