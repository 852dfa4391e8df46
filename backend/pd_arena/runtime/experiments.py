"""Planning, starting, extending and resuming experiments."""

import asyncio
from collections.abc import Iterable

from pd_arena.agents.model_choice import as_choice
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.expansion import Matchup, expand
from pd_arena.experiments.extension import Extension, extended
from pd_arena.experiments.warnings import design_warnings
from pd_arena.game.draws import fresh_seed
from pd_arena.llm.endpoints import split_model
from pd_arena.llm.prices import price_of
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.matches import require_providers
from pd_arena.settings import Settings
from pd_arena.store import experiments as store
from pd_arena.store.agents import find_agents
from pd_arena.store.experiments import Plan
from pd_arena.store.rows import get
from pd_arena.store.tables.games import Experiment


async def plan(lab: Lab, design: Design, earlier: Experiment | None = None) -> Plan:
    """With `earlier`, its agents and default model stay as they were, whatever was edited since."""
    if design.llm:
        split_model(lab.settings, as_choice(design.llm).model)
    known = {**design.definitions, **(earlier.roster if earlier else {})}
    known |= await lab.db.read(find_agents, [slug for slug in design.slugs if slug not in known])
    roster = {slug: known[slug] for slug in design.slugs}
    default_llm = (earlier and earlier.default_llm) or lab.settings.default_llm
    matchups = await asyncio.to_thread(expand, design, roster, default_llm)
    warnings = await asyncio.to_thread(design_warnings, design, matchups)
    return Plan(design, roster, default_llm, matchups, warnings)


async def start_experiment(lab: Lab, design: Design) -> int:
    if design.seed is None:
        design = design.model_copy(update={"seed": fresh_seed()})
    planned = await plan(lab, design)
    await require_playable(lab.settings, planned)
    return await lab.db.write(
        store.add_experiment, planned, matches_at_once(lab.settings, planned.matchups), lab.home
    )


async def plan_extension(lab: Lab, experiment_id: int, more: Extension) -> tuple[Design, Plan]:
    """The design as it is, and the plan of the whole extended experiment."""
    experiment = await lab.db.read(get, Experiment, experiment_id)
    design = store.design_of(experiment)
    return design, await plan(lab, extended(design, more, experiment.roster), experiment)


async def extend_experiment(lab: Lab, experiment_id: int, more: Extension) -> None:
    was, planned = await plan_extension(lab, experiment_id, more)
    await require_playable(lab.settings, planned)
    at_once = matches_at_once(lab.settings, planned.matchups)
    await lab.db.write(store.grow_experiment, experiment_id, was, planned, at_once, lab.home)


async def resume_experiment(lab: Lab, experiment_id: int) -> None:
    at_once = matches_at_once(lab.settings, await _stored_matchups(lab, experiment_id))
    await lab.db.write(store.resume_experiment, experiment_id, at_once, lab.home)


async def change_budget(lab: Lab, experiment_id: int, budget: Budget) -> None:
    await asyncio.to_thread(require_prices, lab.settings, budget, await _stored_matchups(lab, experiment_id))
    await lab.db.write(store.set_budget, experiment_id, budget)


def matches_at_once(settings: Settings, matchups: Iterable[Matchup]) -> int:
    providers = {split_model(settings, name)[0] for name in _model_names(matchups)}
    return sum(settings.concurrency_of(provider) for provider in providers)


async def _stored_matchups(lab: Lab, experiment_id: int) -> list[Matchup]:
    cells = await lab.db.read(store.cells_of, experiment_id)
    return [Matchup(cell.a, cell.b, cell.game, cell.factors) for cell in cells]


def _model_names(matchups: Iterable[Matchup]) -> list[str]:
    return sorted({model.model for matchup in matchups for model in matchup.models})


async def require_playable(settings: Settings, planned: Plan) -> None:
    require_providers(settings, planned.matchups)
    await asyncio.to_thread(require_prices, settings, planned.design, planned.matchups)


def require_prices(settings: Settings, budget: Budget, matchups: list[Matchup]) -> None:
    for name in _model_names(matchups) if budget.budget_usd is not None else []:
        if price_of(settings, name) is None:
            raise Invalid(
                f"The price of '{name}' is unknown, so budget_usd cannot be held. Give its dollars per million tokens, "
                f'as in PD_ARENA_PRICES={{"{name}": {{"input": 0.4, "output": 1.6}}}}, or use budget_calls instead.'
            )
