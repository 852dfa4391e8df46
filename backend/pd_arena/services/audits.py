"""Auditing the reader: drawing a blind sample of an experiment's replies, and keeping their labels."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field
from sqlmodel import Session

from pd_arena.db.bulk import encode, insert_rows
from pd_arena.db.rows import add, get, remove
from pd_arena.db.tables.audits import AuditItemRow, AuditRow
from pd_arena.db.tables.games import Experiment
from pd_arena.db.tables.summaries import AnswerRow
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.audit_sampling import Draw, draw, item_code
from pd_arena.experiments.audit_sheet import BlindReply, draw_name, letter_warnings, read_labels, write_sheet
from pd_arena.experiments.auditing import AuditLabel, AuditRecord, ReaderAudit
from pd_arena.schema import IsNumber, Public, Seed, Strict
from pd_arena.services.context import Context
from pd_arena.views.audits import (
    AuditSample,
    blind_replies,
    blind_reply,
    candidates_of,
    find_audit,
    items_of,
    missing_item,
    reader_audit,
    show_sample,
)

DEFAULT_SAMPLE = 200
MAX_SAMPLE = 5_000


class SampleRequest(Strict):
    sample: Annotated[int, Field(ge=1, le=MAX_SAMPLE), IsNumber] | None = Field(
        None, description="The size in all. Left out: 200, or the size of the sample that is already drawn."
    )
    seed: Seed | None = Field(None, description="Left out: the experiment's.")


class LabelRequest(Strict):
    label: AuditLabel = Field(description="The move that the reply states, or N for none.")


class StoredLabels(Public):
    added: int
    changed: int = Field(description="Labels that replaced a different one.")
    unchanged: int


class _Plan(NamedTuple):
    seed: int
    before: int  # the size of the sample that it adds to
    draw: Draw


async def sample_of(ctx: Context, experiment_id: int) -> AuditSample:
    return await ctx.db.read(show_sample, experiment_id)


async def reply_of(ctx: Context, experiment_id: int, code: str) -> BlindReply:
    return await ctx.db.read(blind_reply, experiment_id, code)


async def draw_sample(ctx: Context, experiment_id: int, asked: SampleRequest) -> AuditSample:
    """An experiment has one sample. Drawing again keeps it with its labels, and adds to it if more is asked for."""
    while plan := await ctx.db.read(_plan_draw, experiment_id, asked):
        if await ctx.db.write(_save_draw, experiment_id, plan):
            break
    sample = await sample_of(ctx, experiment_id)
    sample.warnings += letter_warnings(await ctx.db.read(blind_replies, experiment_id))
    size, wanted = len(sample.items), asked.sample or (DEFAULT_SAMPLE if plan else 0)
    if size < wanted:
        sample.warnings.append(
            f"The experiment has too few replies for {wanted:,}, so the sample is all {size:,}."
        )
    elif asked.sample and size > wanted:
        sample.warnings.append(
            f"A sample of {size:,} was drawn before. It is kept, since a sample never shrinks."
        )
    return sample


async def sheet_of(ctx: Context, experiment_id: int) -> bytes:
    """The sample as CSV, with the labels so far."""
    return await asyncio.to_thread(write_sheet, *await ctx.db.read(_named_replies, experiment_id))


async def set_label(ctx: Context, experiment_id: int, code: str, label: AuditLabel) -> StoredLabels:
    return await ctx.db.write(_save_labels, experiment_id, {code: label}, False)


async def label_from_sheet(ctx: Context, experiment_id: int, data: bytes, *, scored: bool) -> StoredLabels:
    """Store all of a sheet's labels, or none. `scored` says that the figures will now be shown."""
    labels = await asyncio.to_thread(read_labels, data, *await ctx.db.read(_named_replies, experiment_id))
    if not labels:
        raise Invalid("The sheet has no labels. Fill its column 'move' with C, D or N, and save it.")
    return await ctx.db.write(_save_labels, experiment_id, labels, scored)


async def score_sheet(ctx: Context, experiment_id: int, data: bytes) -> tuple[StoredLabels, ReaderAudit]:
    """Store the labels of a sheet, and give the audit as it then stands."""
    stored = await label_from_sheet(ctx, experiment_id, data, scored=True)
    if found := await ctx.db.read(reader_audit, experiment_id):
        return stored, found
    raise missing_item(experiment_id)


