"""`pd_arena.audit` and `score_audit`."""

import io
import os
from numbers import Integral
from pathlib import Path

import pandas as pd

from pd_arena.errors import Invalid
from pd_arena.experiments.audit_sheet import save_sheet
from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.experiments.rounds_table import unguard
from pd_arena.schema import parse
from pd_arena.scripting.agents import read_file
from pd_arena.scripting.runs import Run
from pd_arena.scripting.session import call, current_settings, warn
from pd_arena.services import audits
from pd_arena.services.audits import DEFAULT_SAMPLE, SampleRequest
from pd_arena.settings import Settings


def audit(
    run: Run | int,
    sample: int = DEFAULT_SAMPLE,
    *,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Draw a blind sample of a run's replies, and give the sheet. Fill its column `move` with C, D or N (no move).

    A run has one sample. Drawing again keeps it with its labels, and adds to it if `sample` is larger.
    `out` also saves the sheet as CSV, but never over one that holds labels.
    """
    (settings, experiment_id), asked = _stored(run), parse(SampleRequest, {"sample": sample, "seed": seed})
    warn(call(settings, lambda ctx: audits.draw_sample(ctx, experiment_id, asked)).warnings)
    sheet = call(settings, lambda ctx: audits.sheet_of(ctx, experiment_id))
    if out is not None:
        save_sheet(Path(out), sheet)
    return pd.read_csv(io.BytesIO(sheet), dtype=str, na_filter=False).map(unguard).astype({"round": int})


def score_audit(run: Run | int, sheet: str | os.PathLike[str] | pd.DataFrame) -> ReaderAudit:
    """Store the labels of a filled sheet, and give the reader's `error` rate with its interval, by kind and by rule."""
    settings, experiment_id = _stored(run)
    if isinstance(sheet, pd.DataFrame):
        data = sheet.to_csv(index=any(sheet.index.names), lineterminator="\r\n").encode(errors="replace")
    elif isinstance(sheet, str | os.PathLike):
        data = read_file(Path(sheet), MAX_CSV_BYTES)
    else:
        raise Invalid(f"A sheet is a path or a DataFrame, and not a {type(sheet).__name__}.")
    _, found = call(settings, lambda ctx: audits.score_sheet(ctx, experiment_id, data))
    warn(found.warnings)
    if isinstance(run, Run):
        vars(run).pop("_results", None)  # they are read again, now with the audit
    return found


def _stored(run: Run | int) -> tuple[Settings, int]:
    if isinstance(run, Run):
        run._require_stored("audited", "Load it into the database with 'pd-arena import', and audit that")
        return run._settings, run.id
    if not isinstance(run, Integral):
        raise Invalid(f"Give a run or its id, and not a {type(run).__name__}.")
    return current_settings(), int(run)
