"""Working out what a design or an extension would play, and whether this process can play it."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from pd_arena.agents.definition import Definition, OwnAgent, as_choice
from pd_arena.agents.entrant import Matchup
from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Design
from pd_arena.experiments.expansion import expand
from pd_arena.experiments.extension import Extension, extended
from pd_arena.experiments.warnings import design_warnings
from pd_arena.llm.endpoints import split_model
from pd_arena.services.agents import look_up_agents
from pd_arena.services.context import Context
from pd_arena.services.own_agents import Work, require_present
from pd_arena.services.providers import model_names, require_known_models, require_prices, require_providers
from pd_arena.settings import Settings, limit_name
from pd_arena.views.experiments import playable_design

# Matches of functions can take under a millisecond, so they are scheduled and saved by the hundred.
QUICK_MATCHES_AT_ONCE = 512


@dataclass(frozen=True, slots=True)
class ExperimentPlan:
    """A design with its agents looked up and its cells worked out."""

    design: Design
    roster: dict[str, Definition]
    default_llm: str
    matchups: list[Matchup]
    warnings: list[str]
    experiment_id: int | None = None  # of an extension

    @property
    def own_agents(self) -> dict[str, OwnAgent]:
        return {slug: agent for slug, agent in self.roster.items() if isinstance(agent, OwnAgent)}


async def plan(ctx: Context, design: Design, earlier: Experiment | None = None) -> ExperimentPlan:
    """Look up a design's agents and work out its cells. Those of an `earlier` experiment stay as they were."""
    if design.llm:
        split_model(ctx.settings, as_choice(design.llm).model)
    known = {**design.definitions, **(earlier.roster if earlier else {})}
    found = await look_up_agents(ctx, design.slugs, known)
    roster = {agent: found[slug] for slug, agent in design.agent_slugs.items()}
    default_llm = (earlier and earlier.default_llm) or ctx.settings.default_llm
    matchups = await asyncio.to_thread(expand, design, roster, default_llm)
    seats = (seat for each in matchups for seat in (each.a, each.b))
    await asyncio.to_thread(require_known_models, ctx.settings, seats)
    warnings = await asyncio.to_thread(design_warnings, design, matchups)
    return ExperimentPlan(design, roster, default_llm, matchups, warnings, earlier.id if earlier else None)


async def plan_extension(ctx: Context, experiment_id: int, more: Extension) -> tuple[Design, ExperimentPlan]:
    """The design as it is, and the plan of the whole extended experiment."""
    experiment = await ctx.db.read(get, Experiment, experiment_id)
    design = playable_design(experiment)
    if experiment.battery is not None:
        raise Conflict(
            f"Experiment {experiment_id} is a battery, whose design is frozen. Duplicate it to play more."
        )
    return design, await plan(ctx, extended(design, more, experiment.roster), experiment)


def matches_at_once(settings: Settings, matchups: Iterable[Matchup]) -> int:
    """How many matches to keep under way: as many as their providers and own agents take calls."""
    matchups = list(matchups)
    own = {each.slug: each.traits for matchup in matchups for each in (matchup.a, matchup.b) if each.own}
    providers = {split_model(settings, name)[0] for name in model_names(matchups)}
    at_once = sum(map(settings.concurrency_of, [*providers, *map(limit_name, own)]))
    only_functions = own and not providers and all(traits.runs_in_thread for traits in own.values())
    return QUICK_MATCHES_AT_ONCE if only_functions else at_once


async def require_ready(ctx: Context, planned: ExperimentPlan) -> None:
    """Refuse a plan that this process cannot play, for lack of an own agent, a provider or a price."""
    work: Work = ("experiment", planned.experiment_id) if planned.experiment_id else None
    require_present(ctx, planned.own_agents, work)
    await require_playable(ctx.settings, planned)


async def require_playable(settings: Settings, planned: ExperimentPlan) -> None:
    """Refuse a design whose providers are not set up, or whose budget lacks a price."""
    await asyncio.to_thread(require_providers, settings, planned.matchups)
    await asyncio.to_thread(require_prices, settings, planned.design, planned.matchups)
