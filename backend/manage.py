"""The `pd-arena` command from a checkout, as in `python manage.py seed_agents`."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    python = (
        Path(__file__).resolve().parents[1]
        / ".venv"
        / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    )
    if python.exists() and not Path(sys.prefix).samefile(python.parents[1]):
        sys.exit(subprocess.call([python, "-m", "pd_arena", *sys.argv[1:]]))
    if importlib.util.find_spec("typer") is None:
        sys.exit("PD Arena is not installed. Run `make install` in the checkout first.")
    from pd_arena.cli.main import main

    main()
