"""Checking the documents and the tables that sum a saved run up."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from pd_arena.agents.definition import OwnAgent
from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.exporting.formats import csv_rows
from pd_arena.experiments.exporting.summaries import table_of
from pd_arena.experiments.exporting.tables import Table
from pd_arena.experiments.importing.points import ASSUMED
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.stored import Digest, results_json
from pd_arena.experiments.rounds_table import unguard
from pd_arena.publishing.call_log import CallIndex
from pd_arena.publishing.comparing import compare
from pd_arena.publishing.files import read_bytes, read_document, read_rows, reading
from pd_arena.publishing.manifest import (
    DESIGN,
    EXPERIMENT,
    MANIFEST,
    RESULTS,
    STANDINGS,
    SUMMARY,
    describe_cells,
    reported_models,
)
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.table_checks import TableCheck
from pd_arena.publishing.verdict import Notes, Place
from pd_arena.schema import ACTIVE

_TABLES: dict[str, Table] = {SUMMARY: "summary", STANDINGS: "standings"}


def check_manifest(run: SavedRun, calls: CallIndex, notes: Notes) -> None:
    manifest, design = run.manifest, run.manifest.design
    sizes = [(cell.id, cell.matchup, cell.replicates) for cell in run.cells]
    cells, templates = describe_cells(sizes, designed=design is not None)
    expected = manifest.model_copy(
        update={
            "cells": cells,
            "templates": templates,
            "models": reported_models(calls.models),
            "agents": manifest.agents | (design.definitions if design else {}),
        }
    )
    for field in ("cells", "models", "agents", "templates"):
        saved, right = (each.model_dump(mode="json", include={field}) for each in (manifest, expected))
        if field == "agents":  # a design may define agents that never play
            right[field] = {slug: right[field][slug] for slug in saved[field]}
        compare(notes, Place(MANIFEST), saved, right, run.figures if field == "templates" else "changed")
    if design and DESIGN in manifest.files:
        with reading(DESIGN):
            text = read_bytes(run.folder, DESIGN).decode()
        written = write_design(design, manifest.agents, manifest.default_llm)
        compare(notes, Place(DESIGN), {"Its text": text}, {"Its text": written}, run.figures)


def check_experiment(run: SavedRun, calls: CallIndex, notes: Notes) -> None:
    manifest, design, experiment = run.manifest, run.manifest.design, run.experiment
    if experiment.status in ACTIVE:
        notes.differs(Place(EXPERIMENT), f"It is {experiment.status}, and such a run is never saved.")
    statuses = Counter(match.status for match in run.matches)
    counted = {name: statuses[name] for name in ("completed", "failed", "cancelled", "running")}
    expected = {
        "progress": {"total": sum(cell.replicates for cell in run.cells), **counted},
        "usage": calls.totals.usage,
        "seed": design and design.seed,
        "simulated": any(each.simulated for cell in run.cells for each in (cell.matchup.a, cell.matchup.b)),
        "imported": (design is None and not experiment.room) or experiment.elsewhere is not None,
        "own_agents": {
            slug: _json(each) for slug, each in manifest.agents.items() if isinstance(each, OwnAgent)
        },
        "design": _json(design),
    }
    saved = {name: getattr(experiment, name, None) for name in expected}
    with reading(EXPERIMENT):  # read as a design, so that a field that it predates has its default
        saved["design"] = saved["design"] and _json(Design.model_validate(saved["design"]))
    compare(notes, Place(EXPERIMENT), saved, expected)


def check_results(
    run: SavedRun, digests: Mapping[int, Digest], audit: ReaderAudit | None, notes: Notes
) -> None:
    assumed = [warning for warning in run.experiment.warnings if ASSUMED in warning]
    precision = run.manifest.design.precision if run.manifest.design else None
    text = results_json(
        [cell.analysed for cell in run.cells], digests, assumed, precision=precision, audit=audit
    )
    compare(
        notes,
        Place(RESULTS),
        read_document(run.folder, RESULTS, dict[str, Any]),
        json.loads(text),
        run.figures,
    )
    results = Results.model_validate_json(text)
    for name, table in _TABLES.items():
        schema, page = table_of(results, table)
        header, *rows = read_rows(run.folder, name)
        check = TableCheck(name, list(map(unguard, header)), schema, notes, run.figures)
        check.rows(Place(name), rows, list(csv_rows(schema, page)), numbered="row")


def _json(model: BaseModel | None) -> Any:
    return model and model.model_dump(mode="json")
