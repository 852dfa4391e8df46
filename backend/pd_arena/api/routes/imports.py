"""Games played elsewhere, from a CSV."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from pd_arena.api.bodies import file_body, read_file
from pd_arena.api.dependencies import TheLab
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.mapping import ColumnMapping, Word
from pd_arena.experiments.importing.preview import ImportPreview
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.runtime import imports
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment

router = APIRouter(prefix="/experiments/import", tags=["experiments"])

_CSV = file_body(
    "text/csv", "match,round,agent_a,agent_b,move_a,move_b\n1,1,dove,hawk,C,D\n1,2,dove,hawk,D,D\n"
)


class ImportRequest(ColumnMapping):
    name: Word = Field(None, description="The new experiment's name.")

    def mapping(self) -> ColumnMapping:
        return ColumnMapping(**self.model_dump(exclude={"name"}))


async def _read_csv(request: Request) -> bytes:
    for name in ColumnMapping.model_fields:
        if len(request.query_params.getlist(name)) > 1:  # all but the last would be dropped unseen
            raise Invalid(f"'{name}' is given more than once. Give it once, with commas between columns.")
    return await read_file(request, "a CSV file", MAX_CSV_BYTES)


@router.post("", status_code=201, openapi_extra=_CSV)
async def import_games(
    lab: TheLab, request: Request, asked: Annotated[ImportRequest, Query()]
) -> ExperimentPublic:
    """Makes a completed experiment of a CSV with a row for each round. All of it is stored, or none."""
    name = asked.name or "Imported games"
    experiment_id = await imports.import_games(lab, name, await _read_csv(request), asked.mapping())
    return await lab.db.read(show_experiment, experiment_id)


@router.post("/preview", openapi_extra=_CSV)
async def preview_import(
    lab: TheLab, request: Request, asked: Annotated[ImportRequest, Query()]
) -> ImportPreview:
    """Stores nothing. Guesses the columns that are not given, and says what would stop the import."""
    return await imports.preview_import(lab, await _read_csv(request), asked.mapping())
