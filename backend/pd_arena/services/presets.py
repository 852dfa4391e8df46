"""The presets, and the form of each that this server can run."""

from typing import Literal

from pydantic import Field

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.presets import presets
from pd_arena.experiments.simulation import simulation_of
from pd_arena.schema import Public
from pd_arena.services.context import Context
from pd_arena.services.plans import ExperimentPlan, plan, require_playable


class Preset(Public):
    slug: str
    title: str
    description: str
    design: Design
    simulated_design: Design = Field(
        description="The same question put to the personas' rules. Needs no key."
    )
    simulated_note: str = Field(description="How `simulated_design` differs. Show it wherever that runs.")
    runnable: Literal["design", "simulated_design"] = Field(description="The one to offer on this server.")
    problem: str | None = Field(description="Why `design` cannot run here, and the fix.")


async def problem_with(ctx: Context, planned: ExperimentPlan) -> str | None:
    """Why a plan cannot be played on this server, or None if it can."""
    try:
        await require_playable(ctx.settings, planned)
    except Invalid as error:
        return str(error)
    return None


async def list_presets(ctx: Context) -> list[Preset]:
    return [await _preset(ctx, slug, design) for slug, design in presets().items()]


async def _preset(ctx: Context, slug: str, design: Design) -> Preset:
    simulation = simulation_of(design)
    try:
        problem = await problem_with(ctx, await plan(ctx, design))
    except Invalid as error:
        problem = str(error)
    return Preset(
        slug=slug,
        title=design.name,
        description=design.description or "",
        design=design,
        simulated_design=simulation.design,
        simulated_note=" ".join(simulation.changes),
        runnable="simulated_design" if problem else "design",
        problem=problem,
    )
