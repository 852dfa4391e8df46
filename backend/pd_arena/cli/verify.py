"""`pd-arena verify`."""

import sys
from pathlib import Path

from pd_arena.cli.terminal import one_line, say
from pd_arena.publishing.verification import verify_saved


def verify(folder: Path, as_json: bool) -> None:
    found = verify_saved(folder)
    if as_json:
        print(found.model_dump_json())
    else:
        say("\n".join("  " * line.startswith(" ") + one_line(line) for line in found.lines()))
    sys.exit(0 if found.ok else 1)
