"""Putting a probe's questions, as many at once as the provider takes. It skips those already answered."""

import asyncio
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from pd_arena.agents.definition import PolicyAgent
from pd_arena.calls import failures
from pd_arena.calls.caller import Caller
from pd_arena.calls.log import recorded_answers
from pd_arena.calls.queue import CallQueue
from pd_arena.db.database import announce, topic
from pd_arena.db.rows import by_id, get
from pd_arena.db.tables.probes import FindingRow, Probe
from pd_arena.db.tables.work import Job
from pd_arena.errors import Invalid
from pd_arena.game.play import all_to_the_end
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import RunningJob, Stopped, drop_jobs, may_go_on, set_status
from pd_arena.llm.conversation import Unreadable
from pd_arena.llm.endpoints import split_model
from pd_arena.probes.distilling import distilled_agent
from pd_arena.probes.questions import Finding, Question, Script, numbered
from pd_arena.probes.requests import questions_of
from pd_arena.probes.situations import MoveQuestion
from pd_arena.services.context import Context
from pd_arena.services.distilled_copies import keep_copy
from pd_arena.settings import limit_name
from pd_arena.views.probes import findings_of
from pd_arena.worker.own_agents import implementations
from pd_arena.worker.players import PLAYERS, Seating

# A few unreadable situations do not hold up the rest, but a model that states no moves is not asked them all.
MOST_UNREADABLE = 5
MOST_QUESTIONS = 100_000


async def play_probe(ctx: Context, calls: CallQueue, running: RunningJob) -> None:
    job = running.job
    probe = await ctx.db.write(begin_probe, job, wait=True)
    if probe is None:
        raise Stopped
    script, findings = probe.script, await ctx.db.read(findings_of, probe.id, wait=True)
    recorded = await ctx.db.read(recorded_answers, job.kind, probe.id, wait=True)
    ask = Caller(calls, running, probe.ledger_id, recorded)
    waiting = iter([each for each in enumerate(questions_of(script), 1) if each[0] not in findings])
    unreadable: list[Unreadable] = []
    code = await implementations(ctx, script.own_agents, ("probe", probe.id))

    async def put(number: int, question: Question) -> Finding:
        if not (script.own_agents and isinstance(question, MoveQuestion)):
            return await question.put(script, numbered(ask, number))
        await running.sleep(0)
        # Each situation is a match of its own to the agent, with an id that no real match has.
        view, player, match_id = question.view, script.player, -(probe.id * MOST_QUESTIONS + number)
        caller = replace(ask, question=number)
        at = Seating(player, caller, view.game, view.seed, match_id, view.seat, code[player.slug], None)
        decision = await PLAYERS[player.played_by](at).decide(replace(view, chosen=view.own))
        return Finding(decision.move, decision.turn.reasoning if decision.turn else None, False)

    async def put_in_turn() -> None:
        while len(unreadable) < MOST_UNREADABLE and (upcoming := next(waiting, None)):
            number, question = upcoming
            try:
                findings[number] = await put(number, question)
                await ctx.db.write_together(save_findings, Found(job, number, findings[number]), wait=True)
            except Unreadable as error:
                unreadable.append(error)
            except Exception:
                running.stop.set()  # the others finish the calls that they have in flight
                raise

    await all_to_the_end(put_in_turn() for _ in range(min(_calls_at_once(ctx, script), probe.total)))
    if unreadable:
        message = f"{len(unreadable)} of the situations gave no move. {unreadable[0]}"
        raise Stopped(failures.unreadable(message))
    copy = None
    if script.kind == "probe" and probe.experiment_id is None:  # batteries would crowd the roster
        copy = await asyncio.to_thread(distilled_agent, probe.id, script, findings)
    if not await ctx.db.write(complete_probe, job, copy, wait=True):
        raise Stopped


def _calls_at_once(ctx: Context, script: Script) -> int:
    if script.own_agents:
        return ctx.settings.concurrency_of(limit_name(script.player.slug))
    try:
        return ctx.settings.concurrency_of(split_model(ctx.settings, script.model.model)[0])
    except Invalid:  # this worker lacks the provider, which its first call will report
        return 1


def begin_probe(session: Session, job: Job) -> Probe | None:
    if not may_go_on(session, job):
        return None
    probe = get(session, Probe, job.owner_id)
    set_status(session, probe, "running")
    return probe


@dataclass(frozen=True, slots=True)
class Found:
    """The answer to one question, on its way to the database."""

    job: Job
    number: int
    finding: Finding


def save_findings(session: Session, found: list[Found]) -> list[None]:
    """Save answers. Those of a job that is stopping are kept too, since they were paid for."""
    jobs = by_id(session, Job, [each.job.id for each in found])
    probes = by_id(session, Probe, [job.owner_id for job in jobs.values()])
    query = select(FindingRow.inquiry_id, FindingRow.number).where(
        col(FindingRow.inquiry_id).in_(probes), col(FindingRow.number).in_([each.number for each in found])
    )
    saved = {tuple(row) for row in session.exec(query)}  # by a try whose commit was never confirmed
    for each in found:
        if each.job.id in jobs and (each.job.owner_id, each.number) not in saved:
            probe, finding = probes[each.job.owner_id], each.finding
            session.add(
                FindingRow(
                    inquiry_id=probe.id,
                    number=each.number,
                    value=finding.value,
                    text=finding.text,
                    reasked=finding.reasked,
                    p_cooperate=finding.p_cooperate,
                )
            )
            probe.answered += 1
            announce(session, topic("inquiry", probe.id))
            if probe.experiment_id is not None:
                announce(session, topic("experiment", probe.experiment_id))
    return [None] * len(found)


def complete_probe(session: Session, job: Job, copy: PolicyAgent | None) -> bool:
    """Mark a probe completed, and keep its distilled copy. False if the job was stopped meanwhile."""
    if not may_go_on(session, job):
        return False
    if copy:
        keep_copy(session, job.owner_id, copy)
    probe = get(session, Probe, job.owner_id)
    set_status(session, probe, "completed")
    drop_jobs(session, job.kind, [job.owner_id])
    if probe.experiment_id is not None:
        schedule(session, probe.experiment_id)
    return True
