"""An experiment's methods paragraph."""

from fastapi import APIRouter

from pd_arena.api.dependencies import Ctx, RowId
from pd_arena.services.methods import Methods, methods_of

router = APIRouter(tags=["results"])


@router.get("/experiments/{id}/methods")
async def get_methods(ctx: Ctx, id: RowId) -> Methods:
    """What was done, written from the design and from what the providers reported, to go into a paper."""
    return await methods_of(ctx, id)
