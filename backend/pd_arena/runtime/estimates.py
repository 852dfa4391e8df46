"""Estimates: nothing here plays, calls a model or writes."""

import asyncio
from collections.abc import Iterable

from pd_arena.agents.model_choice import ModelChoice
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.estimate import Estimate, Load, budget_warnings, estimate
from pd_arena.experiments.expansion import cell_key
from pd_arena.experiments.extension import Extension
from pd_arena.experiments.forecast import Habits, habits_of
from pd_arena.llm.endpoints import split_model
from pd_arena.runtime.experiments import matches_at_once, plan, plan_extension, require_playable
from pd_arena.runtime.lab import Lab
from pd_arena.store.experiments import Plan, cells_of
from pd_arena.store.forecasts import rounds_under_way, samples_of
from pd_arena.store.ledgers import Usage
from pd_arena.store.views.experiments import show_experiment


async def recorded_habits(
    lab: Lab, choices: Iterable[ModelChoice], phase: str = "move"
) -> dict[ModelChoice, Habits]:
    models = {choice: split_model(lab.settings, choice.model) for choice in set(choices)}
    samples = {model: await lab.db.read(samples_of, *model, phase) for model in set(models.values())}
    return {choice: habits_of(choice, samples[model]) for choice, model in models.items()}


async def estimate_experiment(lab: Lab, design: Design) -> Estimate:
    planned = await plan(lab, design)
    loads = [Load(matchup, design.replicates) for matchup in planned.matchups]
    return await _estimate(lab, planned, loads, Usage())


async def estimate_extension(lab: Lab, experiment_id: int, more: Extension) -> Estimate:
    """All that would be left to play: what is new, and what is not yet completed."""
    _, planned = await plan_extension(lab, experiment_id, more)
    cells = {
        cell_key(cell.a, cell.b, cell.factors): cell for cell in await lab.db.read(cells_of, experiment_id)
    }
    begun = await lab.db.read(rounds_under_way, experiment_id)
    replicates = planned.design.replicates
    loads = [
        Load(matchup, replicates - cell.completed, begun.get(cell.id, 0))
        if (cell := cells.get(cell_key(matchup.a, matchup.b, matchup.factors)))
        else Load(matchup, replicates)
        for matchup in planned.matchups
    ]
    return await _estimate(lab, planned, loads, (await lab.db.read(show_experiment, experiment_id)).usage)


async def problem_with(lab: Lab, planned: Plan) -> str | None:
    try:
        await require_playable(lab.settings, planned)
    except Invalid as error:
        return str(error)
    return None


async def _estimate(lab: Lab, planned: Plan, loads: list[Load], spent: Usage) -> Estimate:
    habits = await recorded_habits(lab, (model for load in loads for model in load.matchup.models))
    at_once = matches_at_once(lab.settings, planned.matchups)
    expected = await asyncio.to_thread(estimate, lab.settings, loads, habits, at_once)
    over = budget_warnings(expected, _left(planned.design, spent))
    expected.warnings = [*planned.warnings, *expected.warnings, *over]
    expected.problem = await problem_with(lab, planned)
    return expected


def _left(budget: Budget, spent: Usage) -> Budget:
    usd, calls = budget.budget_usd, budget.budget_calls
    return Budget(
        budget_usd=usd and max(0, usd - spent.known_cost_usd - spent.unconfirmed_usd),
        budget_calls=calls and max(0, calls - spent.calls - spent.unconfirmed_calls),
    )
