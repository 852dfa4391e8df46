"""What an experiment found."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from pd_arena.analysis.published import PUBLISHED, PublishedCurves
from pd_arena.api.dependencies import Ctx, RowId, Slug, WidePaging
from pd_arena.experiments.results.comparison import Comparison, ComparisonQuestion
from pd_arena.experiments.results.document import Outline, Results, Timeline
from pd_arena.experiments.results.evolution import Evolution, EvolutionQuestion
from pd_arena.experiments.results.pairs import Pairs, PairsQuestion
from pd_arena.experiments.results.selection import LEVEL_HELP, Narrowing, Values
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.schema import Name, Page
from pd_arena.services import reports, results
from pd_arena.services.results import AgentCurve

router = APIRouter(tags=["results"])

Levels = Annotated[Values | None, Query(description=LEVEL_HELP)]

_MOST_SENT_WHOLE = 4_000_000  # bytes


@router.get("/experiments/{id}/results", response_model=Results)
async def get_results(ctx: Ctx, id: RowId, narrowing: Annotated[Narrowing, Query()]) -> Response:
    """From the matches completed so far. `quality` and `warnings` tell of the others.

    The parameters leave rows and metrics out, and change no figure.
    """
    pieces = await results.results_pieces(ctx, id, narrowing)
    if (size := sum(map(len, pieces))) < _MOST_SENT_WHOLE:
        return Response(b"".join(pieces), media_type="application/json")
    return StreamingResponse(
        iter(pieces), headers={"Content-Length": str(size)}, media_type="application/json"
    )


@router.get("/experiments/{id}/outline")
async def get_outline(ctx: Ctx, id: RowId) -> Outline:
    """The players and conditions that results can be narrowed to. It reads no match."""
    return (await results.layout_for(ctx, id)).outline


@router.get("/experiments/{id}/timelines")
async def list_timelines(
    ctx: Ctx, id: RowId, page: WidePaging, opponent: Name | None = None, level: Levels = None
) -> Page[Timeline]:
    """Each agent's cooperation over rounds, against one opponent or against all."""
    found = page.of(await results.timeline_texts(ctx, id, opponent, level or []))
    return Page(items=[Timeline.model_validate_json(each) for each in found.items], total=found.total)


@router.get("/experiments/{id}/compare")
async def compare(ctx: Ctx, id: RowId, question: Annotated[ComparisonQuestion, Query()]) -> Comparison:
    """Two agents (`a=tft&b=gtft`) or two levels (`factor=noise&a=0.05&b=0`), overall and per opponent."""
    return await results.compare(ctx, id, question)


@router.get("/experiments/{id}/pairs")
async def compare_pairs(ctx: Ctx, id: RowId, question: Annotated[PairsQuestion, Query()]) -> Pairs:
    """Every pair of agents, or of a factor's levels, with Holm's correction over the pairs."""
    return await results.compare_pairs(ctx, id, question)


@router.get("/experiments/{id}/strategies", response_model=Strategies)
async def estimate_strategies(
    ctx: Ctx,
    id: RowId,
    agent: Annotated[str, Query(max_length=200, description="Left out: every agent.")] = "",
    candidates: Annotated[
        str, Query(max_length=4000, description="Names or policies' slugs, such as `ALLD,TFT,grim2`.")
    ] = "",
    level: Levels = None,
) -> Response:
    """The mixture of known strategies that best explains each agent's moves."""
    names = candidates.split(",") if candidates else []
    text = await results.strategies_text(ctx, id, agent or None, names, levels=level or [])
    return Response(text, media_type="application/json")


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
