"""Games played elsewhere, from CSV, JSON Lines, Parquet or an .xlsx workbook."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from pd_arena.api.bodies import file_body, read_file
from pd_arena.api.dependencies import Ctx
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.mapping import ColumnMapping, ImportRequest
from pd_arena.experiments.importing.preview import ImportPreview
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.services import experiments, imports
from pd_arena.views.experiments import ExperimentPublic

router = APIRouter(prefix="/experiments/import", tags=["experiments"])

_CSV = file_body(
    "text/csv", "match,round,agent_a,agent_b,move_a,move_b\n1,1,dove,hawk,C,D\n1,2,dove,hawk,D,D\n"
)


async def _read_games(request: Request) -> bytes:
    for name in ColumnMapping.model_fields:
        if len(request.query_params.getlist(name)) > 1:  # all but the last would be dropped unseen
            raise Invalid(f"'{name}' is given more than once. Give it once, with commas between columns.")
    return await read_file(request, "a file of games", MAX_CSV_BYTES)


@router.post("", status_code=201, openapi_extra=_CSV)
async def import_games(
    ctx: Ctx, request: Request, asked: Annotated[ImportRequest, Query()]
) -> ExperimentPublic:
    """Makes a completed experiment of a CSV, JSON Lines, Parquet or .xlsx file. All of it is stored, or none."""
    name = asked.name or "Imported games"
    experiment_id = await imports.import_games(ctx, name, await _read_games(request), asked.mapping())
    return await experiments.get_experiment(ctx, experiment_id)


@router.post("/preview", openapi_extra=_CSV)
async def preview_import(
    ctx: Ctx, request: Request, asked: Annotated[ImportRequest, Query()]
) -> ImportPreview:
    """Stores nothing. Guesses the columns that are not given, and says what would stop the import."""
    return await imports.preview_import(ctx, await _read_games(request), asked.mapping())
