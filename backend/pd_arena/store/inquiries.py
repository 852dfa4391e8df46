"""Starting, steering and recording probes and checks."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from pd_arena.agents.definition import PolicyAgent
from pd_arena.errors import Conflict, NotFound
from pd_arena.experiments.design import Budget
from pd_arena.experiments.inquiries.questions import Finding, Kind, Script
from pd_arena.store.agents import add_agents, enrol_bundled
from pd_arena.store.feed import announce, topic
from pd_arena.store.halting import set_status, stop_inquiry
from pd_arena.store.jobs import add_jobs, drop_jobs, may_go_on
from pd_arena.store.ledgers import open_ledger, reopen_ledger
from pd_arena.store.rows import add, by_id, get, remove
from pd_arena.store.status import ACTIVE, Reason, Status
from pd_arena.store.tables.agents import AgentRow
from pd_arena.store.tables.calls import Call, Ledger
from pd_arena.store.tables.inquiries import FindingRow, Inquiry
from pd_arena.store.tables.work import Job


def get_inquiry(session: Session, kind: Kind, inquiry_id: int) -> Inquiry:
    inquiry = session.get(Inquiry, inquiry_id) if 0 <= inquiry_id < 2**63 else None
    if inquiry is None or inquiry.kind != kind:
        raise NotFound(f"There is no {kind} {inquiry_id}. It may have been deleted; check the list.")
    return inquiry


def findings_of(session: Session, inquiry_id: int) -> dict[int, Finding]:
    rows = session.exec(select(FindingRow).where(FindingRow.inquiry_id == inquiry_id))
    return {row.number: Finding(row.value, row.text, row.reasked) for row in rows}


def add_inquiry(session: Session, script: Script, total: int, budget: Budget, home: str | None) -> int:
    slug = script.player.slug
    enrol_bundled(session, {slug: script.agent})
    ledger = open_ledger(session, home, budget.budget_usd, budget.budget_calls)
    inquiry = add(
        session, Inquiry(kind=script.kind, agent=slug, ledger_id=ledger.id, script=script, total=total)
    )
    add_jobs(session, "inquiry", [inquiry.id], urgent=False, home=home)
    return inquiry.id


def interrupt_inquiry(
    session: Session, kind: Kind, inquiry_id: int, status: Status, reason: Reason | None = None
) -> None:
    stop_inquiry(session, _unfinished(session, kind, inquiry_id, "stop"), status, reason)


def resume_inquiry(session: Session, kind: Kind, inquiry_id: int, home: str | None) -> None:
    inquiry = _unfinished(session, kind, inquiry_id, "resume")
    if inquiry.status not in ACTIVE:
        reopen_ledger(session, inquiry.ledger_id, home)
        set_status(session, inquiry, "queued")
        add_jobs(session, "inquiry", [inquiry.id], urgent=False, home=home)


def set_inquiry_budget(session: Session, kind: Kind, inquiry_id: int, budget: Budget) -> None:
    """Change only the limits that `budget` names. Null lifts one."""
    ledger = get(session, Ledger, get_inquiry(session, kind, inquiry_id).ledger_id)
    ledger.sqlmodel_update(budget.model_dump(exclude_unset=True))


def delete_inquiry(session: Session, kind: Kind, inquiry_id: int) -> None:
    ledger_id = get_inquiry(session, kind, inquiry_id).ledger_id
    drop_jobs(session, "inquiry", [inquiry_id])
    remove(session, Call, Call.ledger_id == ledger_id)
    remove(session, FindingRow, FindingRow.inquiry_id == inquiry_id)
    remove(session, Inquiry, Inquiry.id == inquiry_id)
    remove(session, Ledger, Ledger.id == ledger_id)
    announce(session, topic("inquiry", inquiry_id))


def copy_in_roster(session: Session, probe: Inquiry) -> str | None:
    """The slug of a probe's distilled copy, unless that was deleted or given another rule."""
    agent = session.exec(
        select(col(AgentRow.definition)).where(AgentRow.slug == (probe.policy or ""))
    ).first()
    is_copy = isinstance(agent, PolicyAgent) and agent.origin is not None and agent.origin.probe == probe.id
    return probe.policy if is_copy else None


def keep_copy(session: Session, probe_id: int, copy: PolicyAgent) -> None:
    probe = get_inquiry(session, "probe", probe_id)
    if copy_in_roster(session, probe) is None:
        probe.policy = add_agents(session, [copy])[0].slug


def note_validation(session: Session, probe_id: int, experiment_id: int) -> None:
    get_inquiry(session, "probe", probe_id).validation_id = experiment_id


def begin_inquiry(session: Session, job: Job) -> Inquiry | None:
    if not may_go_on(session, job):
        return None
    inquiry = get(session, Inquiry, job.owner_id)
    set_status(session, inquiry, "running")
    return inquiry


@dataclass(frozen=True, slots=True)
class Found:
    job: Job
    number: int
    finding: Finding


def save_findings(session: Session, found: list[Found]) -> list[None]:
    """Those of a job that is stopping are kept too. They were paid for."""
    jobs = by_id(session, Job, [each.job.id for each in found])
    inquiries = by_id(session, Inquiry, [job.owner_id for job in jobs.values()])
    query = select(FindingRow.inquiry_id, FindingRow.number).where(
        col(FindingRow.inquiry_id).in_(inquiries), col(FindingRow.number).in_([each.number for each in found])
    )
    saved = {tuple(row) for row in session.exec(query)}  # by a try whose commit was never confirmed
    for each in found:
        if each.job.id in jobs and (each.job.owner_id, each.number) not in saved:
            inquiry, finding = inquiries[each.job.owner_id], each.finding
            session.add(
                FindingRow(
                    inquiry_id=inquiry.id,
                    number=each.number,
                    value=finding.value,
                    text=finding.text,
                    reasked=finding.reasked,
                )
            )
            inquiry.answered += 1
            announce(session, topic("inquiry", inquiry.id))
    return [None] * len(found)


def complete_inquiry(session: Session, job: Job, copy: PolicyAgent | None) -> bool:
    """False if the job was stopped meanwhile."""
    if not may_go_on(session, job):
        return False
    if copy:
        keep_copy(session, job.owner_id, copy)
    set_status(session, get(session, Inquiry, job.owner_id), "completed")
    drop_jobs(session, job.kind, [job.owner_id])
    return True


def _unfinished(session: Session, kind: Kind, inquiry_id: int, action: str) -> Inquiry:
    inquiry = get_inquiry(session, kind, inquiry_id)
    if inquiry.status == "completed":
        raise Conflict(f"{kind.capitalize()} {inquiry_id} is completed, so there is nothing to {action}.")
    return inquiry
