"""Rooms, as their owner runs them. The students' routes are in `seats.py`."""

import io
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from pd_arena.api.dependencies import MAX_ID, Code, Ctx, Paging, RowId
from pd_arena.api.origins import site_of
from pd_arena.experiments.estimate import Estimate
from pd_arena.rooms.plan import MOST_STAGES, MOST_STUDENTS, RoomRequest
from pd_arena.schema import Page
from pd_arena.services.rooms import stages, students
from pd_arena.services.rooms.stages import RoomChanges
from pd_arena.services.rooms.students import Naming
from pd_arena.views.rooms import RoomPublic, RoomSummary

router = APIRouter(prefix="/rooms", tags=["rooms"])

_EXAMPLE = {
    "name": "Monday",
    "game": {"rounds": 10},
    "schedule": ["peer", "grim", {"mixed": "wsls", "share": 0.5}],
}

Asked = Annotated[RoomRequest, Body(examples=[_EXAMPLE])]


async def _site(ctx: Ctx, request: Request) -> str:
    return site_of(request, ctx.settings)


Site = Annotated[str, Depends(_site)]


@router.post("", status_code=201)
async def create_room(ctx: Ctx, request: Request, site: Site, asked: Asked) -> RoomPublic:
    """Opens its lobby. Its budget is changed, and it is deleted, through its experiment."""
    code = await stages.create_room(ctx, asked)
    request.state.codes.trust(request, code)
    return await stages.get_room(ctx, code, site)


@router.post("/estimate")
async def estimate_room(
    ctx: Ctx, asked: Asked, size: Annotated[int, Query(alias="students", ge=1, le=MOST_STUDENTS)] = 30
) -> Estimate:
    """What its agents would take for a class of this size."""
    return await stages.estimate_room(ctx, asked, size)


@router.get("")
async def list_rooms(
    ctx: Ctx, page: Paging, experiment: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None
) -> Page[RoomSummary]:
    """Newest first."""
    return await stages.list_rooms(ctx, experiment, page.limit, page.offset)


@router.get("/{code}")
async def get_room(ctx: Ctx, code: Code, site: Site) -> RoomPublic:
    """It is fit for a projector: it holds no open move, and says who met a machine only after the reveal."""
    return await stages.get_room(ctx, code, site)


@router.get("/{code}/qr.svg", response_class=Response)
async def get_room_qr(ctx: Ctx, code: Code, site: Site) -> Response:
    """Its `join_url` as a QR code."""
    import segno

    drawn = segno.make_qr((await stages.get_room(ctx, code, site)).join_url, error="m")
    drawn.save(file := io.BytesIO(), kind="svg", light="white", omitsize=True, xmldecl=False)
    return Response(file.getvalue(), media_type="image/svg+xml")


@router.patch("/{code}")
async def change_room(
    ctx: Ctx, code: Code, site: Site, changes: Annotated[RoomChanges, Body(examples=[{"locked": True}])]
) -> RoomPublic:
    await stages.change_room(ctx, code, changes)
    return await stages.get_room(ctx, code, site)


@router.post("/{code}/next")
async def next_stage(
    ctx: Ctx,
    code: Code,
    site: Site,
    stage: Annotated[
        int | None, Query(ge=1, le=MOST_STAGES, description="The stage to start. With it, repeating is safe.")
    ] = None,
) -> RoomPublic:
    """Starts the next stage. Matches that are still being played end with the rounds that they have."""
    await stages.next_stage(ctx, code, stage)
    return await stages.get_room(ctx, code, site)


@router.post("/{code}/reveal")
async def reveal_room(ctx: Ctx, code: Code, site: Site) -> RoomPublic:
    """Ends the stage, if it is still being played, and tells everyone whom they have met."""
    await stages.reveal(ctx, code)
    return await stages.get_room(ctx, code, site)


@router.post("/{code}/close")
async def close_room(ctx: Ctx, code: Code, site: Site) -> RoomPublic:
    """Reveals the room, and ends it for good."""
    await stages.close_room(ctx, code)
    return await stages.get_room(ctx, code, site)


@router.patch("/{code}/students/{id}")
async def rename_student(
    ctx: Ctx,
    code: Code,
    id: RowId,
    site: Site,
    naming: Annotated[Naming, Body(examples=[{"nickname": "Blue"}])],
) -> RoomPublic:
    await students.rename_student(ctx, code, id, naming.nickname)
    return await stages.get_room(ctx, code, site)


@router.delete("/{code}/students/{id}")
async def remove_student(ctx: Ctx, code: Code, id: RowId, site: Site) -> RoomPublic:
    """Their key stops working, and their partner plays on against the filler. Their rounds stay."""
    await students.remove_student(ctx, code, id)
    return await stages.get_room(ctx, code, site)
