"""Checking the probe and the comprehension check of a saved battery."""

from dataclasses import asdict

from pd_arena.errors import Invalid
from pd_arena.llm.conversation import Unreadable
from pd_arena.llm.rendering import BadTemplate
from pd_arena.probes import battery
from pd_arena.probes.questions import numbered
from pd_arena.probes.requests import questions_of
from pd_arena.publishing.answers import SavedAnswers, Unanswered
from pd_arena.publishing.call_log import CallLog
from pd_arena.publishing.comparing import compare
from pd_arena.publishing.manifest import EXPERIMENT, PROBE_CALLS, PROBES, SavedProbe
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.verdict import Broken, Notes, Place
from pd_arena.schema import ACTIVE


async def check_probes(run: SavedRun, calls: CallLog, notes: Notes) -> None:
    version = run.experiment.battery
    if version is None and run.probes:
        raise Broken(PROBES, "Only a battery has probes, and this run is none.")
    if len({probe.id for probe in run.probes}) < len(run.probes):
        raise Broken(PROBES, "Two probes have one id.")
    if version is not None and version != battery.VERSION:
        notes.cannot_check(
            f"This PD Arena does not know battery {version}, so it cannot tell that this is it."
        )
    scripts = [each.script for each in run.probes]
    if version is not None and (fault := battery.fault_in(version, run.manifest.design, scripts)):
        notes.differs(Place(EXPERIMENT), fault)
    for probe in run.probes:
        await _check_probe(run, probe, calls, notes)
    for owner in calls.offsets:
        notes.differs(Place(PROBE_CALLS, probe=owner), "There are calls of this probe, which is missing.")


async def _check_probe(run: SavedRun, probe: SavedProbe, calls: CallLog, notes: Notes) -> None:
    script, place = probe.script, Place(PROBES, probe=probe.id)
    askable = script.kind != "chat" and script.player.persona and 1 <= script.samples <= 50
    if not (askable and 0 <= script.depth <= 3 and script.seed >= 0):
        raise Broken(PROBES, f"The script of probe {probe.id} is none that a battery can have.")
    if probe.status in ACTIVE:
        notes.differs(place, f"It is {probe.status}, in a run that is {run.experiment.status}.")
    columns = {"a": {"agent": script.player.agent_slug}}
    answers = SavedAnswers(
        calls.take(probe.id),
        place._replace(file=PROBE_CALLS),
        notes,
        saved_reader=run.manifest.reader,
        columns=columns,
    )
    questions = questions_of(script)
    for number in sorted(probe.findings.keys() - range(1, len(questions) + 1)):
        notes.differs(place._replace(round=number), "There is no such question.")
    for number, question in enumerate(questions, 1):
        saved, at = probe.findings.get(number), place._replace(round=number)
        try:
            found = await question.put(script, numbered(answers.ask, number))
        except (Unanswered, Unreadable, BadTemplate, Invalid):
            if saved or probe.status == "completed":
                notes.differs(at._replace(file=PROBE_CALLS), "The reply that answers it is missing.")
            continue
        if saved:
            compare(notes, at, asdict(saved) | {"text": None}, asdict(found) | {"text": None})
            compare(notes, at, {"text": saved.text}, {"text": found.text}, answers.cause)
        elif probe.status == "completed":
            notes.differs(at, "Its finding is missing.")
    answers.note_unasked()
