"""Saving an experiment whole, as a folder or a zip file whose files all show the same moment."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.db.rows import count, get
from pd_arena.db.tables.calls import Call, Ledger
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow, MemoryRow
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import Conflict, Invalid, NotFound
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.exporting.formats import Format, Schema, open_writer
from pd_arena.experiments.exporting.redaction import Redactor, redactor_of
from pd_arena.experiments.exporting.tables import Table, columns_of, kind_of, page_of
from pd_arena.jobs.status import probes_of
from pd_arena.llm.reading import READER_VERSION
from pd_arena.publishing import manifest as names
from pd_arena.publishing.archives import pack
from pd_arena.publishing.call_log import CallIndex
from pd_arena.publishing.files import hash_of, read_manifest
from pd_arena.publishing.manifest import Manifest, SavedMemory, SavedProbe, describe_cells, reported_models
from pd_arena.schema import ACTIVE
from pd_arena.services.context import Context
from pd_arena.services.exports import call_rows, export
from pd_arena.services.reports import report_of
from pd_arena.services.results import results_text
from pd_arena.services.summaries import look_up
from pd_arena.views.audits import audit_record
from pd_arena.views.experiments import cells_of, show_experiment
from pd_arena.views.probes import findings_of

_TRIES = 3
_MEMORIES_A_PAGE = 100
_TABLES: dict[str, tuple[Table, Format]] = {
    names.ROUNDS: ("rounds", "csv"),
    names.MATCHES: ("matches", "csv"),
    names.CALLS: ("calls", "jsonl"),
    names.SUMMARY: ("summary", "csv"),
    names.STANDINGS: ("standings", "csv"),
}


async def save_run(ctx: Context, experiment_id: int, folder: Path, kept: Collection[str] = ()) -> list[str]:
    """Write an experiment's files, and give their names. Those `kept` are the user's own, and stay as they are.

    Nothing in the folder is replaced until all the new files are whole.
    """
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
        drafts = Path(scratch)
        written = await _write_snapshot(ctx, experiment_id, drafts, kept)
        with suppress(Invalid, NotFound):  # such as the audit of another run that was saved here
            for name in read_manifest(folder).files.keys() & set(names.OPTIONAL) - {*written, *kept}:
                (folder / name).unlink(missing_ok=True)
        for name in written:
            (drafts / name).replace(folder / name)
    return written


async def save_zip(ctx: Context, experiment_id: int, target: IO[bytes]) -> None:
    with tempfile.TemporaryDirectory(prefix="pd-arena-") as scratch:
        written = await _write_snapshot(ctx, experiment_id, Path(scratch), ())
        await asyncio.to_thread(pack, Path(scratch), written, target)


async def _write_snapshot(ctx: Context, experiment_id: int, folder: Path, kept: Collection[str]) -> list[str]:
    """The files take many transactions to read, so they are written again if anything changed meanwhile."""
    for _ in range(_TRIES):
        before = await ctx.db.read(_stamp, experiment_id)
        written = await _write_files(ctx, experiment_id, folder, kept)
        if await ctx.db.read(_stamp, experiment_id) == before:
            return written
    raise Conflict(
        f"Experiment {experiment_id} keeps changing, as it does while its last replies come in. Try again shortly."
    )


def _stamp(session: Session, experiment_id: int) -> list[object]:
    experiment = get(session, Experiment, experiment_id)
    if experiment.status in ACTIVE:
        raise Conflict(
            f"Experiment {experiment_id} is still playing, so its files would not agree with each other. "
            f"{'Close its room' if experiment.room else 'Pause it or let it finish'}, and then save it."
        )
    if not count(session, CellRow, CellRow.experiment_id == experiment_id):
        raise Conflict(
            f"Experiment {experiment_id} is a room in which nobody played, so there is nothing to save."
        )
    probes = [(each.status, each.answered) for each in probes_of(session, experiment)]
    calls = count(session, Call, Call.ledger_id == experiment.ledger_id)
    ledger = get(session, Ledger, experiment.ledger_id)
    return [dict(experiment), dict(ledger), calls, probes, look_up(session, experiment_id, "").stamp]


async def _write_files(ctx: Context, experiment_id: int, folder: Path, kept: Collection[str]) -> list[str]:
    redactor, experiment = redactor_of(ctx.settings), await ctx.db.read(get, Experiment, experiment_id)
    texts = await ctx.db.read(_documents, experiment, redactor)
    texts[names.RESULTS] = await results_text(ctx, experiment_id)
    texts[names.REPORT] = await report_of(ctx, experiment_id)
    texts = {name: text for name, text in texts.items() if name not in kept}
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    streams = {name: export(ctx, experiment_id, *table) for name, table in _TABLES.items()}
    if names.PROBES in texts:
        streams[names.PROBE_CALLS] = _paged(ctx, _probe_calls, experiment, redactor)
    if any(agent.has_memory for agent in experiment.own_agents.values()):
        streams[names.MEMORY] = _paged(ctx, _memories, experiment, redactor)
    for name, pieces in streams.items():
        with (folder / name).open("wb") as file:
            async for piece in pieces:
                file.write(piece)
    cells = await ctx.db.read(cells_of, experiment_id)
    await asyncio.to_thread(_write_manifest, folder, [*texts, *streams], experiment, cells)
    return [*texts, *streams, names.MANIFEST]


def _documents(session: Session, experiment: Experiment, redactor: Redactor) -> dict[str, str]:
    shown = show_experiment(session, experiment.id)
    shown.error = redactor.reason(shown.error)
    unsaved = {"resume_elsewhere", "questions_left"}
    texts = {names.EXPERIMENT: shown.model_dump_json(exclude=unsaved, indent=1)}
    if experiment.design:
        texts[names.DESIGN] = write_design(experiment.design, experiment.roster, experiment.default_llm)
    if record := audit_record(session, experiment.id):
        texts[names.AUDIT] = record.model_dump_json(indent=1)
    probes = [
        SavedProbe(
            id=probe.id,
            status=probe.status,
            error=redactor.reason(probe.error),
            script=probe.script,
            findings=dict(sorted(findings_of(session, probe.id).items())),
        )
        for probe in probes_of(session, experiment)
    ]
    if probes:
        dumped = TypeAdapter(list[SavedProbe]).dump_json(probes, indent=1, exclude_computed_fields=True)
        texts[names.PROBES] = dumped.decode()
    return texts


def _write_manifest(folder: Path, files: list[str], experiment: Experiment, cells: list[CellRow]) -> None:
    index = CallIndex()
    for name in {names.CALLS, names.PROBE_CALLS}.intersection(files):
        index.read(folder, name)
    sizes = [(cell.id, cell.matchup, cell.replicates) for cell in cells]
    saved_cells, templates = describe_cells(sizes, designed=experiment.design is not None)
    manifest = Manifest(
        format=names.FORMAT,
        version=__version__,
        reader=READER_VERSION,
        files={name: hash_of(folder / name) for name in sorted(files)},
        models=reported_models(index.models),
        design=experiment.design,
        default_llm=experiment.default_llm,
        agents=experiment.roster,
        templates=templates,
        cells=saved_cells,
    )
    (folder / names.MANIFEST).write_bytes(
        manifest.model_dump_json(indent=1, exclude_computed_fields=True).encode()
    )


# Gives the lines that follow a position, and the position of the last. None is the start.
_ReadPage = Callable[[Session, Experiment, Redactor, Any], tuple[bytes, Any] | None]


async def _paged(
    ctx: Context, read: _ReadPage, experiment: Experiment, redactor: Redactor
) -> AsyncIterator[bytes]:
    position = None
    while found := await ctx.db.read(read, experiment, redactor, position):
        lines, position = found
        yield lines


def _probe_calls(
    session: Session, experiment: Experiment, redactor: Redactor, after: int | None
) -> tuple[bytes, int] | None:
    query = select(Call, Probe.agent).join(Probe, col(Probe.id) == Call.owner_id)
    query = query.where(Call.ledger_id == experiment.ledger_id, Call.owner_kind == "inquiry")
    rows = call_rows(session, query, after or 0, lambda agent: {"agent_a": agent}, redactor)
    columns = ["probe" if name == "match" else name for name in columns_of("calls", ())]
    schema = Schema({name: kind_of(name) for name in columns}, {})
    return (open_writer("jsonl", schema).write(page_of(schema, rows)), rows[-1]["call"]) if rows else None


def _memories(
    session: Session, experiment: Experiment, redactor: Redactor, after: tuple[int, str, int] | None
) -> tuple[bytes, tuple[int, str, int]] | None:
    key = col(MemoryRow.match_id), col(MemoryRow.seat), col(MemoryRow.round)
    cell = select(MatchRow.cell_id).where(MatchRow.id == MemoryRow.match_id).scalar_subquery()
    own = select(CellRow.id).where(CellRow.experiment_id == experiment.id)
    query = select(MemoryRow).where(sa.tuple_(*key) > (after or (0, "", 0)), cell.in_(own))
    rows = session.exec(query.order_by(*key).limit(_MEMORIES_A_PAGE)).all()
    saved = (
        SavedMemory.model_validate(
            {**dict(row), "match": row.match_id, "value": row.value and redactor.text(row.value)}
        )
        for row in rows
    )
    lines = "".join(f"{json.dumps(each.model_dump())}\n" for each in saved).encode()
    return (lines, (rows[-1].match_id, rows[-1].seat, rows[-1].round)) if rows else None
