"""The files that `pd-arena run --out` and `Run.save` write, and `load` reads."""

import json
import tempfile
from pathlib import Path

from pydantic import ValidationError

from pd_arena.errors import Invalid
from pd_arena.experiments.results.document import Results
from pd_arena.publishing.manifest import DESIGN, EXPERIMENT, RESULTS
from pd_arena.schema import M, explain
from pd_arena.scripting.agents import read_file
from pd_arena.services.context import Context
from pd_arena.services.saved_runs import save_run
from pd_arena.views.experiments import ExperimentPublic


def prepare_folder(folder: Path) -> None:
    """Find out now, and not after a paid run, that nothing can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        why = "it is a file" if folder.is_file() else error.strerror
        raise Invalid(f"Cannot write in {folder} ({why}). Choose another folder.") from None


async def write_outputs(
    ctx: Context, experiment: ExperimentPublic, results: Results, folder: Path, keep: Path | None
) -> list[str]:
    """Write an experiment's files, and give their names. `keep` is the user's own, which is never replaced.

    The experiment and its results are read afresh, so that all the files show the same moment.
    """
    try:
        kept = [name for name in (DESIGN, EXPERIMENT, RESULTS) if keep and _same_file(folder / name, keep)]
        return await save_run(ctx, experiment.id, folder, kept)
    except OSError as error:
        raise Invalid(
            f"Cannot write in {folder} ({error.strerror}). The results are safe in the database: "
            f"fix that, and save them again, as with --extend {experiment.id}."
        ) from None


def read_saved(model: type[M], path: Path) -> M:
    try:
        return model.model_validate_json(read_file(path, None))
    except ValidationError as error:
        raise Invalid(f"{path} is not as PD Arena saved it. {explain(error.errors()[:1])}") from None


def read_saved_run(folder: Path) -> ExperimentPublic:
    """What a folder says of its experiment. One from the first release has only results, and gets the id 0."""
    if (folder / "experiment.json").is_file():
        return read_saved(ExperimentPublic, folder / "experiment.json")
    results = read_saved(Results, folder / "results.json")
    quality = results.quality
    counts = {"completed": quality.completed, "failed": quality.failed}
    calls = [json.loads(line) for line in read_file(folder / "calls.jsonl", None).splitlines()]
    answered = [call for call in calls if call["state"] == "answered"]
    costs = [call["cost_usd"] for call in answered]
    tokens = {name: sum(call[name] or 0 for call in answered) for name in ("input_tokens", "output_tokens")}
    known = sum(filter(None, costs))
    return ExperimentPublic.model_validate(
        {
            **dict.fromkeys(("error", "budget_usd", "budget_calls", "seed", "design")),
            "id": 0,
            "name": folder.resolve().name,
            "version": "0.1.0",
            "warnings": results.warnings,
            "status": "paused" if quality.unfinished else "completed",
            "progress": {
                **counts,
                "total": sum(counts.values()) + quality.unfinished,
                "cancelled": 0,
                "running": 0,
            },
            "usage": {
                "calls": len(answered),
                **tokens,
                "cost_usd": None if None in costs else known,
                "known_cost_usd": known,
            },
            "simulated": quality.simulated,
            "imported": False,
            "created_at": (folder / "results.json").stat().st_mtime,
        }
    )


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
