"""The roster of agents."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlmodel import Session, col, select

from pd_arena.agents.definition import CUSTOM_FORMS, RULE_FIELDS, LlmAgent, PolicyAgent
from pd_arena.agents.library import library
from pd_arena.agents.roster import bundled_agents, default_agents
from pd_arena.agents.slugs import free_slug
from pd_arena.errors import Invalid, NotFound
from pd_arena.schema import parse, storable, suggest
from pd_arena.store.rows import add
from pd_arena.store.tables.agents import AgentRow


def all_agents(session: Session) -> list[AgentRow]:
    return list(session.exec(select(AgentRow).order_by(col(AgentRow.id))))


def _slugs(session: Session) -> set[str]:
    return set(session.exec(select(AgentRow.slug)))


def get_agent(session: Session, slug: str) -> AgentRow:
    row = session.exec(select(AgentRow).where(AgentRow.slug == storable(slug))).first()
    if row is None:
        hint = suggest(slug, _slugs(session)) or " Use a slug from the list of agents."
        raise NotFound(f"There is no agent '{storable(slug[:100])}'.{hint}")
    return row


def _on_call() -> dict[str, LlmAgent | PolicyAgent]:
    """Agents that may play before they are in the roster."""
    return {**library(), **bundled_agents()}


def definition_of(session: Session, slug: str) -> LlmAgent | PolicyAgent:
    """An agent that can play, whether or not it has joined the roster yet."""
    waiting = _on_call()
    return (
        waiting[slug]
        if slug in waiting and slug not in _slugs(session)
        else get_agent(session, slug).definition
    )


def find_agents(session: Session, slugs: Iterable[str]) -> dict[str, LlmAgent | PolicyAgent]:
    """The agents that a request names. An unknown one is then a fault of the request, not a missing page."""
    known = {**_on_call(), **{row.slug: row.definition for row in all_agents(session)}}
    found = {}
    for slug in slugs:
        if slug not in known:
            hint = suggest(slug, known) or " Use a slug from the list of agents."
            raise Invalid(f"There is no agent '{slug}'.{hint}")
        found[slug] = known[slug]
    return found


def add_agents(session: Session, agents: Iterable[LlmAgent | PolicyAgent]) -> list[AgentRow]:
    # The slugs of our own agents stay theirs even while deleted, so that presets mean what they say.
    taken = {*_slugs(session), *default_agents(), *bundled_agents()}
    rows = []
    for agent in agents:
        rows.append(AgentRow(slug=free_slug(agent.name, taken), definition=agent))
        taken.add(rows[-1].slug)
    session.add_all(rows)
    return rows


def _restore(session: Session, agents: Mapping[str, LlmAgent | PolicyAgent]) -> list[str]:
    present = _slugs(session)
    missing = [slug for slug in agents if slug not in present]
    session.add_all([AgentRow(slug=slug, definition=agents[slug]) for slug in missing])
    return missing


def seed_agents(session: Session) -> list[str]:
    """Add the default agents that are missing, and leave edited ones as they are."""
    return _restore(session, default_agents())


def enrol_bundled(session: Session, used: Mapping[str, LlmAgent | PolicyAgent]) -> None:
    """A bundled or library agent joins the roster when it first plays."""
    _restore(session, {slug: agent for slug, agent in _on_call().items() if used.get(slug) == agent})


def add_from_library(session: Session, slug: str) -> AgentRow:
    if slug not in library():
        hint = suggest(slug, library()) or " Use a slug from the library's list."
        raise NotFound(f"The library has no strategy '{storable(slug[:100])}'.{hint}")
    agent = library()[slug]
    row = next((row for row in all_agents(session) if row.definition == agent), None)
    return row or add(session, AgentRow(slug=free_slug(slug, _slugs(session)), definition=agent))


def edit_agent(session: Session, slug: str, changes: Mapping[str, Any]) -> AgentRow:
    row = get_agent(session, slug)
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
    stale = {name: None for name in ("description", "source") if name not in changes}
    return new.model_copy(update={**stale, "origin": None})


def delete_agent(session: Session, slug: str) -> None:
    session.delete(get_agent(session, slug))
