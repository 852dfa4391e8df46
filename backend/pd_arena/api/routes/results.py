"""What an experiment found."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from pd_arena.analysis.published import PUBLISHED, PublishedCurves
from pd_arena.api.dependencies import Ctx, RowId, Slug, WidePaging
from pd_arena.experiments.results.comparison import Comparison, ComparisonQuestion
from pd_arena.experiments.results.document import Results, Timeline
from pd_arena.experiments.results.evolution import Evolution, EvolutionQuestion
from pd_arena.experiments.results.pairs import Pairs, PairsQuestion
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.schema import Name, Page
from pd_arena.services import reports, results
from pd_arena.services.results import AgentCurve

router = APIRouter(tags=["results"])


@router.get("/experiments/{id}/results", response_model=Results)
async def get_results(ctx: Ctx, id: RowId) -> Response:
    """From the matches completed so far. `quality` and `warnings` tell of the others."""
    return Response(await results.results_text(ctx, id), media_type="application/json")


@router.get("/experiments/{id}/timelines")
async def list_timelines(
    ctx: Ctx, id: RowId, page: WidePaging, opponent: Name | None = None
) -> Page[Timeline]:
    """Each agent's cooperation over rounds, against one opponent or against all."""
    return page.of(await results.timelines_of(ctx, id, opponent))


@router.get("/experiments/{id}/compare")
async def compare(ctx: Ctx, id: RowId, question: Annotated[ComparisonQuestion, Query()]) -> Comparison:
    """Two agents (`a=tft&b=gtft`) or two levels (`factor=noise&a=0.05&b=0`), overall and per opponent."""
    return await results.compare(ctx, id, question)


@router.get("/experiments/{id}/pairs")
async def compare_pairs(ctx: Ctx, id: RowId, question: Annotated[PairsQuestion, Query()]) -> Pairs:
    """Every pair of agents, or of a factor's levels, with Holm's correction over the pairs."""
    return await results.compare_pairs(ctx, id, question)


@router.get("/experiments/{id}/strategies")
async def estimate_strategies(
    ctx: Ctx,
    id: RowId,
    agent: Annotated[str, Query(max_length=200, description="Left out: every agent.")] = "",
    candidates: Annotated[
        str, Query(max_length=4000, description="Names or policies' slugs, such as `ALLD,TFT,grim2`.")
    ] = "",
) -> Strategies:
    """The mixture of known strategies that best explains each agent's moves."""
    return await results.strategies_of(ctx, id, agent or None, candidates.split(",") if candidates else [])


@router.get("/agents/{slug}/curves")
async def list_agent_curves(ctx: Ctx, slug: Slug, page: WidePaging) -> Page[AgentCurve]:
    """From the agent's three latest experiments against Random opponents of several α."""
    return page.of(await results.agent_curves(ctx, slug))


@router.get("/published-curves")
async def get_published_curves() -> PublishedCurves:
    """Show the credit and the conditions with them."""
    return PUBLISHED


@router.get("/experiments/{id}/evolution")
async def get_evolution(ctx: Ctx, id: RowId, question: Annotated[EvolutionQuestion, Query()]) -> Evolution:
    """Replicator dynamics and the Moran process on a round robin's measured payoffs. It plays no match."""
    return await results.evolution_of(ctx, id, question)


@router.get("/experiments/{id}/report", response_class=HTMLResponse)
async def get_report(ctx: Ctx, id: RowId) -> HTMLResponse:
    """One file that opens offline, with the results and all that is needed to run the experiment again."""
    headers = {
        "Content-Disposition": f'attachment; filename="experiment-{id}-report.html"',
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    }
    return HTMLResponse(await reports.report_of(ctx, id), headers=headers)
