"""The recorded match of a real model."""

from fastapi import APIRouter, Response

from pd_arena.api.dependencies import TheLab
from pd_arena.store.recorded import load_recording, read_recording
from pd_arena.store.views.matches import MatchPublic, show_match

router = APIRouter(prefix="/matches", tags=["matches"])


@router.post(
    "/recorded",
    status_code=201,
    responses={200: {"model": MatchPublic, "description": "It was there already."}},
)
async def load_recorded_match(lab: TheLab, response: Response) -> MatchPublic:
    """A real model's match with all its calls, added on first use. It needs no key, and `origin` labels it."""
    match_id, added = await lab.db.write(load_recording, read_recording())
    response.status_code = 201 if added else 200
    return await lab.db.read(show_match, match_id)
