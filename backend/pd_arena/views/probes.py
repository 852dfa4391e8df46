"""Probes, checks and test chats, with what they found."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import PolicyAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.calls.budgets import Usage, usage_of
from pd_arena.db.rows import by_id, count, find
from pd_arena.db.tables.agents import AgentRow, Version
from pd_arena.db.tables.calls import Call, Ledger
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow, not_hidden
from pd_arena.db.tables.probes import FindingRow, Probe
from pd_arena.errors import NotFound
from pd_arena.game.moves import SEATS, other_seat
from pd_arena.game.rules import Game
from pd_arena.probes.comprehension import Accuracy, GradedQuestion, accuracy_by_group, graded
from pd_arena.probes.distilling import NearbyStrategy, ProbeRow, distilled_rule, nearest_strategies, table_of
from pd_arena.probes.fidelity import Play, Validation, is_seated_as_probed, validate
from pd_arena.probes.questions import ChatMessage, Finding, Kind, Script
from pd_arena.probes.requests import sampled_rows_warning, script_warnings
from pd_arena.schema import Page, Public, Reason, Status
from pd_arena.views.agents import rows_of, since_created, took_part
from pd_arena.views.calls import CallPage, CallUsage, list_calls, usage_by_owner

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
    version: Version | None = Field(
        description="Whether that is the agent as it now is, or an earlier version. "
        "Null once it is deleted, and for an own agent."
    )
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
    experiment: int | None = Field(None, description="The battery that it is a part of.")


class ProbePublic(Validation, InquiryPublic):
    table: list[ProbeRow]
    nearest: list[NearbyStrategy] = Field(description="The known strategies most like it, nearest first.")
    validation_experiment: int | None = Field(description="The latest one that `/validate` started.")


class CheckPublic(InquiryPublic):
    accuracy: float | None
    groups: list[Accuracy] = Field(description="Rules, time, state, and all together.")
    questions: list[GradedQuestion]


class ChatReply(Public):
    reply: str
    model: str
    cut_off: bool
    refusal: str | None
    usage: CallUsage
    refused_parameters: list[str]


class ChatPublic(InquiryPublic):
    messages: list[ChatMessage] = Field(description="What the agent was to answer.")
    answer: ChatReply | None = Field(description="Also after a cancellation, if the reply still came.")


def list_probes(
    session: Session, kind: Kind, agent: str | None, limit: int, offset: int
) -> Page[InquiryPublic]:
    """A page of probes of one kind, newest first."""
    chosen = [
        Probe.kind == kind,
        not_hidden(Probe.experiment_id),
        *([] if agent is None else [Probe.agent == agent, since_created(agent, Probe.created_at)]),
    ]
    query = select(Probe).where(*chosen).order_by(col(Probe.id).desc()).limit(limit).offset(offset)
    return Page[InquiryPublic](
        items=_summaries(session, session.exec(query).all()), total=count(session, Probe, *chosen)
    )


def show_probe(session: Session, probe_id: int) -> ProbePublic:
    probe = find_probe(session, "probe", probe_id)
    script, validation = probe.script, Validation()
    table = table_of(script, findings_of(session, probe_id))
    if probe.status == "completed":
        validation = validate(distilled_rule(table), script.depth, *_real_plays(session, script), table)
    still_there = find(session, Experiment, probe.validation_id or 0)
    summary = _summaries(session, [probe])[0]
    summary.warnings += sampled_rows_warning(script, table)
    return ProbePublic(
        **dict(summary),
        **dict(validation),
        table=table,
        nearest=nearest_strategies(table),
        validation_experiment=probe.validation_id if still_there else None,
    )


def show_check(session: Session, check_id: int) -> CheckPublic:
    check = find_probe(session, "check", check_id)
    questions = graded(check.script, findings_of(session, check_id))
    groups = accuracy_by_group(questions)
    return CheckPublic(
        **dict(_summaries(session, [check])[0]),
        accuracy=groups[-1].accuracy,
        groups=groups,
        questions=questions,
    )


def show_chat(session: Session, chat_id: int) -> ChatPublic:
    chat, answer = find_probe(session, "chat", chat_id), None
    for call in list_calls(
        session, "inquiry", chat.id, None, 1, 0, Call.state == "answered", col(Call.error).is_(None)
    ).items:
        assert call.reply is not None
        answer = ChatReply(
            reply=call.reply.text,
            model=call.reply.model or call.model,
            cut_off=call.reply.cut_off,
            refusal=call.reply.refusal,
            usage=call.usage,
            refused_parameters=call.refused_parameters,
        )
    return ChatPublic(**dict(_summaries(session, [chat])[0]), messages=chat.script.messages, answer=answer)


def list_probe_calls(
    session: Session, kind: Kind, probe_id: int, number: int | None, limit: int, offset: int
) -> CallPage:
    return list_calls(session, "inquiry", find_probe(session, kind, probe_id).id, number, limit, offset)


def _summaries(session: Session, probes: Sequence[Probe]) -> list[InquiryPublic]:
    ledgers = by_id(session, Ledger, [each.ledger_id for each in probes])
    roster = rows_of(session, [each.agent for each in probes])
    usages, refusals = usage_by_owner(session, "inquiry", [each.id for each in probes])
    return [
        InquiryPublic(
            id=each.id,
            status=each.status,
            error=each.error,
            agent=each.agent,
            player=each.script.player,
            version=(row := roster.get(each.agent))
            and row.version_of(each.script.player.agent, each.created_at),
            game=each.script.game,
            samples=each.script.samples,
            seed=each.script.seed,
            depth=each.script.depth or None,
            policy=copy_in_roster(session, each) if each.policy else None,
            progress=InquiryProgress(total=each.total, completed=each.answered),
            usage=usages.get(each.id, Usage()) if each.experiment_id else usage_of(ledgers[each.ledger_id]),
            budget_usd=ledgers[each.ledger_id].budget_usd,
            budget_calls=ledgers[each.ledger_id].budget_calls,
            warnings=[*script_warnings(each.script), *refusals.get(each.id, [])],
            created_at=datetime.fromtimestamp(each.created_at, UTC),
            experiment=each.experiment_id,
        )
        for each in probes
    ]


def _real_plays(session: Session, script: Script) -> tuple[list[Play], int]:
    """The agent's seats in completed matches that were played here as it was probed, and how many matches."""
    seated = took_part(script.player.agent_slug)
    cells = select(CellRow).where(
        seated, col(CellRow.live), col(CellRow.origin).is_(None), CellRow.completed > 0
    )
    seats = {
        cell.id: probed
        for cell in session.exec(cells.order_by(col(CellRow.id).desc()).limit(MOST_MATCHES))
        if (probed := [seat for seat in SEATS if is_seated_as_probed(script, cell.matchup, seat)])
    }
    query = select(MatchRow).where(col(MatchRow.cell_id).in_(seats), MatchRow.status == "completed")
    plays: list[Play] = []
    matches = moves = 0
    for match in session.exec(query.order_by(col(MatchRow.id).desc()).limit(MOST_MATCHES)).all():
        if moves >= MOST_MOVES:
            break
        record = match.record
        plays += [
            Play(record.moves(seat), record.moves(other_seat(seat)), record.chosen(seat))
            for seat in seats[match.cell_id]
        ]
        matches, moves = matches + 1, moves + len(record) * len(seats[match.cell_id])
    return plays, matches


def find_probe(session: Session, kind: Kind, probe_id: int) -> Probe:
    probe = find(session, Probe, probe_id)
    if probe is None or probe.kind != kind:
        raise NotFound(f"There is no {kind} {probe_id}. It may have been deleted; check the list.")
    return probe


def findings_of(session: Session, probe_id: int) -> dict[int, Finding]:
    rows = session.exec(select(FindingRow).where(FindingRow.inquiry_id == probe_id))
    return {row.number: Finding(row.value, row.text, row.reasked, row.p_cooperate) for row in rows}


def copy_in_roster(session: Session, probe: Probe) -> str | None:
    """The slug of a probe's distilled copy, unless that was deleted or given another rule."""
    agent = session.exec(
        select(col(AgentRow.definition)).where(AgentRow.slug == (probe.policy or ""))
    ).first()
    is_copy = isinstance(agent, PolicyAgent) and agent.origin is not None and agent.origin.probe == probe.id
    return probe.policy if is_copy else None
