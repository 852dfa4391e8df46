"""The experiments that come with PD Arena: the files in examples/."""

import functools
from pathlib import Path

from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design

_HERE = Path(__file__).resolve().parent
_FIRST = ("cooperation-curve", "fontana", "personas-against-classics", "round-robin", "compare-models")


@functools.cache
def presets() -> dict[str, Design]:
    """Read the example designs by slug, the simplest first."""
    # A wheel carries the files inside the package; a checkout keeps them at its root.
    folder = _HERE / "examples" if (_HERE / "examples").is_dir() else _HERE.parents[2] / "examples"
    found = {path.stem: read_design(path.read_bytes()) for path in sorted(folder.glob("*.yaml"))}
    return {slug: found[slug] for slug in (*_FIRST, *found) if slug in found}


def is_preset(design: Design) -> bool:
    return any(design.model_dump() == preset.model_dump() for preset in presets().values())
