"""`pd_arena.run`, `estimate`, `load` and `import_games`."""

import os
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, overload

import pandas as pd

from pd_arena.errors import Invalid, NotFound
from pd_arena.experiments.design import Design
from pd_arena.experiments.estimate import Estimate
from pd_arena.experiments.importing.mapping import ImportRequest
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.experiments.simulation import simulation_of
from pd_arena.schema import Reason, parse
from pd_arena.scripting import designs
from pd_arena.scripting.agents import GivenAgents, read_file
from pd_arena.scripting.designs import DesignLike
from pd_arena.scripting.matches import Match, load_match
from pd_arena.scripting.outputs import read_saved_run
from pd_arena.scripting.runs import Run, describe, play_run
from pd_arena.scripting.session import call, current_settings, warn
from pd_arena.services import experiments, imports, plans
from pd_arena.services.context import Context
from pd_arena.services.estimates import estimate_experiment
from pd_arena.services.run_imports import asks_for_whole_run, import_run
from pd_arena.views.experiments import ExperimentPublic


def run(design: DesignLike = None, **keys: Any) -> Run:
    """Play an experiment to its end, and give its results.

    `design` is an experiment's file, or a dict. The keys are those of such a file and override it, for example
    `agents`, `opponents`, `replicates`, `seed`, `game`, `factors`, `llm`, `simulate` and `budget_usd`.
    A run that pauses or fails is returned too, with a warning and its `error`. An interrupt pauses it.
    """
    given, whole = _read(design, keys)
    warn(call(given.settings, lambda ctx: plans.plan(ctx, whole), given.functions).warnings)
    file = Path(design).absolute() if isinstance(design, str | os.PathLike) else None
    return play_run(
        given.settings, partial(experiments.start_experiment, design=whole), given.functions, file
    )


def estimate(design: DesignLike = None, **keys: Any) -> Estimate:
    """What `run` would take with the same arguments: `matches`, `calls`, `cost_usd` and `hours`. Nothing is played."""
    given, whole = _read(design, keys)
    return call(given.settings, lambda ctx: estimate_experiment(ctx, whole), given.functions)


def _read(design: DesignLike, keys: dict[str, Any]) -> tuple[GivenAgents, Design]:
    given = GivenAgents(current_settings())
    whole = designs.read(design, keys, given)
    warn(given.warnings)
    if keys.get("simulate") and whole.simulate:  # as `pd-arena run --simulate` does
        simulation = simulation_of(whole)
        warn(simulation.changes[1:])
        whole = simulation.design
    return given, whole


@overload
def load(run: int | str | os.PathLike[str]) -> Run: ...
@overload
def load(*, match: int) -> Match: ...
def load(run: int | str | os.PathLike[str] | None = None, *, match: int | None = None) -> Run | Match:
    """A run by its id in the database, or from a folder that it was saved in. With `match`, one match by its id."""
    if isinstance(match, Integral) and run is None:
        return load_match(int(match))
    settings = current_settings()
    if isinstance(run, Integral) or (isinstance(run, str) and run.isdecimal() and not Path(run).is_dir()):
        return Run(settings, *call(settings, lambda ctx: describe(ctx, int(str(run)))))
    if match is not None or not isinstance(run, str | os.PathLike):
        raise Invalid(
            "Give a run's id or its folder, as in load(3) or load('out'); or one match, as in load(match=3)."
        )
    if not (Path(run) / "results.json").is_file():
        raise NotFound(
            f"{run} is no saved run: it has no results.json. For a file of games, use import_games."
        )
    saved = read_saved_run(Path(run))
    return Run(settings, saved, saved.error, Path(run).absolute())


def import_games(source: str | os.PathLike[str] | pd.DataFrame, **mapping: Any) -> Run:
    """Store games that were played elsewhere, from a file or a DataFrame, and give their results.

    The keys are the options of `pd-arena import`, such as `name`, `move_a`, `cooperate` and `factors`.
    A saved run's folder or zip file is verified and stored whole, with its calls, unless a key maps its columns.
    """
    asked, settings = (
        parse(ImportRequest, {name: _as_option(value) for name, value in mapping.items()}),
        current_settings(),
    )
    if isinstance(source, str | os.PathLike) and asks_for_whole_run(Path(source), asked):
        whole = call(settings, partial(import_run, source=Path(source), name=asked.name))
        warn([*whole.repeat_notice, *whole.experiment.warnings])
        return load(whole.experiment.id)
    if isinstance(source, pd.DataFrame):
        name, data = "Imported games", source.to_csv(index=any(source.index.names)).encode(errors="replace")
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        name, data = path.stem, read_file(path / "rounds.csv" if path.is_dir() else path, MAX_CSV_BYTES)
    else:
        raise Invalid(f"Games come from a path or a DataFrame, and not from a {type(source).__name__}.")

    async def work(ctx: Context) -> tuple[ExperimentPublic, Reason | None]:
        return await describe(ctx, await imports.import_games(ctx, asked.name or name, data, asked.mapping()))

    imported = Run(settings, *call(settings, work))
    warn(imported.warnings)
    return imported


def _as_option(value: Any) -> str | None:
    if isinstance(value, dict):
        value = [value.get(name) for name in ("temptation", "reward", "punishment", "sucker")]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return None if value is None else str(value)
