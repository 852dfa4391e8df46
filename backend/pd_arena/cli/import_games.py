"""`pd-arena import`."""

from pathlib import Path

from pd_arena.cli.run_text import describe_results
from pd_arena.cli.running import command_context, run_command
from pd_arena.cli.terminal import console, one_line, room, say, warn
from pd_arena.errors import Invalid
from pd_arena.experiments.importing.mapping import ColumnMapping, ImportRequest
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.publishing.archives import runs_in
from pd_arena.publishing.loading import NotVerified
from pd_arena.schema import parse
from pd_arena.scripting.agents import read_file
from pd_arena.services import imports
from pd_arena.services.context import Context
from pd_arena.services.experiments import get_experiment
from pd_arena.services.results import results_of
from pd_arena.services.run_imports import asks_for_whole_run, import_run

_ADVICE = {
    "cooperate": "Say which symbol is which move with --cooperate and --defect.",
    "shape": "Say what one row holds with --shape.",
    "payoffs": "Give --payoffs as in 5,3,1,0.",
    "payoffs_b": "Give --payoffs-b as in 5,3,1,0.",
}


def import_games(file: Path, options: dict[str, str | None], as_json: bool) -> None:
    asked = parse(ImportRequest, options)
    whole = asks_for_whole_run(file, asked)
    data = b"" if whole else read_file(file / "rounds.csv" if file.is_dir() else file, MAX_CSV_BYTES)

    async def command() -> int:
        async with command_context() as ctx:
            if whole:
                for folder in runs_in(file) or [file]:
                    await _show(ctx, await _import_run(ctx, folder, asked.name), as_json)
            else:
                await _show(ctx, await _import_table(ctx, file, data, asked), as_json)
            return 0

    run_command(command())


async def _show(ctx: Context, experiment_id: int, as_json: bool) -> None:
    experiment = await get_experiment(ctx, experiment_id)
    warn(experiment.warnings)
    if as_json:
        print(experiment.model_dump_json())
    else:
        say(describe_results(experiment, await results_of(ctx, experiment_id), room(console())))


async def _import_run(ctx: Context, folder: Path, name: str | None) -> int:
    try:
        imported = await import_run(ctx, folder, name)
    except NotVerified as error:
        raise Invalid("\n".join(map(one_line, str(error).split("\n")))) from None
    for line in imported.repeat_notice or [imported.verification.summary] * imported.verification.ok:
        say(line, stderr=True)
    return imported.experiment.id


async def _import_table(ctx: Context, file: Path, data: bytes, asked: ImportRequest) -> int:
    try:
        return await imports.import_games(ctx, asked.name or file.stem, data, asked.mapping())
    except Invalid as error:
        raise Invalid(one_line(f"{file}: {_with_flags(error)}")) from None


def _with_flags(error: Invalid) -> str:
    if error.field not in ColumnMapping.model_fields:
        return str(error)
    flag = f"--{error.field.replace('_', '-')}"
    return f"{error.cause} {_ADVICE.get(error.field, f'Check {flag}, or correct the file.')}"
