"""An experiment saved whole, as a zip file: getting one, verifying one and importing one."""

import asyncio
import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from pd_arena.api.bodies import MB, read_file
from pd_arena.api.dependencies import Ctx, RowId
from pd_arena.publishing.archives import MAX_ZIP_BYTES
from pd_arena.publishing.verdict import Verification
from pd_arena.publishing.verification import verify_saved
from pd_arena.schema import Name
from pd_arena.services import run_imports, saved_runs
from pd_arena.services.run_imports import ImportedRun

router = APIRouter(tags=["experiments"])

_ZIP = "application/zip"
_BYTES = {"schema": {"type": "string", "format": "binary", "minLength": 22}}  # an empty zip file's
_ZIP_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}
_ZIP_ANSWER: dict[int | str, dict[str, Any]] = {200: {"content": {_ZIP: _BYTES}}}


async def _read_zip(request: Request) -> IO[bytes]:
    return io.BytesIO(await read_file(request, "a saved run's zip file", MAX_ZIP_BYTES))


@router.get("/experiments/{id:int}/saved-run", response_class=StreamingResponse, responses=_ZIP_ANSWER)
async def get_saved_run(ctx: Ctx, id: RowId) -> StreamingResponse:
    """The folder that `pd-arena run --out` writes. An experiment that is playing must be paused first."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        await saved_runs.save_zip(ctx, id, file)
        closing = stack.pop_all()

    def pieces() -> Iterator[bytes]:
        with closing:
            file.seek(0)
            yield from iter(partial(file.read, MB), b"")

    headers = {
        "Content-Disposition": f'attachment; filename="experiment-{id}.zip"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(pieces(), headers=headers, media_type=_ZIP)


@router.post("/saved-runs/verify", openapi_extra=_ZIP_BODY)
async def verify_saved_run(request: Request) -> Verification:
    """Checks that a saved run's figures follow from its design and its raw replies. Stores nothing."""
    return await asyncio.to_thread(verify_saved, await _read_zip(request))


@router.post(
    "/saved-runs/import", status_code=201, openapi_extra=_ZIP_BODY, responses={200: {"model": ImportedRun}}
)
async def import_saved_run(
    ctx: Ctx, request: Request, response: Response, name: Annotated[Name | None, Query()] = None
) -> ImportedRun:
    """Stores a saved run whole, if it verifies. For one that is already here the status is 200."""
    imported = await run_imports.import_run(ctx, await _read_zip(request), name)
    response.status_code = 201 if imported.new else 200
    return imported
