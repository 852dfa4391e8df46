"""`pd-arena run`."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from pd_arena.cli.agent_files import read_yaml_file, resolve_agents
from pd_arena.cli.outputs import prepare_folder, write_outputs
from pd_arena.cli.run_text import describe_design, describe_estimate, describe_results
from pd_arena.cli.running import INTERRUPTED, command_lab, run_command
from pd_arena.cli.terminal import console, for_a_command, one_line, room, say, say_stopped, warn
from pd_arena.cli.watching import play_and_watch
from pd_arena.errors import ArenaError, Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design
from pd_arena.experiments.estimate import Estimate
from pd_arena.experiments.extension import Extension, difference
from pd_arena.experiments.presets import is_preset
from pd_arena.experiments.simulation import simulation_of
from pd_arena.llm.endpoints import provider_of, split_model
from pd_arena.runtime.estimates import estimate_experiment, estimate_extension
from pd_arena.runtime.experiments import extend_experiment, resume_experiment, start_experiment
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.results import results_of
from pd_arena.store.experiments import design_of
from pd_arena.store.rows import get
from pd_arena.store.tables.games import Experiment
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment

Start = Callable[[Lab], Awaitable[int]]


def run(file: Path, *, estimate: bool, extend: int | None, out: Path | None, simulate: bool) -> None:
    data = read_yaml_file(file)
    try:
        design = read_design(data, partial(resolve_agents, file.parent))
    except ArenaError as error:
        raise Invalid(f"{file}: {error}") from None

    async def command() -> int:
        async with command_lab() as lab:
            if extend is None:
                expected, start = await _new(lab, design, simulate, only_estimate=estimate)
            else:
                expected, start = await _extension(lab, extend, design, simulate)
            _show_estimate(expected, only_estimate=estimate)
            if estimate:
                return 0
            if out:
                prepare_folder(out)
            experiment_id, interrupted = await play_and_watch(lab, start)
            experiment = await _report(lab, experiment_id, out, file)
            _say_how_to_go_on(experiment, file, out)
            finished = experiment.status == "completed" and experiment.progress.completed
            return 0 if finished else INTERRUPTED if interrupted else 1

    run_command(command())


async def _new(lab: Lab, design: Design, simulate: bool, *, only_estimate: bool) -> tuple[Estimate, Start]:
    provider = provider_of(lab.settings, split_model(lab.settings, lab.settings.default_llm)[0])
    if simulate:
        design = _simulated(design)
    elif not provider.ready and is_preset(design) and (await estimate_experiment(lab, design)).problem:
        if only_estimate:  # what it would cost is the question, so that is answered
            say("With no key, this example would run on simulated personas. On a model:")
        else:
            say(f"{provider.key_setting} is not set, so this example runs on simulated personas.")
            design = _simulated(design)
    say(describe_design(design))
    return await estimate_experiment(lab, design), partial(start_experiment, design=design)


async def _extension(lab: Lab, experiment_id: int, design: Design, simulate: bool) -> tuple[Estimate, Start]:
    experiment = await lab.db.read(get, Experiment, experiment_id)
    stored = design_of(experiment)
    if stored.simulate and not (simulate or design.simulate):
        say(f"Experiment {experiment_id} is simulated, and stays so. For a model, leave out --extend.")
        simulate = True
    if simulate:
        design = _simulated(design)
    more = difference(stored, design)
    say(describe_design(design))
    for name in ("budget_usd", "budget_calls"):
        if getattr(stored, name) is not None and getattr(design, name) is None:
            say(f"The file sets no {name}, so the limit of {getattr(stored, name):,} stays.")
    expected = await estimate_extension(lab, experiment_id, more)
    if expected.matches or experiment.status != "completed":
        return expected, partial(_extend_and_resume, experiment_id=experiment_id, more=more)
    say(
        f"There is nothing to add: experiment {experiment_id} holds all that the file describes. "
        f"For more matches, raise 'replicates' in the file above {stored.replicates}."
    )

    async def leave_as_it_is(_: Lab) -> int:
        return experiment_id

    return expected.model_copy(update={"problem": None}), leave_as_it_is


async def _extend_and_resume(lab: Lab, experiment_id: int, more: Extension) -> int:
    await extend_experiment(lab, experiment_id, more)
    await resume_experiment(lab, experiment_id)
    return experiment_id


def _simulated(design: Design) -> Design:
    simulation = simulation_of(design)
    say(f"SIMULATED. {' '.join(simulation.changes)}")
    return simulation.design


def _show_estimate(expected: Estimate, *, only_estimate: bool) -> None:
    if expected.matches:
        say(describe_estimate(expected))
    warn(expected.warnings)
    if expected.problem:
        if not only_estimate:
            raise Invalid(expected.problem)
        say(one_line(f"Before it can run: {for_a_command(expected.problem)}"), stderr=True)


async def _report(lab: Lab, experiment_id: int, out: Path | None, file: Path) -> ExperimentPublic:
    experiment = await lab.db.read(show_experiment, experiment_id)
    results = await results_of(lab, experiment_id)
    if out:  # first, because the terminal may be a pipe that has closed
        written = await write_outputs(lab, experiment, results, out, keep=file)
    say(await asyncio.to_thread(describe_results, experiment, results, room(console())))
    if out:
        say(f"Wrote {', '.join(written)} in {out}.")
    return experiment


def _say_how_to_go_on(experiment: ExperimentPublic, file: Path, out: Path | None) -> None:
    words = ["pd-arena", "run", str(file), "--extend", str(experiment.id), *(["--out", str(out)] * bool(out))]
    command = shlex.join(word.replace("\\", "/") for word in words)
    if experiment.status != "completed":
        budget = experiment.error and experiment.error.code == "budget"
        go_on = f"To go on{', raise the budget in the file' if budget else ''}: {command}"
        say_stopped(f"Experiment {experiment.id}", experiment.status, experiment.error, go_on)
    elif experiment.progress.completed < experiment.progress.total:
        console(stderr=True).print(f"To try the unfinished matches again: {command}")
