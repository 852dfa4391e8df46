"""An experiment's audit: as its labeller sees it, and as it is scored."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.db.rows import count, get
from pd_arena.db.tables.audits import AuditItemRow, AuditRow
from pd_arena.db.tables.calls import IN_FLIGHT, Call
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow
from pd_arena.errors import Conflict, NotFound
from pd_arena.experiments.audit_sampling import Candidate
from pd_arena.experiments.audit_sheet import BlindReply
from pd_arena.experiments.auditing import (
    UNREADABLE,
    AuditItem,
    AuditLabel,
    AuditRecord,
    ReaderAudit,
    later_warning,
    score,
)
from pd_arena.llm.conversation import CALLS_A_TOOL
from pd_arena.schema import Public
from pd_arena.settings import limit_name

_OF_ITS_MATCH = col(MatchRow.id) == Call.owner_id


class SampledItem(Public):
    code: str
    label: AuditLabel | None


class AuditSample(Public):
    """How far the labelling has come. It tells nothing of how any reply was read."""

    experiment: int
    name: str
    replies: int = Field(description="The experiment's replies by a model to a request for a move.")
    population: int = Field(description="Those that the sample was drawn from.")
    seed: int | None = Field(description="Null until a sample is drawn.")
    items: list[SampledItem] = Field(description="Shuffled.")
    warnings: list[str]


def audit_record(session: Session, experiment_id: int) -> AuditRecord | None:
    """An experiment's audit. None until a sample is drawn."""
    audit = session.get(AuditRow, experiment_id)
    if audit is None:
        return None
    place: list[Any] = [Call.owner_id, Call.round, Call.seat, Call.reading]
    items = [
        AuditItem(
            **item.model_dump(include={"code", "stratum", "label", "revised"}),
            call=item.call_id,
            match=match,
            round=round_number,
            seat=seat,
            reading=reading.value,
        )
        for item, match, round_number, seat, reading in session.exec(_items_with(experiment_id, *place))
    ]
    replies = count(session, Call, *_is_reply(get(session, Experiment, experiment_id)))
    return AuditRecord(seed=audit.seed, replies=replies, strata=audit.strata, items=items)


def reader_audit(session: Session, experiment_id: int) -> ReaderAudit | None:
    """The reader's error rates in an experiment. None until a reply is labelled."""
    record = audit_record(session, experiment_id)
    return score(record) if record else None


def audit_stamp(session: Session, experiment_id: int) -> float | None:
    """A value that changes whenever the sample or a label does, for the stamp of cached results."""
    return session.exec(select(AuditRow.changed_at).where(AuditRow.experiment_id == experiment_id)).first()


def show_sample(session: Session, experiment_id: int) -> AuditSample:
    experiment, audit = get(session, Experiment, experiment_id), session.get(AuditRow, experiment_id)
    replies = count(session, Call, *_is_reply(experiment))
    population = sum(each.population for each in audit.strata) if audit else 0
    return AuditSample(
        experiment=experiment_id,
        name=experiment.name,
        replies=replies,
        population=population,
        seed=audit.seed if audit else None,
        items=[SampledItem(code=each.code, label=each.label) for each in items_of(session, experiment_id)],
        warnings=[later_warning(population, replies - population)] if 0 < population < replies else [],
    )


def items_of(session: Session, experiment_id: int) -> list[AuditItemRow]:
    return list(session.exec(_items_with(experiment_id)))


def find_audit(session: Session, experiment_id: int) -> AuditRow:
    get(session, Experiment, experiment_id)
    if audit := session.get(AuditRow, experiment_id):
        return audit
    raise Conflict(f"Experiment {experiment_id} has no audit. Draw a sample first.")


def missing_item(experiment_id: int) -> NotFound:
    return NotFound(f"The audit of experiment {experiment_id} has no such item. It may have been discarded.")


def blind_replies(session: Session, experiment_id: int, *only: Any) -> list[BlindReply]:
    """An audit's replies as a labeller sees them."""
    query = _items_with(experiment_id, Call.round, Call.reply, CellRow.game).where(*only)
    return [
        BlindReply(
            code=item.code,
            round=round_number,
            cooperate=game.label("C"),
            defect=game.label("D"),
            reply="\n\n".join(filter(None, (reply.text, reply.refusal))),
            label=item.label,
        )
        for item, round_number, reply, game in session.exec(query.join(MatchRow, _OF_ITS_MATCH).join(CellRow))
    ]


def blind_reply(session: Session, experiment_id: int, code: str) -> BlindReply:
    find_audit(session, experiment_id)
    for found in blind_replies(session, experiment_id, AuditItemRow.code == code):
        return found
    raise missing_item(experiment_id)


def candidates_of(session: Session, experiment: Experiment) -> Iterator[Candidate]:
    """The replies, oldest first and without their texts. They end at a call in flight, so later ones only follow."""
    cells = select(CellRow.id).where(CellRow.experiment_id == experiment.id).order_by(col(CellRow.id))
    numbers = {cell_id: number for number, cell_id in enumerate(session.exec(cells))}
    in_flight = select(sa.func.min(Call.id)).where(IN_FLIGHT, Call.ledger_id == experiment.ledger_id)
    place: list[Any] = [MatchRow.cell_id, MatchRow.replicate, Call.round, Call.seat, Call.step, Call.attempt]
    query = sa.select(col(Call.id), col(Call.reading), *place).join(MatchRow, _OF_ITS_MATCH)
    query = query.where(*_is_reply(experiment)).order_by(col(Call.id)).execution_options(yield_per=5000)
    if until := session.exec(in_flight).one():
        query = query.where(col(Call.id) < until)
    for call_id, reading, cell_id, *turn in session.connection().execute(query):
        yield Candidate(call_id, reading.rule if reading.value else UNREADABLE, f"{numbers[cell_id]} {turn}")


def _is_reply(experiment: Experiment) -> list[Any]:
    """A model's reply in which the reader looked for a move. It does not look in one that calls a tool."""
    return [
        Call.ledger_id == experiment.ledger_id,
        Call.owner_kind == "match",
        Call.phase == "move",
        Call.state == "answered",
        col(Call.error).is_(None),
        ~col(Call.provider).startswith(limit_name("")),
        ~sa.cast(Call.reading, sa.Text).contains(f'"rule":"{CALLS_A_TOOL.rule}"'),
    ]


def _items_with(experiment_id: int, *columns: Any) -> Any:
    query = select(AuditItemRow, *columns).select_from(AuditItemRow).join(Call)
    return query.where(AuditItemRow.experiment_id == experiment_id).order_by(col(AuditItemRow.number))
