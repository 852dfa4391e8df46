"""`pd-arena audit`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from pd_arena.cli.running import command_context, run_command
from pd_arena.cli.terminal import console, one_line, say, warn
from pd_arena.errors import Invalid
from pd_arena.experiments.audit_sheet import save_sheet
from pd_arena.experiments.audit_text import KINDS, interval_text, share_text
from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.schema import counted, parse
from pd_arena.scripting.agents import read_file
from pd_arena.services import audits
from pd_arena.services.audits import SampleRequest

_MOST_DISAGREEMENTS = 20


def audit(
    experiment_id: int,
    *,
    sample: int | None,
    seed: int | None,
    out: Path | None,
    score: Path | None,
    as_json: bool,
) -> None:
    if score is None:
        asked = parse(SampleRequest, {"sample": sample, "seed": seed})
        run_command(
            _draw(experiment_id, asked, out or Path(f"experiment-{experiment_id}-audit.csv"), as_json)
        )
    elif (sample, seed, out) == (None, None, None):
        run_command(_score(experiment_id, score, as_json))
    else:
        raise Invalid("--score reads a sheet that is already drawn, so leave out --sample, --seed and --out.")


async def _draw(experiment_id: int, asked: SampleRequest, out: Path, as_json: bool) -> int:
    async with command_context() as ctx:
        sample = await audits.draw_sample(ctx, experiment_id, asked)
        save_sheet(out, await audits.sheet_of(ctx, experiment_id))
    warn(sample.warnings)
    if as_json:
        print(sample.model_dump_json())
        return 0
    labelled = sum(item.label is not None for item in sample.items)
    say(
        one_line(
            f"Wrote {len(sample.items):,} of {counted(sample.population, 'reply', 'replies')} to {out} "
            f"(seed {sample.seed}{f', {labelled:,} already labelled' * bool(labelled)}). "
            "Fill the column 'move' with C (cooperate), D (defect) or N (no move stated), and then run:"
        )
    )
    console().print(f"  pd-arena audit {experiment_id} --score {shlex.quote(str(out))}")
    return 0


async def _score(experiment_id: int, sheet: Path, as_json: bool) -> int:
    data = read_file(sheet, MAX_CSV_BYTES)
    async with command_context() as ctx:
        try:
            stored, found = await audits.score_sheet(ctx, experiment_id, data)
        except Invalid as error:
            raise Invalid(f"{sheet}: {error} Nothing was stored.") from None
    warn(found.warnings)
    if as_json:
        print(found.model_dump_json())
    else:
        say(f"Labels: {stored.added:,} new, {stored.changed:,} changed, {stored.unchanged:,} as before.\n")
        say(f"{describe_audit(found)}\n")
        console().print("\n\n".join(_tables(found)))
    return 0


def describe_audit(found: ReaderAudit) -> str:
    return (
        f"Reader's error rate: {share_text(found.error.rate)} (95% interval {interval_text(found.error)}), "
        f"weighted by stratum, from {counted(found.labelled, 'label')} "
        f"on {counted(found.population, 'reply', 'replies')}."
    )


def _tables(found: ReaderAudit) -> list[str]:
    kinds = [
        (name, f"{rate.count:,}", share_text(rate.rate), interval_text(rate))
        for kind, (name, _) in KINDS.items()
        for rate in [getattr(found, kind)]
    ]
    rules = [
        (
            each.rule,
            *(f"{number:,}" for number in (each.population, each.labelled, each.error.count)),
            share_text(each.error.rate),
            interval_text(each.error),
        )
        for each in found.rules
    ]
    tables = [
        _table(("Error", "Seen", "Rate", "95% interval"), kinds),
        _table(("Rule", "Replies", "Labelled", "Errors", "Rate", "95% interval"), rules),
    ]
    if listed := found.disagreements[:_MOST_DISAGREEMENTS]:
        rows = [
            (each.error, str(each.match), str(each.round), each.seat.upper(), each.reading or "N", each.label)
            for each in listed
        ]
        more = len(found.disagreements) - len(listed)
        tables.append(
            _table(("Disagreement", "Match", "Round", "Seat", "Reader", "Label"), rows)
            + f"\n... and {more:,} more, which --json lists." * bool(more)
        )
    return tables


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