async def discard_audit(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(_remove_audit, experiment_id)


def insert_record(
    session: Session, experiment_id: int, record: AuditRecord, call_ids: Mapping[int, int]
) -> None:
    """Store the audit of a saved run. `call_ids` maps the record's calls to this database's."""
    if unknown := [item.call for item in record.items if item.call not in call_ids]:
        raise Invalid(f"The audit names call {unknown[0]}, which is not among the run's calls.")
    scored = any(item.label for item in record.items)
    audit = AuditRow(experiment_id=experiment_id, seed=record.seed, strata=record.strata, scored=scored)
    _mark_changed(session, audit)
    items = (
        item.model_dump(include={"code", "stratum", "label", "revised"})
        | {"call_id": call_ids[item.call], "number": number}
        for number, item in enumerate(record.items, 1)
    )
    for rows in encode(AuditItemRow, items):
        insert_rows(session, rows, {"experiment_id": experiment_id})


def _plan_draw(session: Session, experiment_id: int, asked: SampleRequest) -> _Plan | None:
    """What to add to the sample, if anything. It is worked out before the write, which would hold up all others."""
    experiment, audit = get(session, Experiment, experiment_id), session.get(AuditRow, experiment_id)
    if audit and asked.seed not in (None, audit.seed):
        raise Conflict(
            f"Experiment {experiment_id} already has a sample, drawn with seed {audit.seed}. Leave out the seed "
            "to keep it, or first discard it with its labels on the audit's page."
        )
    drawn = {item.call_id: item.stratum for item in items_of(session, experiment_id)}
    size = asked.sample or len(drawn) or DEFAULT_SAMPLE
    if size <= len(drawn):
        return None
    seed = audit.seed if audit else asked.seed
    if seed is None:
        seed = (experiment.design and experiment.design.seed) or 0
    found = draw(candidates_of(session, experiment), size, seed, audit.strata if audit else [], drawn)
    if not found.strata:
        raise Conflict(f"Experiment {experiment_id} has no replies to audit. {_why_no_replies(experiment)}")
    return _Plan(seed, len(drawn), found) if found.added else None


def _why_no_replies(experiment: Experiment) -> str:
    if experiment.design is None:
        return "Its games were imported as moves, without the replies."
    return f"No model has {'yet ' * (experiment.status != 'completed')}answered a request for a move in it."


def _save_draw(session: Session, experiment_id: int, plan: _Plan) -> bool:
    """False if another draw came first, so that the plan is stale."""
    created_at = get(session, Experiment, experiment_id).created_at
    audit = session.get(AuditRow, experiment_id) or AuditRow(experiment_id=experiment_id, seed=plan.seed)
    if (audit.seed, len(items_of(session, experiment_id))) != (plan.seed, plan.before):
        return False
    audit.strata = plan.draw.strata
    _mark_changed(session, audit)
    session.add_all(
        AuditItemRow(
            call_id=call,
            experiment_id=experiment_id,
            number=number,
            code=item_code(plan.seed, created_at, call),
            stratum=stratum,
        )
        for number, (call, stratum) in enumerate(plan.draw.added, plan.before + 1)
    )
    return True


def _named_replies(session: Session, experiment_id: int) -> tuple[str, Sequence[BlindReply]]:
    seed = find_audit(session, experiment_id).seed
    return draw_name(experiment_id, seed), blind_replies(session, experiment_id)


def _save_labels(
    session: Session, experiment_id: int, labels: Mapping[str, AuditLabel], scored: bool
) -> StoredLabels:
    audit = find_audit(session, experiment_id)
    items = {item.code: item for item in items_of(session, experiment_id)}
    if not labels.keys() <= items.keys():
        raise missing_item(experiment_id)
    added = sum(items[code].label is None for code in labels)
    different = [code for code, label in labels.items() if items[code].label != label]
    for code in different:
        items[code].revised |= audit.scored and items[code].label is not None
        items[code].label = labels[code]
    audit.scored |= scored or all(item.label for item in items.values())
    if different:
        _mark_changed(session, audit)
    return StoredLabels(added=added, changed=len(different) - added, unchanged=len(labels) - len(different))


def _remove_audit(session: Session, experiment_id: int) -> None:
    get(session, Experiment, experiment_id)
    remove(session, AuditRow, AuditRow.experiment_id == experiment_id)
    _forget_results(session, experiment_id)


def _mark_changed(session: Session, audit: AuditRow) -> None:
    audit.changed_at = time.time()
    _forget_results(session, add(session, audit).experiment_id)


def _forget_results(session: Session, experiment_id: int) -> None:
    remove(session, AnswerRow, AnswerRow.experiment_id == experiment_id, AnswerRow.question == "results")
