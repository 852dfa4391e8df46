"""The presets, and the form of each that this server can run."""

from typing import Literal

from pydantic import Field

from pd_arena.errors import Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.presets import presets
from pd_arena.experiments.simulation import simulation_of
from pd_arena.runtime.experiments import plan
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.matches import require_providers
from pd_arena.schema import Public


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
    problem: str | None = Field(description="Why `design` cannot run here, and the mend.")


async def list_presets(lab: Lab) -> list[Preset]:
    return [await _preset(lab, slug, design) for slug, design in presets().items()]


async def _preset(lab: Lab, slug: str, design: Design) -> Preset:
    simulation, problem = simulation_of(design), None
    try:
        require_providers(lab.settings, (await plan(lab, design)).matchups)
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
