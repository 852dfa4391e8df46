"""The standard battery, and the models that have been through it."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi.responses import HTMLResponse
from pydantic import Field

from pd_arena.api.dependencies import MAX_ID, Ctx, WidePaging
from pd_arena.probes.battery import BatteryRequest
from pd_arena.probes.card_differences import ModelDifferences
from pd_arena.probes.card_figures import FIGURES, FigureInfo
from pd_arena.probes.cards import ModelCard
from pd_arena.schema import Name, Page
from pd_arena.services import batteries, models
from pd_arena.services.batteries import BatteryEstimate
from pd_arena.services.experiments import get_experiment
from pd_arena.views.experiments import ExperimentPublic

router = APIRouter(tags=["models"])

Request = Annotated[BatteryRequest, Body(examples=[{"model": "gpt-6-luna", "budget_usd": 2}])]
Among = Annotated[
    list[Annotated[int, Field(ge=0, le=MAX_ID)]],
    Query(alias="experiment", max_length=1000, description="Only these batteries. Left out: all."),
]


@router.post("/batteries/estimate")
async def estimate_battery(ctx: Ctx, request: Request) -> BatteryEstimate:
    """What a whole battery would take. It calls no model."""
    return await batteries.estimate_battery(ctx, request)


@router.post("/batteries", status_code=201)
async def create_battery(ctx: Ctx, request: Request) -> ExperimentPublic:
    """Starts playing and answers at once. The experiment's routes follow, pause, resume and delete it."""
    return await get_experiment(ctx, await batteries.start_battery(ctx, request))


@router.get("/batteries")
async def list_batteries(ctx: Ctx, page: WidePaging) -> Page[ExperimentPublic]:
    """Finished or not, newest first."""
    return page.of(await batteries.list_batteries(ctx))


@router.get("/models")
async def list_models(ctx: Ctx, page: WidePaging) -> Page[ModelCard]:
    """A card for each completed battery, run here or imported, by the model's name."""
    return page.of(await models.list_models(ctx))


@router.get("/models/figures")
async def list_model_figures(page: WidePaging) -> Page[FigureInfo]:
    """What each figure on a card means."""
    return page.of(FIGURES)


@router.get("/models/compare")
async def compare_models(ctx: Ctx, figure: Name = "cooperation", among: Among = []) -> ModelDifferences:  # noqa: B006
    """Every pair of models on one figure, with Holm's correction over the pairs."""
    return await models.compare_models(ctx, figure, among)


@router.get("/models/report", response_class=HTMLResponse)
async def get_models_report(ctx: Ctx, among: Among = []) -> HTMLResponse:  # noqa: B006
    """The cards and their differences as one file that opens offline."""
    headers = {
        "Content-Disposition": 'attachment; filename="models.html"',
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    }
    return HTMLResponse(await models.models_page(ctx, among), headers=headers)
