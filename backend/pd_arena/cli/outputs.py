"""The files that `pd-arena run --out` writes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pd_arena.errors import Invalid
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.exporting.formats import Format
from pd_arena.experiments.exporting.tables import Table
from pd_arena.experiments.results.document import Results
from pd_arena.runtime.exports import export
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.results import report_of
from pd_arena.store.experiments import design_of
from pd_arena.store.rows import get
from pd_arena.store.tables.games import Experiment
from pd_arena.store.views.experiments import ExperimentPublic

_TABLES: dict[str, tuple[Table, Format]] = {
    "rounds.csv": ("rounds", "csv"),
    "matches.csv": ("matches", "csv"),
    "calls.jsonl": ("calls", "jsonl"),
}


def prepare_folder(folder: Path) -> None:
    """Find out now, and not after a paid run, that nothing can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        why = "it is a file" if folder.is_file() else error.strerror
        raise Invalid(f"Cannot write in {folder} ({why}). Choose another folder for --out.") from None


async def write_outputs(
    lab: Lab, experiment: ExperimentPublic, results: Results, folder: Path, keep: Path
) -> list[str]:
    """The names written. `keep` is the user's own file, which is never replaced."""
    row = await lab.db.read(get, Experiment, experiment.id)
    texts = {
        "results.json": results.model_dump_json(),
        "design.yaml": write_design(design_of(row), row.roster, row.default_llm),
        "report.html": await report_of(lab, experiment.id),
    }
    try:
        texts = {name: text for name, text in texts.items() if not _same_file(folder / name, keep)}
        for name, text in texts.items():
            with _replacing(folder / name) as file:
                file.write(text.encode())
        for name, (table, form) in _TABLES.items():
            with _replacing(folder / name) as file:
                async for piece in export(lab, experiment.id, table, form):
                    file.write(piece)
    except OSError as error:
        raise Invalid(
            f"Cannot write in {folder} ({error.strerror}). The results are safe in the database: "
            f"mend that, and run the command again with --extend {experiment.id}."
        ) from None
    return [*texts, *_TABLES]


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """No half-written table is left to pass for a whole one."""
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
