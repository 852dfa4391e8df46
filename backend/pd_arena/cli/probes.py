"""`pd-arena probe` and `pd-arena check`."""

import asyncio
from contextlib import suppress
from typing import Any

from rich.progress import Progress

from pd_arena.cli.agent_files import seat_agents
from pd_arena.cli.running import own_context, run_command
from pd_arena.cli.terminal import (
    console,
    describe_duration,
    describe_usage,
    dollars,
    for_a_command,
    one_line,
    percent,
    say,
    say_stopped,
    warn,
)
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Budget
from pd_arena.probes.questions import Kind
from pd_arena.probes.requests import CheckRequest, ProbeRequest
from pd_arena.schema import Reason, counted, parse
from pd_arena.scripting.agents import GivenAgents
from pd_arena.services import probes
from pd_arena.services.context import Context
from pd_arena.services.probes import Request
from pd_arena.services.streams import follow_probe
from pd_arena.views.probes import CheckPublic, ProbePublic

_INTERRUPTED = Reason(code="interrupted", message="The command that was asking was stopped. Resume to go on.")


def probe_or_check(
    kind: Kind,
    agent: str | None,
    options: dict[str, Any],
    *,
    resume: int | None,
    estimate: bool,
    as_json: bool,
) -> None:
    given = {name: value for name, value in options.items() if value not in (None, {})}
    if resume is not None:
        _, agents = seat_agents(*filter(None, [agent]))
        if (agent and not agents.functions) or estimate or given.keys() - Budget.model_fields.keys():
            raise Invalid(f"--resume goes on with a {kind} as it was started. Give it at most a new budget.")
        return run_command(_resume(kind, resume, parse(Budget, given), agents, as_json))
    if agent is None:
        raise Invalid(f"Name a persona by its slug or file, as in: pd-arena {kind} forgiving")
    (given["agent"],), agents = seat_agents(agent)
    request = parse(ProbeRequest, given) if kind == "probe" else parse(CheckRequest, given)
    return run_command(
        _estimate(request, agents, as_json) if estimate else _start(kind, request, agents, as_json)
    )


async def _estimate(request: Request, agents: GivenAgents, as_json: bool) -> int:
    async with own_context(agents.functions) as ctx:
        expected = await probes.estimate_probe(ctx, request, agents.definitions)
    if as_json:
        print(expected.model_dump_json(indent=2))
    else:
        cost = f"{'about ' * bool(expected.cost_usd)}{dollars(expected.cost_usd)}"
        say(f"Estimate: {counted(expected.calls, 'call')}, {cost}, {describe_duration(expected.hours)}.")
    warn([*expected.warnings, *([for_a_command(expected.fault)] if expected.fault else [])])
    return 0


async def _start(kind: Kind, request: Request, agents: GivenAgents, as_json: bool) -> int:
    async with own_context(agents.functions) as ctx:
        return await _follow(ctx, kind, await probes.start_probe(ctx, request, agents.definitions), as_json)


async def _resume(kind: Kind, probe_id: int, budget: Budget, agents: GivenAgents, as_json: bool) -> int:
    async with own_context(agents.functions) as ctx:
        await probes.take_up_probe(ctx, kind, probe_id, budget, _INTERRUPTED)
        return await _follow(ctx, kind, probe_id, as_json)


async def _follow(ctx: Context, kind: Kind, probe_id: int, as_json: bool) -> int:
    title = f"{kind.capitalize()} {probe_id}"
    go_on = f"To go on: pd-arena {kind} --resume {probe_id}"
    try:
        await _wait(ctx, kind, probe_id, title)
    except (asyncio.CancelledError, OSError):
        # Paused, or the next server to start would go on spending unasked.
        with suppress(Conflict):
            await probes.interrupt_probe(ctx, kind, probe_id, "paused", _INTERRUPTED)
            say_stopped(title, "paused", None, go_on)
        raise
    shown = (
        await probes.get_probe(ctx, probe_id) if kind == "probe" else await probes.get_check(ctx, probe_id)
    )
    if as_json:
        print(shown.model_dump_json(indent=2))
    else:
        model = f" ({shown.player.model.model})" if shown.player.model else ""
        heading = one_line(f"{title}: {(shown.player.agent or shown.player).name}{model}")
        lines = _probe_lines(shown) if isinstance(shown, ProbePublic) else _check_lines(shown)
        say("\n".join([heading, "", *lines, describe_usage(shown.usage)]))
    warn(shown.warnings)
    if shown.error and shown.error.code == "budget":
        go_on += " --budget-calls N" if shown.error.field == "budget_calls" else " --budget-usd USD"
    if shown.status != "completed":
        say_stopped(title, shown.status, shown.error, go_on)
    return int(shown.status != "completed")


async def _wait(ctx: Context, kind: Kind, probe_id: int, title: str) -> None:
    out = console(stderr=True)
    with Progress(console=out, transient=True, disable=not out.is_terminal) as bar:
        task = bar.add_task(title)
        async for progress in follow_probe(ctx, kind, probe_id):
            bar.update(task, total=progress.total, completed=progress.completed)


def _probe_lines(probe: ProbePublic) -> list[str]:
    lines = [f"{'Past':<10}{'Last rounds':<13}P(C)  95% interval   n"]
    lines += [
        f"{row.past:<10}{' '.join(row.recent) or '-':<13}{row.p_cooperate:.2f}  "
        + ("from tokens " if row.from_logprobs else f"{row.ci_low:.2f} to {row.ci_high:.2f}")
        + f" {row.n:>3}"
        for row in probe.table
        if row.n
    ]
    nearest = ", ".join(f"{each.name} ({percent(each.agreement)})" for each in probe.nearest)
    lines += [
        "",
        f"Nearest known strategies{' so far' * (probe.status != 'completed')}: {nearest or 'none'}.",
    ]
    lines += [f"Its distilled copy is the agent {probe.policy}."] * bool(probe.policy)
    return [*lines, *filter(None, [probe.verdict])]


def _check_lines(check: CheckPublic) -> list[str]:
    lines = [
        f"{group.group:<7}{percent(group.accuracy or 0):>5} correct ({group.correct} of {group.n}, "
        f"{group.unreadable} without an answer), 95% interval {group.ci_low:.0%} to {group.ci_high:.0%}"
        for group in check.groups
        if group.n
    ]
    wrong = [
        one_line(
            f"{each.number}. {each.question} Expected {each.expected}, got {each.answer or 'no answer'}."
        )
        for each in check.questions
        if each.correct is False
    ]
    return [*lines, "", *wrong]
