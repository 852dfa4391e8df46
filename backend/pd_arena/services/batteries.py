"""Estimating and starting batteries. Once started, one is an experiment, and is stopped and resumed as one."""

import asyncio
from typing import Any

from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import ModelChoice, as_choice
from pd_arena.db.rows import add, get
from pd_arena.db.tables.games import SHOWN, Experiment
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.estimate import budget_warnings
from pd_arena.experiments.forecast import Forecast, ModelForecast
from pd_arena.jobs.status import add_jobs
from pd_arena.llm.endpoints import provider_of, setup_fault, split_model
from pd_arena.probes import battery
from pd_arena.probes.battery import BatteryRequest
from pd_arena.probes.questions import Script
from pd_arena.probes.requests import questions_of
from pd_arena.services import designs, experiments, plans
from pd_arena.services.context import Context
from pd_arena.services.estimates import estimate_experiment
from pd_arena.services.probes import estimate_probe
from pd_arena.views.experiments import ExperimentPublic, show_experiment

_SUMMED = ("calls", "input_tokens", "output_tokens", "cost_usd", "max_cost_usd")


class BatteryEstimate(Forecast):
    battery: int = Field(description="The battery's version.")
    matches: int
    questions: int = Field(description="Of the probe and the comprehension check.")


async def estimate_battery(ctx: Context, request: BatteryRequest) -> BatteryEstimate:
    """What a whole battery takes: its matches, its probe and its check."""
    choice, agents = request.choice, {battery.AGENT: battery.PERSONA}
    played = await estimate_experiment(ctx, battery.design_for(choice))
    asked = [await estimate_probe(ctx, each, agents) for each in battery.requests_for(choice)]
    parts = [[getattr(part, name) for part in (played, *asked)] for name in _SUMMED]
    sums = {
        name: None if None in each else round(sum(each), 9) for name, each in zip(_SUMMED, parts, strict=True)
    }
    model: ModelForecast = played.models[0].model_copy(update=sums)
    expected = BatteryEstimate.model_validate(
        {
            **{name: getattr(played, name) for name in Forecast.model_fields},
            **sums,
            "hours": played.hours * model.calls / played.calls,
            "models": [model],
            "battery": battery.VERSION,
            "matches": played.matches,
            "questions": sum(each.questions for each in asked),
        }
    )
    expected.warnings += budget_warnings(expected, request)
    try:
        await _plan(ctx, request)
    except Invalid as error:
        expected.refuse(error)
    return expected


async def _plan(ctx: Context, request: BatteryRequest) -> plans.ExperimentPlan:
    planned = await plans.plan(ctx, battery.design_for(request.choice, request))
    if fault := setup_fault(provider_of(ctx.settings, split_model(ctx.settings, request.choice.model)[0])):
        raise Invalid(
            f"A battery needs a real model. {fault}"
        )  # the usual advice, to simulate, would not help
    await plans.require_ready(ctx, planned)
    return planned


async def start_battery(ctx: Context, request: BatteryRequest) -> int:
    """Start a battery, and give its experiment's id."""
    planned = await _plan(ctx, request)
    scripts = await asyncio.to_thread(battery.scripts_for, request.choice)
    sized = [(script, len(questions_of(script))) for script in scripts]
    at_once = plans.matches_at_once(ctx.settings, planned.matchups)
    return await ctx.db.write(insert_battery, request.choice, planned, sized, at_once, ctx.pinned_worker)


async def take_up_battery(ctx: Context, request: BatteryRequest, earlier: ExperimentPublic | None) -> int:
    """Go on with an `earlier` battery, or else start one. Only the limits that the request names are changed."""
    if earlier is None:
        return await start_battery(ctx, request)
    limits = request.model_dump(include=request.model_fields_set & Budget.model_fields.keys())
    await experiments.change_budget(ctx, earlier.id, Budget(**limits))
    await experiments.resume_experiment(ctx, earlier.id)
    return earlier.id


async def list_batteries(ctx: Context) -> list[ExperimentPublic]:
    """The batteries of the present version, finished or not, newest first."""
    return await ctx.db.read(
        lambda session: [show_experiment(session, each.id) for each in batteries(session)]
    )


async def earlier_battery(ctx: Context, choice: ModelChoice, again: bool) -> ExperimentPublic | None:
    """The newest battery played here with these settings, unless it was cancelled, or is completed and `again`."""
    latest = await ctx.db.read(_latest, choice)
    if latest is None or (again and latest.status == "completed"):
        return None
    return await experiments.get_experiment(ctx, latest.id)


def batteries(session: Session) -> list[Experiment]:
    """The experiments of this version of the battery, the newest first."""
    query = select(Experiment).where(Experiment.battery == battery.VERSION, SHOWN)
    return list(session.exec(query.order_by(col(Experiment.id).desc())))


def choice_of(experiment: Experiment) -> ModelChoice:
    """The model that a battery measures."""
    assert experiment.design and experiment.design.llm
    return as_choice(experiment.design.llm)


def _latest(session: Session, choice: ModelChoice) -> Experiment | None:
    own = (each for each in batteries(session) if not each.imported and each.status != "cancelled")
    return next((each for each in own if choice_of(each) == choice), None)


def insert_battery(
    session: Session,
    choice: ModelChoice,
    plan: plans.ExperimentPlan,
    scripts: list[tuple[Script, int]],
    matches_at_once: int,
    pinned_worker: str | None,
) -> int:
    """Store a battery's experiment with its probe and its check. Each script comes with its number of questions."""
    if (earlier := _latest(session, choice)) and earlier.status != "completed":
        raise Conflict(
            f"{choice.model} already has a battery that is {earlier.status}: experiment {earlier.id}. "
            "Let it finish, resume it or cancel it, so that nothing is paid for twice."
        )
    experiment = get(
        session, Experiment, designs.insert_experiment(session, plan, matches_at_once, pinned_worker)
    )
    experiment.battery = battery.VERSION
    shared: dict[str, Any] = {
        "agent": battery.AGENT,
        "ledger_id": experiment.ledger_id,
        "experiment_id": experiment.id,
    }
    probes = [
        add(session, Probe(kind=each.kind, script=each, total=total, **shared)) for each, total in scripts
    ]
    add_jobs(session, "inquiry", [probe.id for probe in probes], urgent=False, pinned_worker=pinned_worker)
    return experiment.id
