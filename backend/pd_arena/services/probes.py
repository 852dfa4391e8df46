"""Estimating, starting and steering probes. A comprehension check and a test chat are probes of another kind."""

import asyncio
import statistics
from collections.abc import Mapping

from sqlmodel import Session

from pd_arena.agents.definition import Definition
from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import change_limits, open_ledger, reopen_ledger
from pd_arena.db.rows import add
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import ArenaError, Conflict, Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.estimate import TOOL_CHARACTERS, UNKNOWN_EFFORT, budget_warnings
from pd_arena.experiments.forecast import Demand, Forecast, forecast
from pd_arena.jobs.status import add_jobs, set_status, stop_probe
from pd_arena.llm.endpoints import provider_of, setup_fault, split_model
from pd_arena.llm.parameters import why_uncallable
from pd_arena.llm.prompts import system_prompt
from pd_arena.probes import situations
from pd_arena.probes.questions import Kind, Script
from pd_arena.probes.requests import (
    AgentChatRequest,
    ChatRequest,
    CheckRequest,
    ProbeRequest,
    questions_of,
    script_warnings,
)
from pd_arena.schema import ACTIVE, RESUMABLE, Page, Reason, Status
from pd_arena.services.agents import enrol_bundled, get_definition, look_up_agents
from pd_arena.services.context import Context, reader
from pd_arena.services.estimates import recorded_habits
from pd_arena.services.own_agents import require_present
from pd_arena.services.providers import require_prices
from pd_arena.services.removal import remove_alone, remove_paid_by
from pd_arena.services.streams import follow_probe
from pd_arena.settings import Settings
from pd_arena.views import probes as views
from pd_arena.views.calls import PendingCall, pending_calls_of
from pd_arena.views.probes import ChatReply, find_probe

Request = ProbeRequest | CheckRequest | AgentChatRequest
Definitions = Mapping[str, Definition]

_PROMPTS_MEASURED = 250


get_probe = reader(views.show_probe)
get_check = reader(views.show_check)
get_chat = reader(views.show_chat)
list_probes = reader(views.list_probes)
list_calls = reader(views.list_probe_calls)


class ProviderFailed(ArenaError):
    status = 424
    code = "provider_failed"


class InquiryEstimate(Forecast):
    questions: int


async def estimate_probe(
    ctx: Context, request: Request, definitions: Definitions | None = None
) -> InquiryEstimate:
    script = await _script(ctx, request, definitions)
    if script.own_agents:
        return _estimate_own(ctx, script)
    habits = await recorded_habits(ctx, [script.model], "question" if script.kind == "check" else "move")

    def work_out() -> InquiryEstimate:
        questions, with_tools = questions_of(script), script.kind == "probe" and script.game.tools
        length = statistics.fmean(each.opening(script).length for each in questions[:_PROMPTS_MEASURED])
        length += TOOL_CHARACTERS * with_tools
        demand = Demand(script.model, len(questions) * (1 + with_tools), length)
        expected = InquiryEstimate(**dict(forecast(ctx.settings, [demand], habits)), questions=len(questions))
        expected.warnings += [*script_warnings(script), *budget_warnings(expected, request)]
        try:
            _require_askable(ctx.settings, script, request)
        except Invalid as error:
            expected.refuse(error)
        return expected

    return await asyncio.to_thread(work_out)


def _estimate_own(ctx: Context, script: Script) -> InquiryEstimate:
    """An own agent is taken through each situation's whole history."""
    asked = situations.questions(script)
    expected = InquiryEstimate(**dict(forecast(ctx.settings, [], {})), questions=len(asked))
    expected.calls = script.player.traits.makes_calls * sum(each.view.round for each in asked)
    expected.warnings += [*script_warnings(script), UNKNOWN_EFFORT]
    return expected


async def start_probe(ctx: Context, request: Request, definitions: Definitions | None = None) -> int:
    """Start a probe, a check or a chat. `definitions` are agents that are asked without joining the roster."""
    script = await _script(ctx, request, definitions)
    if not script.own_agents:
        await asyncio.to_thread(_require_askable, ctx.settings, script, request)
    total = len(questions_of(script))
    return await ctx.db.write(insert_probe, script, total, request, pinned_worker_of(ctx, script.kind))


def pinned_worker_of(ctx: Context, kind: Kind) -> str | None:
    """The worker that must answer, if any. A chat is answered by the process that was asked, without a wait."""
    return ctx.process_id if kind == "chat" else ctx.pinned_worker


async def chat(ctx: Context, slug: str, said: ChatRequest) -> ChatReply:
    """Put a person's messages to an agent of the roster, and wait for its reply."""
    return await chat_with(ctx, slug, await get_definition(ctx, slug), said)


async def chat_with(ctx: Context, slug: str, agent: Definition, said: ChatRequest) -> ChatReply:
    """`chat`, with an agent that need not be in the roster."""
    chat_id = await start_probe(ctx, AgentChatRequest(agent=slug, **dict(said)), {slug: agent})
    async for _ in follow_probe(ctx, "chat", chat_id):
        pass
    shown = await get_chat(ctx, chat_id)
    if shown.answer is None:
        raise ProviderFailed(shown.error.message if shown.error else "The chat was cancelled.")
    return shown.answer


