"""Finding agents, and showing them with their records."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import AnyAgent, Definition, LlmAgent, OwnAgent, PolicyAgent, plays_alike
from pd_arena.agents.entrant import Entrant
from pd_arena.agents.library import library
from pd_arena.agents.roster import analog_of, bundled_agents, describe_rule
from pd_arena.agents.slugs import split_slug
from pd_arena.db.rows import by_id, table
from pd_arena.db.tables.agents import AgentRow, Version
from pd_arena.db.tables.games import NOT_SECRET, CellRow, MatchRow, not_hidden
from pd_arena.errors import Invalid, NotFound
from pd_arena.game.moves import SEATS, other_seat
from pd_arena.game.policies import Machine
from pd_arena.schema import Public, storable, suggest

RECORD_MATCHES = 1000
EARLIER_VERSIONS = 10

_OTHER_CELLS = table(CellRow).alias()  # made once, since that takes longer than the query


def all_agents(session: Session) -> list[AgentRow]:
    return list(session.exec(select(AgentRow).order_by(col(AgentRow.id))))


def rows_of(session: Session, slugs: Iterable[str]) -> dict[str, AgentRow]:
    """Those of the slugs that are in the roster."""
    return {row.slug: row for row in session.exec(select(AgentRow).where(col(AgentRow.slug).in_(set(slugs))))}


def version_in(
    roster: Mapping[str, AgentRow], own: Mapping[str, OwnAgent], seat: Entrant, when: float
) -> Version | None:
    """Whether an agent that played is one of these as it now is, as it was, or none of them."""
    if seat.own and seat.slug in own and own[seat.slug].kind == seat.own.kind:
        return "present" if plays_alike(own[seat.slug], seat.own) else "earlier"
    return roster[seat.agent_slug].version_of(seat.agent, when) if seat.agent_slug in roster else None


def since_created(slug: str, created_at: Any) -> Any:
    """A condition that leaves out what an earlier agent with the same slug played."""
    created = select(AgentRow.created_at).where(AgentRow.slug == split_slug(slug)[0]).scalar_subquery()
    return created_at >= sa.func.coalesce(created, 0)


def _names(column: Any, slug: str) -> Any:
    """A condition that a seat holds `slug`, alone or as `slug@model`."""
    return sa.or_(column == slug, sa.func.substr(column, 1, len(slug) + 1) == f"{slug}@")


def took_part(slug: str) -> Any:
    """A condition for the cells in which an agent sat, on any model."""
    # The slugs are found in the indexes first, so that the cells themselves are not all read.
    cells, others = table(CellRow).c, _OTHER_CELLS.c
    seated = sa.or_(
        *(
            cells[seat].in_(sa.select(others[seat]).where(_names(others[seat], slug)).distinct())
            for seat in ("agent_a", "agent_b")
        )
    )
    return sa.and_(seated, since_created(slug, CellRow.created_at), not_hidden(CellRow.experiment_id))


def roster_slugs(session: Session) -> set[str]:
    return set(session.exec(select(AgentRow.slug)))


def find_agent(session: Session, slug: str) -> AgentRow:
    row = session.exec(select(AgentRow).where(AgentRow.slug == storable(slug))).first()
    if row is None:
        hint = suggest(slug, roster_slugs(session)) or " Use a slug from the list of agents."
        raise NotFound(f"There is no agent '{storable(slug[:100])}'.{hint}")
    return row


@cache
def built_in_agents() -> Mapping[str, LlmAgent | PolicyAgent]:
    """The bundled and library agents, which may play before they are in the roster."""
    return {**library(), **bundled_agents()}


def definition_of(session: Session, slug: str) -> LlmAgent | PolicyAgent:
    """An agent that can play, whether or not it has joined the roster yet."""
    waiting = built_in_agents()
    return (
        waiting[slug]
        if slug in waiting and slug not in roster_slugs(session)
        else find_agent(session, slug).definition
    )


def find_agents(
    session: Session, slugs: Iterable[str], others: Iterable[str] = ()
) -> dict[str, LlmAgent | PolicyAgent]:
    """The agents that a request names. An unknown one is then a fault of the request, not a missing page."""
    known = {**built_in_agents(), **{row.slug: row.definition for row in all_agents(session)}}
    found = {}
    for slug in slugs:
        if slug not in known:
            hint = suggest(slug, [*known, *others]) or " Use a slug from the list of agents."
            raise Invalid(f"There is no agent '{slug}'.{hint}")
        found[slug] = known[slug]
    return found


class _About(Public):
    slug: str
    created_at: float = Field(
        0,
        description="Seconds since 1970, which tell it from a deleted namesake. 0 for PD Arena's own agents.",
    )
    analog: str | None = Field(description="The classic policy closest to a persona.")
    rule_text: str | None
    rule_machine: Machine | None = Field(serialization_alias="rule", description="Null for a custom persona.")


class LlmAgentPublic(_About, LlmAgent):
    pass


class PolicyAgentPublic(_About, PolicyAgent):
    pass


class OwnAgentPublic(_About, OwnAgent):
    pass


AgentPublic = Annotated[LlmAgentPublic | PolicyAgentPublic | OwnAgentPublic, Field(discriminator="kind")]


_PUBLIC: dict[str, type[LlmAgentPublic | PolicyAgentPublic]] = {
    "llm": LlmAgentPublic,
    "policy": PolicyAgentPublic,
}


def show_agent(row: AgentRow) -> LlmAgentPublic | PolicyAgentPublic:
    agent = row.definition
    public = _PUBLIC[agent.kind]
    about = {"analog": analog_of(agent), "rule_text": describe_rule(agent), "rule_machine": agent.rule()}
    return public.model_validate({**dict(agent), **about, "slug": row.slug, "created_at": row.created_at})


def show_own_agent(slug: str, agent: OwnAgent) -> OwnAgentPublic:
    return OwnAgentPublic(
        **dict(agent), slug=slug, analog=None, rule_text=agent.description, rule_machine=None
    )


class LibraryEntry(PolicyAgentPublic):
    added: bool = Field(description="The roster has it, unchanged.")


def show_library(session: Session) -> list[LibraryEntry]:
    roster = [row.definition for row in all_agents(session)]
    return [
        LibraryEntry(**dict(show_agent(AgentRow(slug=slug, definition=agent))), added=agent in roster)
        for slug, agent in library().items()
    ]


class _Tally(Public):
    total_matches: int
    matches: int = Field(description=f"How many these figures cover: at most {RECORD_MATCHES:,}.")
    simulated_matches: int
    wins: int
    draws: int
    losses: int
    payoff: float | None = Field(description="Points per round, averaged over matches.")
    cooperation: float | None


class EarlierRecord(_Tally):
    """The record of a definition that an agent had before an edit."""

    agent: AnyAgent = Field(description="The definition that played.")
    rule_text: str | None


class AgentRecord(_Tally):
    """How an agent, as it now is, fared in its latest completed matches. Self-play counts as one draw."""

    earlier_versions: list[EarlierRecord] = Field(
        description=f"The same for its last {EARLIER_VERSIONS} definitions that played differently, newest first."
    )


def agent_record(session: Session, slug: str, registered: OwnAgent | None = None) -> AgentRecord:
    """How an agent has fared, with each earlier definition counted apart."""
    present = registered or find_agent(session, slug).definition
    versions: list[tuple[Definition, list[Any]]] = [(present, [])]
    own = sa.type_coerce(
        sa.case((_names(col(CellRow.agent_a), slug), CellRow.a), else_=CellRow.b), table(CellRow).c.a.type
    )
    query = select(CellRow.id, CellRow.completed, own).where(
        took_part(slug), col(CellRow.origin).is_(None), NOT_SECRET
    )
    placed: dict[str, list[Any]] = {}  # a tournament repeats a few definitions in thousands of cells
    for cell in session.exec(query.where(CellRow.completed > 0).order_by(col(CellRow.id).desc())):
        if (played := cell[2].agent).kind != present.kind or cell[2].agent_slug != slug:
            continue  # a namesake, such as a function called tft
        if (key := played.model_dump_json()) not in placed:
            if not any(plays_alike(agent, played) for agent, _ in versions):
                versions.append((played, []))
            placed[key] = next(cells for agent, cells in versions if plays_alike(agent, played))
        placed[key].append(cell)
    earlier = [
        EarlierRecord(**dict(_tally(session, slug, cells)), agent=agent, rule_text=describe_rule(agent))
        for agent, cells in versions[1 : 1 + EARLIER_VERSIONS]
    ]
    return AgentRecord(**dict(_tally(session, slug, versions[0][1])), earlier_versions=earlier)


def _tally(session: Session, slug: str, played: list[Any]) -> _Tally:
    """`played` has the id and the count of completed matches of each cell, newest first."""
    latest = col(MatchRow.cell_id).in_([cell.id for cell in played[:RECORD_MATCHES]])
    query = select(MatchRow).where(latest, MatchRow.status == "completed")
    matches = session.exec(query.order_by(col(MatchRow.id).desc()).limit(RECORD_MATCHES)).all()
    cells = by_id(session, CellRow, [match.cell_id for match in matches])
    results: Counter[int] = Counter()
    payoff = cooperation = 0.0
    simulated = 0
    for match in matches:
        cell, record = cells[match.cell_id], match.record
        seats = [seat for seat in SEATS if cell.entrant(seat).agent_slug == slug]
        own = "".join(record.moves(seat) for seat in seats)
        totals = [
            cell.game.scores(record.moves(seat), record.moves(other_seat(seat)), seat) for seat in seats
        ]
        score, against = map(sum, zip(*totals, strict=True))
        results[(score > against) - (score < against)] += 1
        payoff += score / len(own)
        cooperation += own.count("C") / len(own)
        simulated += cell.entrant(seats[0]).simulated
    return _Tally(
        total_matches=sum(cell.completed for cell in played),
        matches=len(matches),
        simulated_matches=simulated,
        wins=results[1],
        draws=results[0],
        losses=results[-1],
        payoff=payoff / len(matches) if matches else None,
        cooperation=cooperation / len(matches) if matches else None,
    )
