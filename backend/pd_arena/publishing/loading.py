"""All of a verified run that a database needs in order to hold it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pd_arena.errors import Invalid
from pd_arena.experiments.auditing import AuditRecord
from pd_arena.experiments.exporting.matches import TurnsByMatch
from pd_arena.llm.stored_requests import request_columns
from pd_arena.publishing.audit_checks import read_audit
from pd_arena.publishing.call_log import SavedCall, read_calls
from pd_arena.publishing.files import read_lines, reading
from pd_arena.publishing.manifest import CALLS, MEMORY, PROBE_CALLS, ROUNDS, SavedMemory
from pd_arena.publishing.match_rows import MatchTable, turns_in
from pd_arena.publishing.saved_run import SavedRun
from pd_arena.publishing.verdict import Broken, Verification
from pd_arena.publishing.verification import verify_folder

_DIFFERENCES_NAMED = 5


class NotVerified(Invalid):
    code = "not_verified"


@dataclass(frozen=True, slots=True)
class LoadedRun:
    """A verified run, with all that importing it needs."""

    run: SavedRun
    verification: Verification
    turns: TurnsByMatch
    calls: list[SavedCall]  # these and the next have the `request_columns` of their requests
    probe_calls: list[SavedCall]
    memories: list[SavedMemory]
    audit: AuditRecord | None

    @property
    def digest(self) -> str:
        """It leaves out ids, which every database gives anew."""
        run, labels = self.run, [item.label for item in self.audit.items] if self.audit else None
        about = run.experiment.created_at.timestamp(), len(self.calls), len(self.probe_calls), labels
        digest = hashlib.sha256(repr(about).encode())
        for cell in run.cells:
            digest.update(repr((cell.matchup.a.slug, cell.matchup.b.slug, cell.replicates)).encode())
            for match in cell.matches:
                digest.update(repr((match.replicate, match.seed, match.status, match.record.pack())).encode())
                digest.update(repr((match.subject, match.subject_b)).encode())
        return digest.hexdigest()


def load_run(folder: Path) -> LoadedRun:
    """Verify a saved run and read it whole. One that was changed is refused."""
    verification, run = verify_folder(folder)
    if run is None or not verification.intact:
        named = [each for each in verification.differences if each.cause == "changed"][:_DIFFERENCES_NAMED]
        raise NotVerified(
            "\n".join(
                [
                    "This run is not as it was saved, so it was not imported.",
                    *map(str, named),
                    "Verify it to see all that differs. For its moves alone, import its rounds.csv.",
                ]
            )
        )
    try:
        calls, probe_calls = (
            [_as_stored(call) for _, call in read_calls(folder, name)] if name in run.manifest.files else []
            for name in (CALLS, PROBE_CALLS)
        )
        return LoadedRun(run, verification, _turns(run), calls, probe_calls, _memories(run), read_audit(run))
    except Broken as error:
        raise NotVerified(
            f"{error.place.file} is broken, so the run was not imported. {error.message}"
        ) from None


def _as_stored(call: SavedCall) -> SavedCall:
    return call.model_copy(update=request_columns(call.request))


def _turns(run: SavedRun) -> TurnsByMatch:
    """As they were saved, which another reader would not give again."""
    table, order = MatchTable(run.folder, ROUNDS), run.order
    return {
        match.id: turns_in(table, table.take(match.id, order))
        for cell in run.cells
        if not cell.matchup.runs_in_batch
        for match in cell.matches
    }


def _memories(run: SavedRun) -> list[SavedMemory]:
    if MEMORY not in run.manifest.files:
        return []
    with reading(MEMORY):
        memories = [SavedMemory.model_validate_json(line) for line in read_lines(run.folder, MEMORY)]
    keys = {(each.match, each.seat, each.round) for each in memories}
    if len(keys) < len(memories) or not {key[0] for key in keys} <= {match.id for match in run.matches}:
        raise Broken(MEMORY, "It repeats a line, or names a match that the run does not have.")
    return memories
