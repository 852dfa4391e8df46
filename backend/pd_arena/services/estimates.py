"""Estimates: nothing here plays, calls a model or changes an experiment."""

import asyncio
from collections.abc import Iterable

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.agents.definition import ModelChoice
from pd_arena.calls.budgets import Usage
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.games import SHOWN, UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.estimate import Ceiling, Estimate, budget_warnings, ceiling_warnings, estimate
from pd_arena.experiments.expansion import cell_key
from pd_arena.experiments.extension import Extension
from pd_arena.experiments.forecast import CallSample, Habits, habits_of
from pd_arena.experiments.loads import CellSoFar, loads_of
from pd_arena.llm.endpoints import split_model
from pd_arena.llm.truncation import characters_in
from pd_arena.services.context import Context
from pd_arena.services.plans import (
    ExperimentPlan,
    matches_at_once,
    plan,
    plan_extension,
    require_ready,
)
from pd_arena.services.summaries import sums_so_far
from pd_arena.views.experiments import cells_of, show_experiment

LATEST_CALLS = 200


async def recorded_habits(
    ctx: Context, choices: Iterable[ModelChoice], phase: str = "move"
) -> dict[ModelChoice, Habits]:
    """How long each model's replies are and take, by the call log."""
    models = {choice: split_model(ctx.settings, choice.model) for choice in set(choices)}
    samples = {model: await ctx.db.read(samples_of, *model, phase) for model in set(models.values())}
    return {choice: habits_of(choice, samples[model]) for choice, model in models.items()}


async def estimate_experiment(ctx: Context, design: Design) -> Estimate:
    planned = await plan(ctx, design)
    return await _estimate(ctx, planned, [CellSoFar()] * len(planned.matchups), Usage())


async def estimate_extension(ctx: Context, experiment_id: int, more: Extension) -> Estimate:
    """All that would be left to play: what is new, and what is not yet completed."""
    _, planned = await plan_extension(ctx, experiment_id, more)
    rows, begun = (
        await ctx.db.read(cells_of, experiment_id),
        await ctx.db.read(rounds_under_way, experiment_id),
    )
    precision = planned.design.precision
    sums = await sums_so_far(ctx, experiment_id, precision.metric) if precision else {}
    cells = {
        cell_key(row.a, row.b, row.factors): CellSoFar(
            row.replicates, row.completed, begun.get(row.id, 0), sums.get(row.id)
        )
        for row in rows
    }
    so_far = [cells.get(cell_key(each.a, each.b, each.factors), CellSoFar()) for each in planned.matchups]
    expected = await _estimate(
        ctx, planned, so_far, (await ctx.db.read(show_experiment, experiment_id)).usage
    )
    expected.unfinished_matches = sum(row.replicates - row.completed for row in rows)
    return expected


async def _estimate(ctx: Context, planned: ExperimentPlan, so_far: list[CellSoFar], spent: Usage) -> Estimate:
    least, most = await asyncio.to_thread(loads_of, planned.design, planned.matchups, so_far)
    habits = await recorded_habits(ctx, (model for each in planned.matchups for model in each.models))
    at_once, left = matches_at_once(ctx.settings, planned.matchups), _left(planned.design, spent)
    expected = await asyncio.to_thread(estimate, ctx.settings, least, habits, at_once)
    over = budget_warnings(expected, left)
    if most != least:
        highest = await asyncio.to_thread(estimate, ctx.settings, most, habits, at_once)
        expected.most = Ceiling.model_validate(highest, from_attributes=True)
        over += ceiling_warnings(expected, expected.most, left)
    expected.warnings = [*planned.warnings, *expected.warnings, *over]
    try:
        await require_ready(ctx, planned)
    except (Invalid, Conflict) as error:
        expected.refuse(error)
    return expected


def _left(budget: Budget, spent: Usage) -> Budget:
    usd, calls = budget.budget_usd, budget.budget_calls
    return Budget(
        budget_usd=usd and max(0, usd - spent.known_cost_usd - spent.unconfirmed_usd),
        budget_calls=calls and max(0, calls - spent.calls - spent.unconfirmed_calls),
    )


def samples_of(session: Session, provider: str, model: str, phase: str) -> list[CallSample]:
    """A model's latest calls. Any shows tokens and speed, but only those of `phase` how often it is asked again."""
    query = select(Call).where(Call.provider == provider, Call.model == model, Call.state == "answered")
    query = query.where(col(Call.error).is_(None), Call.phase != "test_chat")
    elsewhere = select(Experiment.ledger_id).where(col(Experiment.elsewhere).is_not(None) | ~SHOWN)
    query = query.where(col(Call.ledger_id).not_in(elsewhere))  # another machine's waits say nothing of ours
    return [
        CallSample(
            characters=characters_in(request) + len(str(request.get("tools", ""))),
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            seconds=(call.latency_ms or 0) / 1000,
            thought=bool(call.reply and (call.reply.thinking or call.reply.thinking_tokens)),
            reask=call.attempt > 1 if call.phase == phase else None,
        )
        for call in session.exec(query.order_by(col(Call.id).desc()).limit(LATEST_CALLS))
        for request in [call.sent_request]
    ]


def rounds_under_way(session: Session, experiment_id: int) -> dict[int, int]:
    """By cell, the rounds that its unfinished matches have played."""
    query = select(MatchRow.cell_id, sa.func.sum(MatchRow.rounds_played)).join(CellRow)
    query = query.where(CellRow.experiment_id == experiment_id, UNFINISHED).group_by(col(MatchRow.cell_id))
    return {cell_id: int(rounds) for cell_id, rounds in session.exec(query)}
