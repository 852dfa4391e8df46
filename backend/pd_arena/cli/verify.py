"""`pd-arena verify`."""

import sys
from pathlib import Path

from pd_arena.cli.terminal import one_line, say
from pd_arena.publishing.archives import runs_in
from pd_arena.publishing.verification import verify_saved


def verify(folder: Path, as_json: bool) -> None:
    """Verify a saved run, or each of those in a folder. As JSON, each takes one line."""
    verified = True
    for run in runs_in(folder) or [folder]:
        found = verify_saved(run)
        verified &= found.ok
        if as_json:
            print(found.model_dump_json())
        else:
            lines = [f"{run}:"] * (run != folder) + list(found.lines())
            say("\n".join("  " * line.startswith(" ") + one_line(line) for line in lines))
    sys.exit(0 if verified else 1)
