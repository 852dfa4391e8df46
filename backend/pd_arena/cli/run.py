"""`pd-arena run`."""

import asyncio
import shlex
from functools import partial
from pathlib import Path

from pd_arena.cli.run_text import describe_design, describe_estimate, describe_results
from pd_arena.cli.running import INTERRUPTED, command_context, run_command
from pd_arena.cli.terminal import console, for_a_command, one_line, room, say, say_error, say_stopped, warn
from pd_arena.cli.watching import play_and_watch
from pd_arena.errors import ArenaError, Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.design_file import read_design
from pd_arena.experiments.estimate import Estimate
from pd_arena.experiments.extension import difference
from pd_arena.experiments.presets import is_preset
from pd_arena.experiments.simulation import simulation_of
from pd_arena.llm.endpoints import provider_of, split_model
from pd_arena.scripting.agents import GivenAgents, read_file
from pd_arena.scripting.following import Start, extend_and_resume
from pd_arena.scripting.outputs import prepare_folder, write_outputs
from pd_arena.services.context import Context
from pd_arena.services.estimates import estimate_experiment, estimate_extension
from pd_arena.services.experiments import (
    get_design,
    get_experiment,
    start_experiment,
)
from pd_arena.services.matches import first_failure
from pd_arena.services.own_agents import CodeChanged
from pd_arena.services.results import results_of
from pd_arena.settings import load_settings
from pd_arena.views.experiments import ExperimentPublic


def run(
    file: Path,
    *,
    estimate: bool,
    extend: int | None,
    out: Path | None,
    simulate: bool,
    changed_code: bool = False,
) -> None:
    data, given = read_file(file), GivenAgents(load_settings())
    try:
        design = read_design(data, partial(given.resolve, file.parent))
    except ArenaError as error:
        raise Invalid(f"{file}: {error}") from None
    warn(given.warnings)

    async def command() -> int:
        async with command_context() as shared:
            ctx = shared.with_agents(given.functions)
            if extend is None:
                expected, start = await _new(ctx, design, simulate, only_estimate=estimate)
            else:
                expected, start = await _extension(ctx, extend, design, simulate, changed_code)
            _show_estimate(expected, only_estimate=estimate)
            if estimate:
                return 0
            if out:
                prepare_folder(out)
            experiment_id, interrupted = await play_and_watch(ctx, start)
            experiment = await _report(ctx, experiment_id, out, file)
            if (failure := await first_failure(ctx, experiment)) and failure.code == "agent_failed":
                say_error(failure.message)
            _say_how_to_go_on(experiment, file, out)
            finished = experiment.status == "completed" and experiment.progress.completed
            return 0 if finished else INTERRUPTED if interrupted else 1

    run_command(command())


async def _new(
    ctx: Context, design: Design, simulate: bool, *, only_estimate: bool
) -> tuple[Estimate, Start]:
    provider = provider_of(ctx.settings, split_model(ctx.settings, ctx.settings.default_llm)[0])
    if simulate:
        design = _simulated(design)
    elif not provider.ready and is_preset(design) and (await estimate_experiment(ctx, design)).problem:
        if only_estimate:  # what it would cost is the question, so that is answered
            say("With no key, this example would run on simulated personas. On a model:")
        else:
            say(f"{provider.key_setting} is not set, so this example runs on simulated personas.")
            design = _simulated(design)
    say(describe_design(design))
    return await estimate_experiment(ctx, design), partial(start_experiment, design=design)


async def _extension(
    ctx: Context, experiment_id: int, design: Design, simulate: bool, changed_code: bool
) -> tuple[Estimate, Start]:
    experiment, stored = await get_experiment(ctx, experiment_id), await get_design(ctx, experiment_id)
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
    if stored.precision and not design.precision:
        say(f"The file sets no precision, so the target of {stored.precision.target} stays.")
    expected = await estimate_extension(ctx, experiment_id, more)
    if changed_code and expected.fault and expected.fault.code == CodeChanged.code:
        expected.problem = expected.fault = None
    # Cells may already meet a new target, or be larger than a new first batch. The design still changes.
    changed = more.replicates or design.precision not in (None, stored.precision)
    if expected.matches or changed or experiment.status != "completed":
        return expected, partial(
            extend_and_resume, experiment_id=experiment_id, more=more, changed_code=changed_code
        )
    advice = f"raise 'replicates' in the file above {stored.replicates}"
    if stored.precision:
        advice = "lower 'half_width' or raise 'max_replicates' in the file"
    say(
        f"There is nothing to add: experiment {experiment_id} holds all that the file describes. "
        f"For more matches, {advice}."
    )

    async def leave_as_it_is(_: Context) -> int:
        return experiment_id

    return expected.model_copy(update={"problem": None, "fault": None}), leave_as_it_is


def _simulated(design: Design) -> Design:
    simulation = simulation_of(design)
    say(f"SIMULATED. {' '.join(simulation.changes)}")
    return simulation.design


def _show_estimate(expected: Estimate, *, only_estimate: bool) -> None:
    if expected.matches:
        say(describe_estimate(expected))
    warn(expected.warnings)
    if expected.fault:
        if not only_estimate:
            raise Invalid(for_a_command(expected.fault))
        say(one_line(f"Before it can run: {for_a_command(expected.fault)}"), stderr=True)


async def _report(ctx: Context, experiment_id: int, out: Path | None, file: Path) -> ExperimentPublic:
    experiment = await get_experiment(ctx, experiment_id)
    results = await results_of(ctx, experiment_id)
    if out:  # first, because the terminal may be a pipe that has closed
        written = await write_outputs(ctx, experiment, results, out, keep=file)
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
