"""Starting and resuming single matches."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import Field

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.entrant import HUMAN, Entrant, enter
from pd_arena.agents.model_choice import Llm, ModelChoice, as_choice
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.expansion import Matchup
from pd_arena.game.draws import fresh_seed
from pd_arena.game.rules import Game
from pd_arena.llm.endpoints import name_parts, provider_names, require_ready, split_model
from pd_arena.runtime.lab import Lab
from pd_arena.schema import IsNumber, Name, Seed, Strict
from pd_arena.settings import Settings
from pd_arena.store import matches as store
from pd_arena.store.agents import find_agents
from pd_arena.store.views.matches import MatchPublic, show_match


class MatchRequest(Strict):
    agent_a: Name = Field(description="An agent's slug, or `human` for a person.")
    agent_b: Name
    game: Game = Game()
    seed: Seed | None = Field(None, description="Left out, one is drawn and recorded.")
    llm: Llm | None = Field(None, description="The model for both personas, in place of their own.")
    simulate: bool = Field(False, description="Play each persona by its rule, with no model.")
    pace_ms: Annotated[int, Field(ge=0, le=60_000), IsNumber] = Field(
        0, description="The least time a round takes."
    )


def require_providers(settings: Settings, matchups: Iterable[Matchup]) -> None:
    for model in dict.fromkeys(model for matchup in matchups for model in matchup.models):
        require_ready(settings, model)


def require_playable(settings: Settings, matchup: Matchup) -> None:
    if matchup.a.kind == matchup.b.kind == "human":
        raise Invalid("Only one seat can be 'human'. Name an agent for the other.")
    require_providers(settings, [matchup])


def require_still_known(settings: Settings, models: Iterable[ModelChoice], mend: str) -> None:
    """Of a stored match's models, which the user did not name and cannot have misspelt."""
    for choice in models:
        if name_parts(choice.model)[0] not in provider_names(settings):
            raise Invalid(f"This match was played by '{choice.model}', which is not set up here. {mend}")


async def start_match(
    lab: Lab, request: MatchRequest, definitions: Mapping[str, LlmAgent | PolicyAgent] | None = None
) -> MatchPublic:
    """`definitions` are agents that play without joining the roster."""
    slugs = (request.agent_a, request.agent_b)
    a, b = [await seat_agent(lab, slug, request.llm, request.simulate, definitions or {}) for slug in slugs]
    return await queue_match(lab, Matchup(a, b, request.game, {}), request.seed, request.pace_ms)


async def seat_agent(
    lab: Lab,
    slug: str,
    llm: str | ModelChoice | None,
    simulate: bool,
    definitions: Mapping[str, LlmAgent | PolicyAgent],
) -> Entrant:
    if llm:
        split_model(lab.settings, as_choice(llm).model)
    if slug == HUMAN.slug:
        return HUMAN
    agent = definitions.get(slug) or (await lab.db.read(find_agents, [slug]))[slug]
    return enter(slug, agent, default_llm=lab.settings.default_llm, llm=llm, simulate=simulate)


async def rematch(lab: Lab, match_id: int) -> MatchPublic:
    """The same players as they were then, the same game, and new luck."""
    _, cell = await lab.db.read(store.get_match, match_id)
    if "imported" in (cell.a.kind, cell.b.kind):
        raise Conflict(
            "This match was imported, so its players cannot play here. Pick agents for a new match."
        )
    matchup = Matchup(cell.a, cell.b, cell.game, {})
    require_still_known(lab.settings, matchup.models, "Start a new match with another model.")
    return await queue_match(lab, matchup, None, cell.pace_ms)


async def queue_match(lab: Lab, matchup: Matchup, seed: int | None, pace_ms: int) -> MatchPublic:
    require_playable(lab.settings, matchup)
    seed = fresh_seed() if seed is None else seed
    return await lab.db.write(
        lambda session: show_match(session, store.add_match(session, matchup, seed, pace_ms, lab.home))
    )
