"""Importing a saved run whole, as an experiment that was run elsewhere."""

import asyncio
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, SQLModel, col, select

from pd_arena.calls.budgets import Ending, charge, open_ledger
from pd_arena.calls.failures import lost_state
from pd_arena.db.rows import add, insert_matches, table
from pd_arena.db.tables.calls import Call, Ledger
from pd_arena.db.tables.games import IMPORTED, CellRow, Experiment, Match, MemoryRow, TurnRow, new_cell
from pd_arena.db.tables.probes import FindingRow, Probe
from pd_arena.experiments.elsewhere import Elsewhere
from pd_arena.experiments.importing.mapping import ColumnMapping, ImportRequest
from pd_arena.probes.requests import questions_of
from pd_arena.publishing.archives import is_saved_run, opened, runs_in
from pd_arena.publishing.call_log import SavedCall
from pd_arena.publishing.loading import LoadedRun, load_run
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.verdict import Verification
from pd_arena.schema import Public, Reason
from pd_arena.services.audits import insert_record
from pd_arena.services.context import Context
from pd_arena.services.experiments import get_experiment
from pd_arena.views.experiments import ExperimentPublic

_ROWS_AT_ONCE = 2_000  # so that the transaction never idles while rows are made
_MATCH_COLUMNS = ("replicate", "seed", "status", "subject", "subject_b", "label")
_LOST = Reason(code="lost", message="The run was saved before this call's reply came.")


class ImportedRun(Public):
    experiment: ExperimentPublic
    new: bool = Field(description="False if this run had been imported before, and so nothing was added.")
    verification: Verification

    @property
    def repeat_notice(self) -> list[str]:
        known = f"This run is already here, as experiment {self.experiment.id}, so nothing was added."
        return [] if self.new else [known]


def asks_for_whole_run(path: Path, asked: ImportRequest) -> bool:
    """Whether an import is of a saved run, and not of a table whose columns it maps."""
    return asked.mapping() == ColumnMapping() and (is_saved_run(path) or bool(runs_in(path)))


async def import_run(ctx: Context, source: Path | IO[bytes], name: str | None = None) -> ImportedRun:
    """Store a saved run's folder or zip file, if it verifies. All of it is stored, or none."""

    def load() -> tuple[LoadedRun, str]:
        with opened(source) as folder:
            loaded = load_run(folder)
        return loaded, loaded.digest

    loaded, digest = await asyncio.to_thread(load)
    experiment_id, new = await ctx.db.write(insert_run, loaded, digest, name)
    experiment = await get_experiment(ctx, experiment_id)
    return ImportedRun(experiment=experiment, new=new, verification=loaded.verification)


def insert_run(session: Session, loaded: LoadedRun, digest: str, name: str | None) -> tuple[int, bool]:
    """The run's id here, and whether it is new."""
    earlier = select(col(Experiment.id), col(Experiment.elsewhere)).where(
        col(Experiment.elsewhere).is_not(None)
    )
    for experiment_id, elsewhere in session.exec(earlier).all():
        if elsewhere and elsewhere.digest == digest:
            return experiment_id, False
    run, saved = loaded.run, loaded.run.experiment
    ledger = open_ledger(session, None, saved.budget_usd, saved.budget_calls)
    experiment = Experiment(
        **{field: getattr(saved, field) for field in ("status", "error", "version", "battery")},
        name=name or saved.name,
        ledger_id=ledger.id,
        design=run.manifest.design,
        roster=run.manifest.agents,
        default_llm=run.manifest.default_llm,
        warnings=list(dict.fromkeys([*saved.warnings, *_warnings(loaded.verification)])),
        created_at=saved.created_at.timestamp(),
        elsewhere=Elsewhere(
            experiment=saved.elsewhere.experiment if saved.elsewhere else saved.id, digest=digest
        ),
    )
    match_ids = _add_matches(session, add(session, experiment), run)
    turns = (
        TurnRow.values(match_ids[match_id], *at, turn)
        for match_id, own in loaded.turns.items()
        for at, turn in own.items()
    )
    _insert(session, TurnRow, turns)
    memories = (
        each.model_dump(exclude={"match"}) | {"match_id": match_ids[each.match]} for each in loaded.memories
    )
    _insert(session, MemoryRow, memories)
    _insert(
        session,
        Call,
        _call_rows(ledger, "inquiry", loaded.probe_calls, _add_probes(session, experiment, run)),
    )
    _insert(session, Call, _call_rows(ledger, "match", loaded.calls, match_ids))
    if loaded.audit:
        query = select(Call.id).where(Call.ledger_id == ledger.id, Call.owner_kind == "match")
        new_ids = session.exec(query.order_by(col(Call.id)))
        call_ids = dict(zip((call.call for call in loaded.calls), new_ids, strict=True))
        insert_record(session, experiment.id, loaded.audit, call_ids)
    return experiment.id, True


