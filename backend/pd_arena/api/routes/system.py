"""Health, providers and reference lists."""

from fastapi import APIRouter

from pd_arena import __version__
from pd_arena.agents.model_choice import ModelChoice
from pd_arena.analysis.catalogue import METRICS, MetricInfo
from pd_arena.api.dependencies import TheLab, WidePaging
from pd_arena.errors import Invalid
from pd_arena.llm.endpoints import ProviderStatus, provider_statuses, require_ready
from pd_arena.schema import Public
from pd_arena.store.engine import ping
from pd_arena.store.rows import Page

router = APIRouter(tags=["system"])


class Health(Public):
    status: str = "ok"
    version: str = __version__


class Providers(Page[ProviderStatus]):
    default_llm: str
    default_ready: bool


@router.get("/health")
async def get_health(lab: TheLab) -> Health:
    """503 while the database cannot be reached."""
    await lab.db.read(ping)
    return Health()


@router.get("/providers")
async def list_providers(lab: TheLab, page: WidePaging) -> Providers:
    """Which providers are set up, and how to set up the others."""
    default = lab.settings.default_llm
    try:
        require_ready(lab.settings, ModelChoice(model=default))
        ready = True
    except Invalid:
        ready = False
    return Providers(
        **dict(page.of(provider_statuses(lab.settings))), default_llm=default, default_ready=ready
    )


@router.get("/metrics-catalogue")
async def list_metrics(page: WidePaging) -> Page[MetricInfo]:
    """What each metric means."""
    return page.of(list(METRICS))
