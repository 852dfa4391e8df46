"""Putting an inquiry's questions, as many at once as the provider takes. It skips those already answered."""

import asyncio
from functools import partial

from pd_arena.errors import Invalid
from pd_arena.experiments.inquiries.distilling import distilled_agent
from pd_arena.experiments.inquiries.questions import Script, numbered
from pd_arena.experiments.inquiries.requests import questions_of
from pd_arena.llm.asking import Unreadable
from pd_arena.llm.endpoints import split_model
from pd_arena.runtime.caller import Caller
from pd_arena.runtime.gate import Gate
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift, Stopped, all_to_the_end
from pd_arena.store.database import patiently
from pd_arena.store.halting import Halt
from pd_arena.store.inquiries import Found, begin_inquiry, complete_inquiry, findings_of, save_findings
from pd_arena.store.playing import recorded_answers
from pd_arena.store.status import Reason

# A few unreadable situations do not hold up the rest, but a model that states no moves is not asked them all.
MOST_UNREADABLE = 5


async def play_inquiry(lab: Lab, gate: Gate, shift: Shift) -> None:
    job = shift.job
    inquiry = await patiently(partial(lab.db.write, begin_inquiry, job))
    if inquiry is None:
        raise Stopped
    script, findings = inquiry.script, await patiently(partial(lab.db.read, findings_of, inquiry.id))
    recorded = await patiently(partial(lab.db.read, recorded_answers, job.kind, inquiry.id))
    ask = Caller(lab, gate, shift, inquiry.ledger_id, recorded)
    waiting = iter([each for each in enumerate(questions_of(script), 1) if each[0] not in findings])
    unreadable: list[Unreadable] = []

    async def put_in_turn() -> None:
        while len(unreadable) < MOST_UNREADABLE and (upcoming := next(waiting, None)):
            number, question = upcoming
            try:
                findings[number] = await question.put(script, numbered(ask, number))
                await patiently(
                    partial(lab.db.write_together, save_findings, Found(job, number, findings[number]))
                )
            except Unreadable as error:
                unreadable.append(error)
            except Exception:
                shift.stop.set()  # the others finish the calls that they have in flight
                raise

    await all_to_the_end(put_in_turn() for _ in range(min(_calls_at_once(lab, script), inquiry.total)))
    if unreadable:
        message = f"{len(unreadable)} of the situations gave no move. {unreadable[0]}"
        raise Stopped(Halt("failed", Reason(code="unreadable_reply", message=message)))
    copy = None
    if script.kind == "probe":
        copy = await asyncio.to_thread(distilled_agent, inquiry.id, script, findings)
    if not await patiently(partial(lab.db.write, complete_inquiry, job, copy)):
        raise Stopped


def _calls_at_once(lab: Lab, script: Script) -> int:
    try:
        return lab.settings.concurrency_of(split_model(lab.settings, script.model.model)[0])
    except Invalid:  # this worker lacks the provider, which its first call will report
        return 1
