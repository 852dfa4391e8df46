"""Labelling a blind sample of replies. No answer here tells how a reply was read; the figures are in the results."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Request, Response

from pd_arena.api.bodies import file_body, read_file
from pd_arena.api.dependencies import Ctx, RowId
from pd_arena.experiments.audit_sheet import BlindReply
from pd_arena.experiments.exporting.formats import MEDIA_TYPES
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.services import audits
from pd_arena.services.audits import LabelRequest, SampleRequest, StoredLabels
from pd_arena.views.audits import AuditSample

router = APIRouter(prefix="/experiments/{id}/audit", tags=["audits"])

Code = Annotated[str, Path(pattern="^item-[0-9a-f]{12}$", examples=["item-0123456789ab"])]

_CSV: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {"schema": {"type": "string", "format": "binary"}}}}
}


@router.get("")
async def get_audit(ctx: Ctx, id: RowId) -> AuditSample:
    """The sample's items and their labels so far. Before a draw it has no items."""
    return await audits.sample_of(ctx, id)


@router.post("")
async def draw_audit(
    ctx: Ctx, id: RowId, asked: Annotated[SampleRequest, Body(examples=[{"sample": 200}])]
) -> AuditSample:
    """Draws the sample. If there is one, it is kept with its labels, and a larger size adds to it."""
    return await audits.draw_sample(ctx, id, asked)


@router.delete("", status_code=204)
async def discard_audit(ctx: Ctx, id: RowId) -> None:
    """Deletes the sample and its labels."""
    await audits.discard_audit(ctx, id)


@router.get("/items/{code}")
async def get_audit_item(ctx: Ctx, id: RowId, code: Code) -> BlindReply:
    return await audits.reply_of(ctx, id, code)


@router.put("/items/{code}")
async def label_audit_item(
    ctx: Ctx, id: RowId, code: Code, given: Annotated[LabelRequest, Body(examples=[{"label": "C"}])]
) -> StoredLabels:
    """Safe to repeat. The move that was played stays as it is."""
    return await audits.set_label(ctx, id, code, given.label)


@router.get("/sheet", response_class=Response, responses=_CSV)
async def get_audit_sheet(ctx: Ctx, id: RowId) -> Response:
    """The sample as CSV, with the labels so far in the column `move`."""
    headers = {"Content-Disposition": f'attachment; filename="experiment-{id}-audit.csv"'}
    return Response(await audits.sheet_of(ctx, id), headers=headers, media_type=MEDIA_TYPES["csv"])


@router.post("/sheet", openapi_extra=file_body("text/csv", "item,move\nitem-0123456789ab,C\n"))
async def upload_audit_sheet(ctx: Ctx, id: RowId, request: Request) -> StoredLabels:
    """Stores all the labels of a CSV or .xlsx sheet, or none. An empty cell keeps the label that is stored."""
    data = await read_file(request, "an audit's sheet", MAX_CSV_BYTES)
    return await audits.label_from_sheet(ctx, id, data, scored=False)
