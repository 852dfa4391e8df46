"""Probes and checks, with what they found."""

from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.entrant import Entrant
from pd_arena.experiments.inquiries.comprehension import Accuracy, GradedQuestion, accuracy_by_group, graded
from pd_arena.experiments.inquiries.distilling import (
    Likeness,
    ProbeRow,
    distilled_rule,
    nearest_strategies,
    table_of,
)
from pd_arena.experiments.inquiries.fidelity import Play, Validation, is_as_probed, validate
from pd_arena.experiments.inquiries.questions import Kind, Script
from pd_arena.experiments.inquiries.requests import script_warnings
from pd_arena.game.moves import SEATS, other_seat
from pd_arena.game.rules import Game
from pd_arena.schema import Public
from pd_arena.store.inquiries import copy_in_roster, findings_of, get_inquiry
from pd_arena.store.ledgers import Usage, usage_of
from pd_arena.store.rows import Page, by_id, count
from pd_arena.store.status import Reason, Status
from pd_arena.store.tables.calls import Ledger
from pd_arena.store.tables.games import Cell, Experiment, Match
from pd_arena.store.tables.inquiries import Inquiry
from pd_arena.store.views.calls import CallPublic, list_calls, usage_by_owner

# Fidelity rests on the latest matches, up to whichever of these comes first.
MOST_MATCHES = 1000
MOST_MOVES = 100_000


class InquiryProgress(Public):
    total: int = Field(description="Questions.")
    completed: int


class InquiryPublic(Public):
    id: int
    status: Status = Field(description="As for a match.")
    error: Reason | None
    agent: str
    player: Entrant = Field(description="The agent and its model, as they were when asked.")
    game: Game
    samples: int
    seed: int
    depth: int | None = Field(description="Null for a check.")
    policy: str | None = Field(description="The slug of a completed probe's distilled copy, while it exists.")
    progress: InquiryProgress
    usage: Usage
    budget_usd: float | None
    budget_calls: int | None
    warnings: list[str]
    created_at: datetime


class ProbePublic(Validation, InquiryPublic):
    table: list[ProbeRow]
    nearest: list[Likeness] = Field(description="The known strategies most like it, nearest first.")
    validation_experiment: int | None = Field(description="The latest one that `/validate` started.")


class CheckPublic(InquiryPublic):
    accuracy: float | None
    groups: list[Accuracy] = Field(description="Rules, time, state, and all together.")
    questions: list[GradedQuestion]


def list_inquiries(
    session: Session, kind: Kind, agent: str | None, limit: int, offset: int
) -> Page[InquiryPublic]:
    """Newest first."""
    chosen = [Inquiry.kind == kind, *([] if agent is None else [Inquiry.agent == agent])]
    query = select(Inquiry).where(*chosen).order_by(col(Inquiry.id).desc()).limit(limit).offset(offset)
    return Page[InquiryPublic](
        items=_summaries(session, session.exec(query).all()), total=count(session, Inquiry, *chosen)
    )


def show_probe(session: Session, probe_id: int) -> ProbePublic:
    probe = get_inquiry(session, "probe", probe_id)
    script, validation = probe.script, Validation()
    table = table_of(script, findings_of(session, probe_id))
    if probe.status == "completed":
        validation = validate(distilled_rule(table), script.depth, *_real_plays(session, script))
    still_there = count(session, Experiment, Experiment.id == (probe.validation_id or 0))
    return ProbePublic(
        **dict(_summaries(session, [probe])[0]),
        **dict(validation),
        table=table,
        nearest=nearest_strategies(table),
        validation_experiment=probe.validation_id if still_there else None,
    )


def show_check(session: Session, check_id: int) -> CheckPublic:
    check = get_inquiry(session, "check", check_id)
    questions = graded(check.script, findings_of(session, check_id))
    groups = accuracy_by_group(questions)
    return CheckPublic(
        **dict(_summaries(session, [check])[0]),
        accuracy=groups[-1].accuracy,
        groups=groups,
        questions=questions,
    )


def list_inquiry_calls(
    session: Session, kind: Kind, inquiry_id: int, number: int | None, limit: int, offset: int
) -> Page[CallPublic]:
    return list_calls(session, "inquiry", get_inquiry(session, kind, inquiry_id).id, number, limit, offset)


def _summaries(session: Session, inquiries: Sequence[Inquiry]) -> list[InquiryPublic]:
    ledgers = by_id(session, Ledger, [each.ledger_id for each in inquiries])
    _, refusals = usage_by_owner(session, "inquiry", [each.id for each in inquiries])
    return [
        InquiryPublic(
            id=each.id,
            status=each.status,
            error=each.error,
            agent=each.agent,
            player=each.script.player,
            game=each.script.game,
            samples=each.script.samples,
            seed=each.script.seed,
            depth=each.script.depth or None,
            policy=copy_in_roster(session, each) if each.policy else None,
            progress=InquiryProgress(total=each.total, completed=each.answered),
            usage=usage_of(ledgers[each.ledger_id]),
            budget_usd=ledgers[each.ledger_id].budget_usd,
            budget_calls=ledgers[each.ledger_id].budget_calls,
            warnings=[*script_warnings(each.script), *refusals.get(each.id, [])],
            created_at=datetime.fromtimestamp(each.created_at, UTC),
        )
        for each in inquiries
    ]


def _real_plays(session: Session, script: Script) -> tuple[list[Play], int]:
    """The agent's seats in completed matches that were played here as it was probed, and how many matches."""
    slug = script.player.slug
    took_part = sa.or_(col(Cell.agent_a) == slug, col(Cell.agent_b) == slug)
    cells = select(Cell).where(took_part, col(Cell.live), col(Cell.origin).is_(None), Cell.completed > 0)
    seats = {
        cell.id: probed
        for cell in session.exec(cells.order_by(col(Cell.id).desc()).limit(MOST_MATCHES))
        if (probed := [seat for seat in SEATS if is_as_probed(script, cell.entrant(seat), cell.game)])
    }
    query = select(Match).where(col(Match.cell_id).in_(seats), Match.status == "completed")
    plays: list[Play] = []
    matches = moves = 0
    for match in session.exec(query.order_by(col(Match.id).desc()).limit(MOST_MATCHES)).all():
        if moves >= MOST_MOVES:
            break
        record = match.record
        plays += [
            Play(record.moves(seat), record.moves(other_seat(seat)), record.chosen(seat))
            for seat in seats[match.cell_id]
        ]
        matches, moves = matches + 1, moves + len(record) * len(seats[match.cell_id])
    return plays, matches
