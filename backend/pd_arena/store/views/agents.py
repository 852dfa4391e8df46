"""Agents, and their records."""

from collections import Counter
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.library import library
from pd_arena.agents.roster import analog_of, describe_rule
from pd_arena.game.machine import Machine
from pd_arena.game.moves import SEATS, other_seat
from pd_arena.schema import Public
from pd_arena.store.agents import all_agents, get_agent
from pd_arena.store.rows import by_id
from pd_arena.store.tables.agents import AgentRow
from pd_arena.store.tables.games import Cell, Match

RECORD_MATCHES = 1000


class _About(Public):
    slug: str
    analog: str | None = Field(description="The classic policy closest to a persona.")
    rule_text: str | None
    rule_machine: Machine | None = Field(serialization_alias="rule", description="Null for a custom persona.")


class LlmAgentPublic(_About, LlmAgent):
    pass


class PolicyAgentPublic(_About, PolicyAgent):
    pass


AgentPublic = Annotated[LlmAgentPublic | PolicyAgentPublic, Field(discriminator="kind")]


def show_agent(row: AgentRow) -> LlmAgentPublic | PolicyAgentPublic:
    agent = row.definition
    public = LlmAgentPublic if isinstance(agent, LlmAgent) else PolicyAgentPublic
    about = {"analog": analog_of(agent), "rule_text": describe_rule(agent), "rule_machine": agent.rule()}
    return public.model_validate({**dict(agent), **about, "slug": row.slug})


class LibraryEntry(PolicyAgentPublic):
    added: bool = Field(description="The roster has it, unchanged.")


def show_library(session: Session) -> list[LibraryEntry]:
    roster = [row.definition for row in all_agents(session)]
    return [
        LibraryEntry(**dict(show_agent(AgentRow(slug=slug, definition=agent))), added=agent in roster)
        for slug, agent in library().items()
    ]


class AgentRecord(Public):
    """Over the agent's latest completed matches. In self-play the two seats make one draw."""

    total_matches: int
    matches: int = Field(description=f"How many these figures cover: at most {RECORD_MATCHES:,}.")
    simulated_matches: int
    wins: int
    draws: int
    losses: int
    payoff: float | None = Field(description="Points per round, averaged over matches.")
    cooperation: float | None


def agent_record(session: Session, slug: str) -> AgentRecord:
    get_agent(session, slug)
    played = sa.and_(sa.or_(col(Cell.agent_a) == slug, col(Cell.agent_b) == slug), col(Cell.origin).is_(None))
    total = session.exec(select(sa.func.sum(Cell.completed)).where(played)).one()
    query = select(Match).where(
        col(Match.cell_id).in_(select(Cell.id).where(played)), Match.status == "completed"
    )
    matches = session.exec(query.order_by(col(Match.id).desc()).limit(RECORD_MATCHES)).all()
    cells = by_id(session, Cell, [match.cell_id for match in matches])
    results: Counter[int] = Counter()
    payoff = cooperation = 0.0
    simulated = 0
    for match in matches:
        cell, record = cells[match.cell_id], match.record
        seats = [seat for seat in SEATS if cell.entrant(seat).slug == slug]
        own = "".join(record.moves(seat) for seat in seats)
        other = "".join(record.moves(other_seat(seat)) for seat in seats)
        score, against = cell.game.payoffs.score(own, other), cell.game.payoffs.score(other, own)
        results[(score > against) - (score < against)] += 1
        payoff += score / len(own)
        cooperation += own.count("C") / len(own)
        simulated += cell.entrant(seats[0]).simulated
    return AgentRecord(
        total_matches=total or 0,
        matches=len(matches),
        simulated_matches=simulated,
        wins=results[1],
        draws=results[0],
        losses=results[-1],
        payoff=payoff / len(matches) if matches else None,
        cooperation=cooperation / len(matches) if matches else None,
    )