def _warnings(verification: Verification) -> Iterator[str]:
    causes = {each.cause for each in verification.differences}
    if "reader" in causes:
        yield (
            "The reader that imported this run reads some of its replies otherwise than the one that played it. "
            "The moves are as they were played. Verify the saved run to see which."
        )
    if "version" in causes:
        yield f"PD Arena {verification.version} saved this run, and some of its figures differ from those shown here."


def _add_matches(session: Session, experiment: Experiment, run: SavedRun) -> dict[int, int]:
    """Store the cells and their matches, and give each match's new id by its old."""
    cells = {
        cell.id: new_cell(cell.matchup, experiment.ledger_id, live=False, experiment_id=experiment.id)
        for cell in run.cells
    }
    for cell in run.cells:
        row = cells[cell.id]
        row.origin, row.created_at, row.replicates = IMPORTED, experiment.created_at, cell.replicates
        row.dealt, row.completed = len(cell.matches), sum(each.status == "completed" for each in cell.matches)
    session.add_all(cells.values())
    session.flush()
    matches = sorted(run.matches, key=lambda match: match.id)  # ids break ties in the results
    for start in range(0, len(matches), _ROWS_AT_ONCE):
        rows = [
            (
                cells[each.cell].id,
                len(each.record),
                each.record.pack(),
                *(getattr(each, n) for n in _MATCH_COLUMNS),
            )
            for each in matches[start : start + _ROWS_AT_ONCE]
        ]
        insert_matches(session, ("cell_id", "rounds_played", "moves", *_MATCH_COLUMNS), rows)
    query = select(Match.cell_id, Match.replicate, Match.id).join(CellRow)
    stored = {
        (cell, n): key for cell, n, key in session.exec(query.where(CellRow.experiment_id == experiment.id))
    }
    ids = {each.id: stored[cells[each.cell].id, each.replicate] for each in matches}
    if documents := [
        {"key": ids[each.id], "error": each.error, "acquaintance": each.prior_matches}
        for each in matches
        if each.error or each.prior_matches
    ]:
        update = sa.update(table(Match)).where(col(Match.id) == sa.bindparam("key"))
        session.connection().execute(update, documents)
    return ids


def _add_probes(session: Session, experiment: Experiment, run: SavedRun) -> dict[int, int]:
    ids = {}
    for saved in run.probes:
        probe = Probe(
            **{field: getattr(saved, field) for field in ("status", "error", "script")},
            **{field: getattr(experiment, field) for field in ("ledger_id", "created_at")},
            kind=saved.script.kind,
            agent=saved.script.player.agent_slug,
            total=len(questions_of(saved.script)),
            answered=len(saved.findings),
            experiment_id=experiment.id,
        )
        ids[saved.id] = add(session, probe).id
        findings = (
            {"inquiry_id": probe.id, "number": n, **asdict(each)} for n, each in saved.findings.items()
        )
        _insert(session, FindingRow, findings)
    return ids


def _call_rows(
    ledger: Ledger, kind: str, calls: Iterable[SavedCall], owner_ids: Mapping[int, int]
) -> Iterator[dict[str, Any]]:
    """Rows of the call log, each charged to the ledger. None stays in flight, where it would use up a limit."""
    for call in calls:
        state, error = (
            (lost_state(call.reserved_usd), _LOST) if call.state == "sent" else (call.state, call.reason)
        )
        tokens = call.input_tokens, call.output_tokens
        ending = Ending(state, *tokens, call.cost_usd, call.raw_reply(), call.saved_reading, error)
        charge(ledger, ending, call.reserved_usd)
        yield {
            **vars(ending),
            **call.key._asdict(),
            **{
                name: getattr(call, name)
                for name in ("provider", "model", "reserved_usd", "latency_ms", "request", "packed_request")
            },
            "ticket": uuid.uuid4().hex,
            "ledger_id": ledger.id,
            "owner_kind": kind,
            "owner_id": owner_ids[call.owner],
            "sent_at": call.sent_at.timestamp(),
            "refused_parameters": call.refused_parameters or [],
        }


def _insert(session: Session, model: type[SQLModel], rows: Iterable[dict[str, Any]]) -> None:
    # With RETURNING, SQLAlchemy sends many rows in each statement.
    insert, rest = sa.insert(table(model)).returning(table(model).primary_key.columns[0]), iter(rows)
    while page := list(islice(rest, _ROWS_AT_ONCE)):
        session.connection().execute(insert, page).all()
