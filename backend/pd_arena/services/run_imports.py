"""Importing a saved run whole, as an experiment that was run elsewhere."""

import asyncio
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, Any

from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.calls.budgets import Ending, charge, open_ledger
from pd_arena.calls.failures import lost_state
from pd_arena.db.bulk import encode
from pd_arena.db.rows import add, get
from pd_arena.db.tables.calls import Call, Ledger
from pd_arena.db.tables.games import (
    IMPORTED,
    SHOWN,
    CellRow,
    Experiment,
    MatchRow,
    MemoryRow,
    TurnRow,
    cell_columns,
)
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
from pd_arena.services.pieces import Pieces, hiding, inserting
from pd_arena.views.experiments import ExperimentPublic

_MATCH_COLUMNS = ("replicate", "seed", "status", "subject", "subject_b", "label", "error")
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
    experiment_id, new = await _store(ctx, loaded, digest, name)
    experiment = await get_experiment(ctx, experiment_id)
    return ImportedRun(experiment=experiment, new=new, verification=loaded.verification)


async def _store(ctx: Context, loaded: LoadedRun, digest: str, name: str | None) -> tuple[int, bool]:
    """The run's id here, and whether it is new."""
    if earlier := await ctx.db.read(_imported_as, digest):
        return earlier, False
    async with hiding(ctx.db, partial(_add_experiment, loaded=loaded, digest=digest, name=name)) as hidden:

        def show_unless_doubled(session: Session) -> tuple[int, bool]:
            meanwhile = _imported_as(session, digest)
            return (meanwhile, False) if meanwhile else (hidden.show(session), True)

        await hidden.write_all(_storing(hidden.experiment, loaded))
        return await hidden.write(show_unless_doubled)


def _imported_as(session: Session, digest: str) -> int | None:
    query = select(col(Experiment.id), col(Experiment.elsewhere))
    earlier = session.exec(query.where(col(Experiment.elsewhere).is_not(None), SHOWN)).all()
    return next((key for key, elsewhere in earlier if elsewhere and elsewhere.digest == digest), None)


def _add_experiment(session: Session, loaded: LoadedRun, digest: str, name: str | None) -> Experiment:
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
    return add(session, experiment)


def _storing(experiment: Experiment, loaded: LoadedRun) -> Pieces[None]:
    match_ids = yield from _storing_matches(experiment, loaded.run)
    turns = (
        TurnRow.values(match_ids[match_id], *at, turn)
        for match_id, own in loaded.turns.items()
        for at, turn in own.items()
    )
    yield from inserting(encode(TurnRow, turns))
    memories = (
        each.model_dump(exclude={"match"}) | {"match_id": match_ids[each.match]} for each in loaded.memories
    )
    yield from inserting(encode(MemoryRow, memories))
    probe_ids = yield from _storing_probes(experiment, loaded.run)
    spent = Ledger(id=experiment.ledger_id)  # only to add up in
    yield from inserting(encode(Call, _call_rows(spent, "inquiry", loaded.probe_calls, probe_ids)))
    new_ids = yield from inserting(encode(Call, _call_rows(spent, "match", loaded.calls, match_ids)))
    totals = spent.model_dump(exclude_defaults=True, exclude={"id"})
    yield lambda session: get(session, Ledger, spent.id).sqlmodel_update(totals)
    if loaded.audit:
        call_ids = dict(zip((call.call for call in loaded.calls), new_ids, strict=True))
        yield partial(insert_record, experiment_id=experiment.id, record=loaded.audit, call_ids=call_ids)


def _warnings(verification: Verification) -> Iterator[str]:
    causes = {each.cause for each in verification.differences}
    if "reader" in causes:
        yield (
            "The reader that imported this run reads some of its replies otherwise than the one that played it. "
            "The moves are as they were played. Verify the saved run to see which."
        )
    if "version" in causes:
        yield f"PD Arena {verification.version} saved this run, and some of its figures differ from those shown here."


def _storing_matches(experiment: Experiment, run: SavedRun) -> Pieces[dict[int, int]]:
    """Store the cells and their matches, and give each match's new id by its old."""
    cells = (
        cell_columns(
            cell.matchup,
            experiment.created_at,
            live=False,
            origin=IMPORTED,
            replicates=cell.replicates,
            dealt=len(cell.matches),
            completed=sum(each.status == "completed" for each in cell.matches),
        )
        for cell in run.cells
    )
    ids = yield from inserting(
        encode(CellRow, cells), experiment_id=experiment.id, ledger_id=experiment.ledger_id
    )
    cell_ids = {cell.id: new for cell, new in zip(run.cells, ids, strict=True)}
    matches = sorted(run.matches, key=lambda match: match.id)  # ids break ties in the results
    rows = (
        {
            "cell_id": cell_ids[each.cell],
            "rounds_played": len(each.record),
            "moves": each.record.pack(),
            "acquaintance": each.prior_matches,
            **{name: getattr(each, name) for name in _MATCH_COLUMNS},
        }
        for each in matches
    )
    ids = yield from inserting(encode(MatchRow, rows))
    return {match.id: new for match, new in zip(matches, ids, strict=True)}


def _storing_probes(experiment: Experiment, run: SavedRun) -> Pieces[dict[int, int]]:
    probes = (
        {
            **{field: getattr(saved, field) for field in ("status", "error", "script")},
            **{field: getattr(experiment, field) for field in ("ledger_id", "created_at")},
            "kind": saved.script.kind,
            "agent": saved.script.player.agent_slug,
            "total": len(questions_of(saved.script)),
            "answered": len(saved.findings),
        }
        for saved in run.probes
    )
    ids = yield from inserting(encode(Probe, probes), experiment_id=experiment.id)
    for saved, new in zip(run.probes, ids, strict=True):
        findings = ({"number": n, **asdict(each)} for n, each in saved.findings.items())
        yield from inserting(encode(FindingRow, findings), inquiry_id=new)
    return {saved.id: new for saved, new in zip(run.probes, ids, strict=True)}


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
