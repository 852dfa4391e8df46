"""Before an experiment runs: presets and estimates."""

from typing import Annotated

from fastapi import APIRouter, Body

from pd_arena.api.dependencies import Ctx, RowId, WidePaging
from pd_arena.api.routes.experiments import DESIGN_EXAMPLE
from pd_arena.experiments.design import Design
from pd_arena.experiments.estimate import Estimate
from pd_arena.experiments.extension import Extension
from pd_arena.schema import Page
from pd_arena.services import estimates, presets
from pd_arena.services.presets import Preset

router = APIRouter(tags=["experiments"])


@router.get("/presets")
async def list_presets(ctx: Ctx, page: WidePaging) -> Page[Preset]:
    """Designs that are ready to post, as they are or edited."""
    return page.of(await presets.list_presets(ctx))


@router.post("/experiments/estimate")
async def estimate_experiment(
    ctx: Ctx, design: Annotated[Design, Body(examples=[DESIGN_EXAMPLE])]
) -> Estimate:
    """Plays nothing, and needs no key."""
    return await estimates.estimate_experiment(ctx, design)


@router.post("/experiments/{id:int}/estimate")
async def estimate_extension(
    ctx: Ctx, id: RowId, more: Annotated[Extension, Body(examples=[{"replicates": 10}])]
) -> Estimate:
    """What would be left to play after this extension. With `{}`, what is left now."""
    return await estimates.estimate_extension(ctx, id, more)
