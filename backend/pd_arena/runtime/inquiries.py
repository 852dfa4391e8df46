"""Estimating and starting probes and checks, and testing a probe's distilled copy."""

import asyncio
import statistics
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.estimate import TOOL_CHARACTERS, budget_warnings
from pd_arena.experiments.expansion import Matchup
from pd_arena.experiments.forecast import Demand, Forecast, forecast
from pd_arena.experiments.inquiries.distilling import distilled_agent
from pd_arena.experiments.inquiries.questions import Kind, Script
from pd_arena.experiments.inquiries.requests import CheckRequest, ProbeRequest, questions_of, script_warnings
from pd_arena.game.rules import Rounds
from pd_arena.llm.endpoints import provider_of, setup_fault, split_model
from pd_arena.llm.prompts import system_prompt
from pd_arena.runtime.estimates import recorded_habits
from pd_arena.runtime.experiments import require_prices, start_experiment
from pd_arena.runtime.lab import Lab
from pd_arena.schema import IsNumber, Seed
from pd_arena.settings import Settings
from pd_arena.store import inquiries as store
from pd_arena.store.agents import find_agents
from pd_arena.store.tables.inquiries import Inquiry

Request = ProbeRequest | CheckRequest
Definitions = Mapping[str, LlmAgent | PolicyAgent]

# Coins reach every history. Against a friendly opponent a copy would be right by never being tried.
_VALIDATION_OPPONENTS = {
    f"random-{percent}": PolicyAgent(name=f"Random({percent / 100})", policy="RANDOM", alpha=percent / 100)
    for percent in (25, 50, 75)
}
_PROMPTS_MEASURED = 250


class InquiryEstimate(Forecast):
    questions: int
    problem: str | None = Field(None, description="Why this server would refuse to start it, and the mend.")


class ValidationRequest(Budget):
    rounds: Rounds = Field(25, description="Unless the probe announced a horizon, which is then kept.")
    replicates: Annotated[int, Field(ge=1, le=100), IsNumber] = Field(
        2, description="For each of three opponents."
    )
    seed: Seed | None = None


async def estimate_inquiry(
    lab: Lab, request: Request, definitions: Definitions | None = None
) -> InquiryEstimate:
    script = await _script(lab, request, definitions)
    habits = await recorded_habits(lab, [script.model], "question" if script.kind == "check" else "move")

    def work_out() -> InquiryEstimate:
        questions, with_tools = questions_of(script), script.kind == "probe" and script.game.tools
        length = statistics.fmean(len(each.prompt) for each in questions[:_PROMPTS_MEASURED])
        length += len(system_prompt(script.agent, script.game)) + TOOL_CHARACTERS * with_tools
        demand = Demand(script.model, len(questions) * (1 + with_tools), length)
        expected = InquiryEstimate(**dict(forecast(lab.settings, [demand], habits)), questions=len(questions))
        expected.warnings += [*script_warnings(script), *budget_warnings(expected, request)]
        try:
            _require_askable(lab.settings, script, request)
        except Invalid as error:
            expected.problem = str(error)
        return expected

    return await asyncio.to_thread(work_out)


async def start_inquiry(lab: Lab, request: Request, definitions: Definitions | None = None) -> int:
    """`definitions` are agents that are asked without joining the roster."""
    script = await _script(lab, request, definitions)
    await asyncio.to_thread(_require_askable, lab.settings, script, request)
    return await lab.db.write(store.add_inquiry, script, len(questions_of(script)), request, lab.home)


async def change_inquiry_budget(lab: Lab, kind: Kind, inquiry_id: int, budget: Budget) -> None:
    script = (await lab.db.read(store.get_inquiry, kind, inquiry_id)).script
    await asyncio.to_thread(_require_price, lab.settings, script, budget)
    await lab.db.write(store.set_inquiry_budget, kind, inquiry_id, budget)


async def restore_copy(lab: Lab, probe_id: int) -> None:
    script = (await _completed_probe(lab, probe_id)).script
    findings = await lab.db.read(store.findings_of, probe_id)
    await lab.db.write(store.keep_copy, probe_id, distilled_agent(probe_id, script, findings))


async def start_validation(lab: Lab, probe_id: int, request: ValidationRequest) -> int:
    """An experiment in which the agent plays exactly as it was probed, whatever was edited since."""
    script = (await _completed_probe(lab, probe_id)).script
    game, slug = script.game, script.player.slug
    if not game.announce_horizon:
        game = game.model_copy(update={"rounds": request.rounds, "stop_probability": 0.0})
    design = Design(
        **request.model_dump(exclude={"rounds"}),
        name=f"Test of probe {probe_id}: {script.player.name[:150]}",
        agents=[slug],
        opponents=list(_VALIDATION_OPPONENTS),
        definitions={**_VALIDATION_OPPONENTS, slug: script.agent},
        llm=script.model,
        game=game,
    )
    experiment_id = await start_experiment(lab, design)
    await lab.db.write(store.note_validation, probe_id, experiment_id)
    return experiment_id


async def _script(lab: Lab, request: Request, definitions: Definitions | None) -> Script:
    agents = definitions or await lab.db.read(find_agents, [request.agent])
    script = request.script(agents[request.agent], lab.settings.default_llm)
    split_model(lab.settings, script.model.model)
    return script


async def _completed_probe(lab: Lab, probe_id: int) -> Inquiry:
    probe = await lab.db.read(store.get_inquiry, "probe", probe_id)
    if probe.status != "completed":
        raise Conflict(f"Probe {probe_id} is {probe.status}, so it has no copy yet. Let it finish first.")
    return probe


def _require_askable(settings: Settings, script: Script, budget: Budget) -> None:
    if fault := setup_fault(provider_of(settings, split_model(settings, script.model.model)[0])):
        raise Invalid(f"A {script.kind} needs a real model. {fault}")
    _require_price(settings, script, budget)


def _require_price(settings: Settings, script: Script, budget: Budget) -> None:
    require_prices(settings, budget, [Matchup(script.player, script.player, script.game, {})])
