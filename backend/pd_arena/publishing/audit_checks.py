"""Checking a saved audit against the calls that it was drawn from."""

from collections import Counter
from typing import NamedTuple

from pd_arena.experiments.auditing import UNREADABLE, AuditRecord, ReaderAudit, score
from pd_arena.llm.conversation import CALLS_A_TOOL
from pd_arena.publishing.call_log import read_calls
from pd_arena.publishing.comparing import compare
from pd_arena.publishing.files import read_document
from pd_arena.publishing.manifest import AUDIT, CALLS
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.verdict import Notes, Place


class _Reply(NamedTuple):
    match: int
    round: int
    seat: str
    reading: str | None
    rule: str


def read_audit(run: SavedRun) -> AuditRecord | None:
    return read_document(run.folder, AUDIT, AuditRecord) if AUDIT in run.manifest.files else None


def check_audit(run: SavedRun, notes: Notes) -> ReaderAudit | None:
    """Check the audit's sample and strata, and give its figures if it has any."""
    record = read_audit(run)
    if record is None:
        return None
    notes.cannot_check(f"The labels in {AUDIT} are taken as they were given.")
    replies = {
        call.call: _Reply(call.owner, call.round, call.seat, call.read_as, rule)
        for _, call in read_calls(run.folder, CALLS)
        if call.counts and call.phase == "move" and not call.is_remote and call.read_by != CALLS_A_TOOL.rule
        for rule in [(call.read_as and call.read_by) or UNREADABLE]
    }
    populations: Counter[str] = Counter()
    for stratum in record.strata:
        populations[stratum.rule] += stratum.population
    # A draw covers the replies up to some call, and the file lists them in that order.
    covered = dict(list(replies.items())[: populations.total()])
    saved = {"replies": record.replies, "strata": dict(populations)}
    expected = {"replies": len(replies), "strata": dict(Counter(each.rule for each in covered.values()))}
    compare(notes, Place(AUDIT), saved, expected)
    codes: set[str] = set()
    for item in record.items:
        place = Place(AUDIT, item.match, item.round, item.seat, item.call)
        if (reply := covered.pop(item.call, None)) is None or item.code in codes:
            notes.differs(place, "This item is listed twice, or is of no reply that the audit covers.")
        else:
            given = _Reply(item.match, item.round, item.seat, item.reading, record.strata[item.stratum].rule)
            compare(notes, place, given._asdict(), reply._asdict())
        codes.add(item.code)
    return score(record)
