"""A laboratory where language-model agents and classic policies play the iterated Prisoner's Dilemma.

>>> import pd_arena as pa
>>> pa.play("tft", "alld", game={"rounds": 3}).moves_a
'CDD'
"""

import importlib
from typing import TYPE_CHECKING, Any

from pd_arena import moved
from pd_arena.errors import ArenaError as Error

if TYPE_CHECKING:
    from pd_arena.game.observation import View
    from pd_arena.scripting.audits import audit, score_audit
    from pd_arena.scripting.batteries import battery, compare_models, models
    from pd_arena.scripting.checking import check_agent
    from pd_arena.scripting.experiments import estimate, import_games, load, run
    from pd_arena.scripting.matches import Match, play
    from pd_arena.scripting.probes import probe
    from pd_arena.scripting.runs import Run
    from pd_arena.scripting.verifying import verify

__version__ = "0.1.0"
__all__ = [
    "Error",
    "Match",
    "Run",
    "View",
    "audit",
    "battery",
    "check_agent",
    "compare_models",
    "estimate",
    "import_games",
    "load",
    "models",
    "play",
    "probe",
    "run",
    "score_audit",
    "verify",
]

# Each is imported at its first use, which keeps `import pd_arena` and `pd-arena --help` quick.
_MODULES = {
    "View": "game.observation",
    "check_agent": "scripting.checking",
    "probe": "scripting.probes",
    "Run": "scripting.runs",
    "verify": "scripting.verifying",
    **dict.fromkeys(("audit", "score_audit"), "scripting.audits"),
    **dict.fromkeys(("battery", "compare_models", "models"), "scripting.batteries"),
    **dict.fromkeys(("Match", "play"), "scripting.matches"),
    **dict.fromkeys(("estimate", "import_games", "load", "run"), "scripting.experiments"),
}


if not TYPE_CHECKING:  # or a type checker would pass any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'pd_arena' has no attribute '{name}'")
        return getattr(importlib.import_module(f"pd_arena.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


moved.install()