async def change_probe_budget(ctx: Context, kind: Kind, probe_id: int, budget: Budget) -> None:
    script = (await ctx.db.read(find_probe, kind, probe_id)).script
    await asyncio.to_thread(_require_price, ctx.settings, script, budget)
    await ctx.db.write(set_budget, kind, probe_id, budget)


async def interrupt_probe(
    ctx: Context, kind: Kind, probe_id: int, status: Status, why: Reason | None = None
) -> None:
    """Pause or cancel a probe, a check or a chat."""
    await ctx.db.write(mark_stopped, kind, probe_id, status, why)


async def resume_probe(ctx: Context, kind: Kind, probe_id: int) -> None:
    probe = await ctx.db.read(find_probe, kind, probe_id)
    if probe.status in RESUMABLE:
        require_present(ctx, probe.script.own_agents, ("probe", probe_id))
    await ctx.db.write(mark_resumed, kind, probe_id, pinned_worker_of(ctx, kind))


async def take_up_probe(ctx: Context, kind: Kind, probe_id: int, budget: Budget, why: Reason) -> None:
    """Go on with a probe in this process, even if a crash left it running. A completed one stays as it is."""
    probe = await ctx.db.read(find_probe, kind, probe_id)
    await change_probe_budget(ctx, kind, probe_id, budget)
    if probe.status != "completed":
        require_present(ctx, probe.script.own_agents, ("probe", probe_id))
        await interrupt_probe(ctx, kind, probe_id, "paused", why)
        await resume_probe(ctx, kind, probe_id)


async def delete_probe(ctx: Context, kind: Kind, probe_id: int) -> None:
    await remove_alone(ctx.db, lambda session: _alone(session, kind, probe_id, "delete").ledger_id)


async def list_pending_calls(ctx: Context, kind: Kind, probe_id: int) -> Page[PendingCall]:
    await ctx.db.read(find_probe, kind, probe_id)
    return await ctx.db.read(pending_calls_of, "inquiry", probe_id, ctx.settings.call_timeout_seconds)


async def _script(ctx: Context, request: Request, definitions: Definitions | None) -> Script:
    agents = await look_up_agents(ctx, [request.agent], definitions or {})
    script = await asyncio.to_thread(request.script, agents[request.agent], ctx.settings.default_llm)
    if script.player.model:
        if script.game.templates.system is None:
            system_prompt(script.agent)  # refuses an agent that only a system template can introduce
        split_model(ctx.settings, script.model.model)
    return script


def _require_askable(settings: Settings, script: Script, budget: Budget) -> None:
    if fault := setup_fault(provider_of(settings, split_model(settings, script.model.model)[0])):
        raise Invalid(f"A {script.kind} needs a real model. {fault}")
    if fault := why_uncallable(script.model, tools=script.kind == "probe" and script.game.tools):
        raise Invalid(fault)
    _require_price(settings, script, budget)


def _require_price(settings: Settings, script: Script, budget: Budget) -> None:
    require_prices(settings, budget, [Matchup(script.player, script.player, script.game, {})])


def insert_probe(
    session: Session, script: Script, total: int, budget: Budget, pinned_worker: str | None
) -> int:
    slug = script.player.agent_slug
    enrol_bundled(session, {} if script.own_agents else {slug: script.agent})
    ledger = open_ledger(session, pinned_worker, budget.budget_usd, budget.budget_calls)
    probe = add(session, Probe(kind=script.kind, agent=slug, ledger_id=ledger.id, script=script, total=total))
    add_jobs(session, "inquiry", [probe.id], urgent=script.kind == "chat", pinned_worker=pinned_worker)
    return probe.id


def mark_stopped(
    session: Session, kind: Kind, probe_id: int, status: Status, reason: Reason | None = None
) -> None:
    stop_probe(session, _unfinished(session, kind, probe_id, "stop"), status, reason)


def mark_resumed(session: Session, kind: Kind, probe_id: int, pinned_worker: str | None) -> None:
    probe = _unfinished(session, kind, probe_id, "resume")
    if probe.status not in ACTIVE:
        reopen_ledger(session, probe.ledger_id, pinned_worker)
        set_status(session, probe, "queued")
        add_jobs(session, "inquiry", [probe.id], urgent=kind == "chat", pinned_worker=pinned_worker)


def set_budget(session: Session, kind: Kind, probe_id: int, budget: Budget) -> None:
    """Change only the limits that `budget` names. Null lifts one."""
    probe = _alone(session, kind, probe_id, "change the budget of")
    probe.error = change_limits(session, probe.ledger_id, budget, probe.error)


def remove_probe(session: Session, kind: Kind, probe_id: int) -> None:
    remove_paid_by(session, _alone(session, kind, probe_id, "delete").ledger_id)


def _alone(session: Session, kind: Kind, probe_id: int, action: str) -> Probe:
    probe = find_probe(session, kind, probe_id)
    if probe.experiment_id is not None:
        raise Conflict(
            f"{kind.capitalize()} {probe_id} is part of a battery, so {action} experiment {probe.experiment_id}."
        )
    return probe


def _unfinished(session: Session, kind: Kind, probe_id: int, action: str) -> Probe:
    probe = _alone(session, kind, probe_id, action)
    if probe.status == "completed":
        raise Conflict(f"{kind.capitalize()} {probe_id} is completed, so there is nothing to {action}.")
    return probe
