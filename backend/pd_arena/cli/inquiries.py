"""`pd-arena probe` and `pd-arena check`."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rich.progress import Progress
from sqlmodel import Session

from pd_arena.cli.agent_files import Definitions
from pd_arena.cli.play import slug_of
from pd_arena.cli.running import own_lab, run_command
from pd_arena.cli.terminal import (
    console,
    count,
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
from pd_arena.experiments.inquiries.questions import Kind
from pd_arena.experiments.inquiries.requests import CheckRequest, ProbeRequest
from pd_arena.runtime.inquiries import Request, change_inquiry_budget, estimate_inquiry, start_inquiry
from pd_arena.runtime.lab import Lab
from pd_arena.schema import parse
from pd_arena.store.feed import topic
from pd_arena.store.inquiries import get_inquiry, interrupt_inquiry, resume_inquiry
from pd_arena.store.status import ACTIVE, Reason
from pd_arena.store.views.inquiries import CheckPublic, ProbePublic, show_check, show_probe

_INTERRUPTED = Reason(code="interrupted", message="The command that was asking was stopped. Resume to go on.")
_SHOW: dict[Kind, Callable[[Session, int], ProbePublic | CheckPublic]] = {
    "probe": show_probe,
    "check": show_check,
}


def inquire(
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
        if agent or estimate or given.keys() - Budget.model_fields.keys():
            raise Invalid(f"--resume goes on with a {kind} as it was started. Give it at most a new budget.")
        return run_command(_resume(kind, resume, parse(Budget, given), as_json))
    if agent is None:
        raise Invalid(f"Name a persona by its slug or file, as in: pd-arena {kind} forgiving")
    definitions: Definitions = {}
    given["agent"] = slug_of(agent, definitions, set())
    request = parse(ProbeRequest, given) if kind == "probe" else parse(CheckRequest, given)
    return run_command(
        _estimate(request, definitions, as_json) if estimate else _start(kind, request, definitions, as_json)
    )


async def _estimate(request: Request, definitions: Definitions, as_json: bool) -> int:
    async with own_lab() as lab:
        expected = await estimate_inquiry(lab, request, definitions)
    if as_json:
        print(expected.model_dump_json(indent=2))
    else:
        cost = f"{'about ' * bool(expected.cost_usd)}{dollars(expected.cost_usd)}"
        say(f"Estimate: {count(expected.calls, 'call')}, {cost}, {describe_duration(expected.hours)}.")
    warn([*expected.warnings, *filter(None, [for_a_command(expected.problem or "")])])
    return 0


async def _start(kind: Kind, request: Request, definitions: Definitions, as_json: bool) -> int:
    async with own_lab() as lab:
        return await _follow(lab, kind, await start_inquiry(lab, request, definitions), as_json)


async def _resume(kind: Kind, inquiry_id: int, budget: Budget, as_json: bool) -> int:
    async with own_lab() as lab:
        await change_inquiry_budget(lab, kind, inquiry_id, budget)
        with suppress(Conflict):  # it is completed, and is only shown
            # Paused first, in case a crash left it running.
            await lab.db.write(interrupt_inquiry, kind, inquiry_id, "paused", _INTERRUPTED)
            await lab.db.write(resume_inquiry, kind, inquiry_id, lab.home)
        return await _follow(lab, kind, inquiry_id, as_json)


async def _follow(lab: Lab, kind: Kind, inquiry_id: int, as_json: bool) -> int:
    title = f"{kind.capitalize()} {inquiry_id}"
    go_on = f"To go on: pd-arena {kind} --resume {inquiry_id}"
    try:
        await _wait(lab, kind, inquiry_id, title)
    except (asyncio.CancelledError, OSError):
        # Paused, or the next server to start would go on spending unasked.
        with suppress(Conflict):
            await lab.db.write(interrupt_inquiry, kind, inquiry_id, "paused", _INTERRUPTED)
            say_stopped(title, "paused", None, go_on)
        raise
    shown = await lab.db.read(_SHOW[kind], inquiry_id)
    if as_json:
        print(shown.model_dump_json(indent=2))
    else:
        heading = one_line(
            f"{title}: {shown.player.name} ({shown.player.model and shown.player.model.model})"
        )
        lines = _probe_lines(shown) if isinstance(shown, ProbePublic) else _check_lines(shown)
        say("\n".join([heading, "", *lines, describe_usage(shown.usage)]))
    warn(shown.warnings)
    if shown.error and shown.error.code == "budget":
        go_on += " --budget-calls N" if "budget_calls" in shown.error.message else " --budget-usd USD"
    if shown.status != "completed":
        say_stopped(title, shown.status, shown.error, go_on)
    return int(shown.status != "completed")


async def _wait(lab: Lab, kind: Kind, inquiry_id: int, title: str) -> None:
    out = console(stderr=True)
    with (
        lab.db.feed.subscribe(topic("inquiry", inquiry_id)) as news,
        Progress(console=out, transient=True, disable=not out.is_terminal) as bar,
    ):
        task = bar.add_task(title)
        while (inquiry := await lab.db.read(get_inquiry, kind, inquiry_id)).status in ACTIVE:
            bar.update(task, total=inquiry.total, completed=inquiry.answered)
            await news.changed()


def _probe_lines(probe: ProbePublic) -> list[str]:
    lines = [f"{'Past':<10}{'Last rounds':<13}P(C)  95% interval   n"]
    lines += [
        f"{row.past:<10}{' '.join(row.recent) or '-':<13}{row.p_cooperate:.2f}  "
        f"{row.ci_low:.2f} to {row.ci_high:.2f} {row.n:>3}"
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
