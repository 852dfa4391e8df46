"""`pd-arena battery`."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from pd_arena.agents.slugs import slugify
from pd_arena.cli.card_text import describe_cards, describe_forecast
from pd_arena.cli.running import INTERRUPTED, command_context, run_command
from pd_arena.cli.terminal import describe_usage, for_a_command, one_line, say, say_stopped, warn
from pd_arena.cli.watching import play_and_watch
from pd_arena.errors import Invalid
from pd_arena.probes.battery import BatteryRequest
from pd_arena.schema import parse
from pd_arena.scripting.outputs import prepare_folder, write_outputs
from pd_arena.services import batteries, models
from pd_arena.services.batteries import BatteryEstimate
from pd_arena.services.context import Context
from pd_arena.services.experiments import get_experiment
from pd_arena.services.results import results_of
from pd_arena.views.experiments import ExperimentPublic

Earlier = ExperimentPublic | None


def battery(
    choices: Sequence[Mapping[str, Any]],
    limits: Mapping[str, float | None],
    *,
    estimate: bool,
    again: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Put the models through the battery, one after another. `limits` are for all of them together."""
    given = {name: limit for name, limit in limits.items() if limit is not None}
    requests = list(dict.fromkeys(parse(BatteryRequest, {"model": each, **given}) for each in choices))

    async def command() -> int:
        async with command_context() as ctx:
            with redirect_stdout(sys.stderr) if as_json else nullcontext():
                earlier = [await batteries.earlier_battery(ctx, each.choice, again) for each in requests]
                expected = await _estimate(ctx, requests, earlier, only_estimate=estimate)
                if not estimate:
                    if out:
                        prepare_folder(out)
                    played, interrupted = await _play(ctx, requests, earlier)
            if estimate:
                if as_json:
                    print(json.dumps([each.model_dump(mode="json") for each in expected]))
                return 0
            await _report(ctx, played, out, several=len(requests) > 1, as_json=as_json)
            if (last := played[-1]).status == "completed" and len(played) == len(requests):
                return 0
            budget = ", with a larger budget" * bool(last.error and last.error.code == "budget")
            go_on = f"To go on, repeat the command{' without --again' * again}{budget}. Nothing is paid for twice."
            if last.status == "failed":
                go_on = "Correct that, and run the command again."
            say_stopped(f"The battery of experiment {last.id}", last.status, last.error, go_on)
            return INTERRUPTED if interrupted else 1

    run_command(command())


async def _estimate(
    ctx: Context, requests: Sequence[BatteryRequest], earlier: Sequence[Earlier], *, only_estimate: bool
) -> list[BatteryEstimate]:
    """Say what each battery takes. A model that cannot be played is refused before any other is paid for."""
    estimates = []
    for request, before in zip(requests, earlier, strict=True):
        name = one_line(request.choice.model)
        if before and before.status == "completed":
            say(f"{name} has a completed battery, experiment {before.id}. For a new one, add --again.")
            if not only_estimate:
                continue
        estimates.append(expected := await batteries.estimate_battery(ctx, request))
        say(describe_forecast(name, expected))
        if before and before.status != "completed":
            say(f"  It goes on from experiment {before.id}. So far: {describe_usage(before.usage)}")
        warn(expected.warnings)
        if expected.fault and not only_estimate:
            raise Invalid(for_a_command(expected.fault))
        if expected.fault:
            say(one_line(f"Before it can run: {for_a_command(expected.fault)}"), stderr=True)
    total = sum(each.cost_usd or 0 for each in estimates)
    if len(estimates) > 1 and (limit := requests[0].budget_usd) is not None and total > limit:
        warn([f"Together they are estimated above the budget of ${limit:g}, which is for all the models."])
    return estimates


async def _play(
    ctx: Context, requests: Sequence[BatteryRequest], earlier: Sequence[Earlier]
) -> tuple[list[ExperimentPublic], bool]:
    """Play each battery until one stops. Gives those that were reached, and whether Ctrl-C stopped the last."""
    played: list[ExperimentPublic] = []
    dollars, calls = 0.0, 0
    for request, before in zip(requests, earlier, strict=True):
        if before and before.status == "completed":
            played.append(before)
            continue
        left = _less(request, dollars, calls)
        experiment_id, interrupted = await play_and_watch(
            ctx, partial(batteries.take_up_battery, request=left, earlier=before)
        )
        played.append(shown := await get_experiment(ctx, experiment_id))
        if interrupted or shown.status != "completed":
            return played, interrupted
        dollars += shown.usage.known_cost_usd + shown.usage.unconfirmed_usd
        calls += shown.usage.calls + shown.usage.unconfirmed_calls
    return played, False


def _less(request: BatteryRequest, dollars: float, calls: int) -> BatteryRequest:
    """A request with what the earlier models have left of the limits that were given."""
    spent = {"budget_usd": dollars, "budget_calls": calls}
    given = request.model_fields_set & spent.keys()
    return request.model_copy(update={name: max(getattr(request, name) - spent[name], 0) for name in given})


async def _report(
    ctx: Context, played: Sequence[ExperimentPublic], out: Path | None, *, several: bool, as_json: bool
) -> None:
    done = [each.id for each in played if each.status == "completed"]
    if out:  # first, because the terminal may be a pipe that has closed
        for each in played:
            folder = out / f"{slugify(each.name.partition(' ')[2])}-{each.id}" if several else out
            prepare_folder(folder)
            await write_outputs(ctx, each, await results_of(ctx, each.id), folder, None)
        if done:
            (out / "models.html").write_text(await models.models_page(ctx, done), "utf-8")
    cards = await models.list_models(ctx, done) if done else []
    if as_json:
        print(json.dumps([card.model_dump(mode="json") for card in cards]))
        return
    if cards:
        say(describe_cards(cards, await models.compare_models(ctx, "cooperation", done)))
    if out:
        say(
            f"Wrote {'a folder for each run' if several else 'the run'}{' and models.html' * bool(done)} in {out}."
        )
