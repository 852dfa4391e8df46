"""Verifying a saved run. It needs no network, key or database, and runs nobody's code."""

import asyncio
from pathlib import Path
from typing import IO

from pd_arena import __version__
from pd_arena.publishing.archives import opened
from pd_arena.publishing.audit_checks import check_audit
from pd_arena.publishing.call_log import CallIndex, CallLog
from pd_arena.publishing.figure_checks import check_experiment, check_manifest, check_results
from pd_arena.publishing.files import check_hashes, read_manifest
from pd_arena.publishing.manifest import CALLS, MEMORY, PROBE_CALLS, REPORT, Manifest
from pd_arena.publishing.match_checks import MatchChecks
from pd_arena.publishing.probe_checks import check_probes
from pd_arena.publishing.saved_run import SavedRun, read_run
from pd_arena.publishing.verdict import Broken, Notes, Verification
from pd_arena.schema import counted

_STOPPED = "The checks stopped early, because the files cannot be read as they were saved."
_REPLIES = (
    "Nothing in a folder proves that a provider sent these replies or charged these prices. "
    "They are checked against each other and against all that was made of them."
)
_REPORT = f"{REPORT} is checked by its hash alone. To draw it afresh, import the run and export its report."


def verify_saved(source: Path | IO[bytes]) -> Verification:
    """Verify a folder or a zip file. It starts an event loop, so call it from a thread that has none."""
    with opened(source) as folder:
        return verify_folder(folder)[0]


def verify_folder(folder: Path) -> tuple[Verification, SavedRun | None]:
    """What verifying found, and the run if it could be read."""
    manifest, notes, run = read_manifest(folder), Notes(), None
    try:
        if check_hashes(folder, manifest, notes):
            run = read_run(folder, manifest)
            asyncio.run(_check(run, notes))
        else:
            notes.cannot_check(_STOPPED)
    except Broken as error:
        notes.differs(error.place, error.message)
        notes.cannot_check(_STOPPED)
    if notes.checked.replies:
        notes.cannot_check(_REPLIES)
    if MEMORY in manifest.files:
        notes.cannot_check(f"{MEMORY}, which only a fork of a match reads, is checked by its hash alone.")
    notes.cannot_check(_REPORT)
    verification = Verification(
        ok=not notes.causes,
        intact=not notes.causes["changed"],
        summary=_summary(manifest, notes),
        name=run.experiment.name if run else None,
        version=manifest.version,
        checked=notes.checked,
        total=notes.causes.total(),
        differences=notes.listed,
        unchecked=list(notes.unchecked),
    )
    return verification, run


async def _check(run: SavedRun, notes: Notes) -> None:
    index = CallIndex()
    calls = index.read(run.folder, CALLS)
    has_probes = PROBE_CALLS in run.manifest.files
    probe_calls = index.read(run.folder, PROBE_CALLS) if has_probes else CallLog(run.folder, PROBE_CALLS)
    digests = await MatchChecks(run, calls, notes).check_all()
    await check_probes(run, probe_calls, notes)
    check_manifest(run, index, notes)
    check_experiment(run, index, notes)
    check_results(run, digests, check_audit(run, notes), notes)


def _summary(manifest: Manifest, notes: Notes) -> str:
    checked, causes = notes.checked, notes.causes
    if not causes:
        done = [counted(checked.matches, "match", "matches"), counted(checked.rounds, "round")]
        if checked.prompts:
            done += [counted(checked.prompts, "prompt"), counted(checked.replies, "reply", "replies")]
        return f"Verified: {', '.join(done)} and every figure agree, in {counted(checked.files, 'file')}."
    sentences = [f"Not verified: {counted(causes.total(), 'difference')}."]
    if causes["reader"]:
        sentences.append(
            f"Another version of the reader read these replies, which explains {causes['reader']:,}. "
            "The saved moves stand as they were played."
        )
    if causes["version"]:
        sentences.append(
            f"PD Arena {manifest.version} saved this run and this is {__version__}, which may explain "
            f"{causes['version']:,}. To be sure, verify it with that version."
        )
    if not causes["changed"]:
        sentences.append("Nothing else differs.")
    return " ".join(sentences)
