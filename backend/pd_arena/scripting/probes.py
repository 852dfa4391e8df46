"""`pd_arena.probe`, and the probe that it returns."""

from collections.abc import Mapping
from contextlib import aclosing
from typing import Any

import pandas as pd

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.probes.requests import ProbeRequest
from pd_arena.schema import parse
from pd_arena.scripting.agents import GivenAgents
from pd_arena.scripting.designs import AgentLike, plain, word_of
from pd_arena.scripting.following import INTERRUPTED, play_until_stopped
from pd_arena.scripting.session import StopReason, call, current_settings, progress_bar, show_progress, warn
from pd_arena.services import probes
from pd_arena.services.context import Context
from pd_arena.services.streams import follow_probe
from pd_arena.views.probes import ProbePublic


class ProbeResult:
    """What an agent did in each situation of a probe, and the known strategies that are most like it."""

    def __init__(self, shown: ProbePublic) -> None:
        self.id = shown.id
        self.status = shown.status
        self.error = StopReason.of(shown.error)
        self.warnings = shown.warnings
        self.usage = shown.usage
        self.agent = shown.agent
        self.policy = shown.policy
        self.nearest = shown.nearest
        self.fidelity, self.explained, self.verdict = shown.fidelity, shown.explained, shown.verdict
        rows = (
            row.model_dump(exclude={"questions"}) | {"recent": " ".join(row.recent)} for row in shown.table
        )
        self.table = pd.DataFrame(rows).astype(dict.fromkeys(("p_cooperate", "ci_low", "ci_high"), float))

    def __repr__(self) -> str:
        nearest = ", ".join(f"{each.name} ({each.agreement:.3f})" for each in self.nearest)
        lines = [
            f"Probe {self.id} of {self.agent}: {self.status}",
            f"Nearest known strategies: {nearest or 'none'}.",
        ]
        lines += [f"Its distilled copy is the agent {self.policy}."] * bool(self.policy)
        return "\n".join([*lines, *filter(None, [self.verdict, self.error])])


def probe(
    agent: AgentLike | None = None,
    *,
    depth: int | None = None,
    samples: int | None = None,
    game: Mapping[str, Any] | None = None,
    llm: str | Mapping[str, Any] | None = None,
    seed: int | None = None,
    budget_usd: float | None = None,
    budget_calls: int | None = None,
    resume: int | None = None,
) -> ProbeResult:
    """Ask a persona or your own agent for its move after every history of `depth` rounds, and distil its rule.

    With `resume`, go on with that probe. It then takes only a new budget, and the agent if that is a function.
    """
    options: dict[str, Any] = {"depth": depth, "samples": samples, "game": game, "llm": llm, "seed": seed}
    options |= {"budget_usd": budget_usd, "budget_calls": budget_calls}
    asked = {name: plain(value) for name, value in options.items() if value is not None}
    if resume is None and agent is None:
        raise Invalid("Name the agent to probe, as in probe('forgiving').")
    if resume is not None and asked.keys() - Budget.model_fields.keys():
        raise Invalid("A probe is resumed as it was started. Give it at most a new budget.")
    given = GivenAgents(current_settings())
    slugs = given.seats(word_of(agent)) if agent else []
    warn(given.warnings)

    async def start(ctx: Context) -> int:
        if resume is None:
            return await probes.start_probe(
                ctx, parse(ProbeRequest, {**asked, "agent": slugs[0]}), given.definitions
            )
        await probes.take_up_probe(ctx, "probe", resume, parse(Budget, asked), INTERRUPTED)
        return resume

    async def watch(ctx: Context, probe_id: int) -> None:
        with progress_bar("situations") as bar:
            async with aclosing(follow_probe(ctx, "probe", probe_id)) as states:
                async for progress in states:
                    show_progress(bar, progress.completed, progress.total)

    async def pause(ctx: Context, probe_id: int) -> None:
        await probes.interrupt_probe(ctx, "probe", probe_id, "paused", INTERRUPTED)

    async def work(ctx: Context) -> ProbePublic:
        probe_id, _ = await play_until_stopped(ctx.pinned(), start, watch, pause)
        return await probes.get_probe(ctx, probe_id)

    found = ProbeResult(call(given.settings, work, given.functions))
    stopped = (
        f"Probe {found.id} is {found.status}. {found.error or ''} To go on, give probe() resume={found.id}."
    )
    warn([*found.warnings, *[stopped] * (found.status != "completed")])
    return found
