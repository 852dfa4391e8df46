"""An experiment's data as files."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from pd_arena.api.dependencies import Ctx, RowId
from pd_arena.experiments.exporting.formats import MEDIA_TYPES, Format
from pd_arena.experiments.exporting.tables import Table
from pd_arena.services.exports import export

router = APIRouter(prefix="/experiments", tags=["experiments"])

_FILE = {"schema": {"type": "string", "format": "binary"}}
_FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type.split(";")[0]: _FILE for media_type in MEDIA_TYPES.values()}}
}


@router.get("/{id:int}/export", response_class=StreamingResponse, responses=_FILES)
async def export_experiment(
    ctx: Ctx, id: RowId, format: Format = "csv", table: Table = "rounds"
) -> StreamingResponse:
    """Everything played so far, unfinished matches included. The rounds CSV imports back."""
    pieces = export(ctx, id, table, format)
    first = await anext(pieces)  # before the headers go out, so that an error is still a problem

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for piece in pieces:
            yield piece

    headers = {"Content-Disposition": f'attachment; filename="experiment-{id}-{table}.{format}"'}
    return StreamingResponse(whole(), headers=headers, media_type=MEDIA_TYPES[format])
