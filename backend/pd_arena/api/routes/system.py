"""Health, providers and reference lists."""

from fastapi import APIRouter

from pd_arena import __version__
from pd_arena.agents.definition import ModelChoice
from pd_arena.analysis.catalogue import METRICS, MetricInfo
from pd_arena.api.dependencies import Ctx, WidePaging
from pd_arena.errors import Invalid
from pd_arena.llm.endpoints import ProviderStatus, require_ready
from pd_arena.schema import Page, Public
from pd_arena.services import providers
from pd_arena.services.health import require_healthy

router = APIRouter(tags=["system"])


class Health(Public):
    status: str = "ok"
    version: str = __version__


class Providers(Page[ProviderStatus]):
    default_llm: str
    default_ready: bool


@router.get("/health")
async def get_health(ctx: Ctx) -> Health:
    """503, with the cause, while the database cannot be reached or the scheduler cannot start matches."""
    await require_healthy(ctx)
    return Health()


@router.get("/providers")
async def list_providers(ctx: Ctx, page: WidePaging) -> Providers:
    """Which providers are set up, and how to set up the others."""
    default = ctx.settings.default_llm
    try:
        require_ready(ctx.settings, ModelChoice(model=default))
        ready = True
    except Invalid:
        ready = False
    statuses = await providers.list_providers(ctx)
    return Providers(**dict(page.of(statuses)), default_llm=default, default_ready=ready)


@router.get("/metrics-catalogue")
async def list_metrics(page: WidePaging) -> Page[MetricInfo]:
    """What each metric means."""
    return page.of(list(METRICS))
