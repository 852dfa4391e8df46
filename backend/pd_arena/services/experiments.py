"""Planning, starting, extending, stopping, resuming and deleting experiments."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlmodel import Session

from pd_arena import __version__
from pd_arena.agents.definition import Definition, OwnAgent, as_choice
from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import change_limits, open_ledger, reopen_ledger
from pd_arena.db.database import announce, topic
from pd_arena.db.rows import add, get, remove
from pd_arena.db.tables.calls import Call, Ledger
from pd_arena.db.tables.games import Experiment, Match, new_cell
from pd_arena.db.tables.probes import FindingRow, Probe
from pd_arena.db.tables.work import Shard, WorkerRow
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.expansion import cell_key, expand
from pd_arena.experiments.extension import Extension, extended
from pd_arena.experiments.precision import Sums
from pd_arena.experiments.warnings import design_warnings
from pd_arena.game.draws import fresh_seed
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import (
    add_jobs,
    drop_jobs,
    probes_of,
    set_status,
    shard_ids,
    stop_experiment,
    unfinished_matches,
)
from pd_arena.llm.endpoints import split_model
from pd_arena.schema import RESUMABLE, Page, Reason
from pd_arena.services.agents import enrol_bundled, look_up_agents
from pd_arena.services.context import Context, reader
from pd_arena.services.health import living_workers
from pd_arena.services.matches import delete_cells
from pd_arena.services.own_agents import Work, accept_code, require_present, where_to_resume
from pd_arena.services.providers import model_names, require_known_models, require_prices, require_providers
from pd_arena.services.summaries import sums_so_far
from pd_arena.settings import Settings, limit_name
from pd_arena.views import experiments as views
from pd_arena.views.calls import PendingCall, pending_calls_of
from pd_arena.views.experiments import ExperimentPublic, cells_of, design_of, playable_design, require_no_room

# Matches of functions can take under a millisecond, so they are scheduled and saved by the hundred.
QUICK_MATCHES_AT_ONCE = 512

list_experiments = reader(views.list_experiments)


@dataclass(frozen=True, slots=True)
class ExperimentPlan:
    """A design with its agents looked up and its cells worked out."""

    design: Design
    roster: dict[str, Definition]
    default_llm: str
    matchups: list[Matchup]
    warnings: list[str]
    experiment_id: int | None = None  # of an extension

    @property
    def own_agents(self) -> dict[str, OwnAgent]:
        return {slug: agent for slug, agent in self.roster.items() if isinstance(agent, OwnAgent)}


async def get_experiment(ctx: Context, experiment_id: int) -> ExperimentPublic:
    shown = await ctx.db.read(views.show_experiment, experiment_id)
    shown.resume_elsewhere = where_to_resume(ctx, shown.own_agents, ("experiment", experiment_id))
    return shown


async def plan(ctx: Context, design: Design, earlier: Experiment | None = None) -> ExperimentPlan:
    """Look up a design's agents and work out its cells. Those of an `earlier` experiment stay as they were."""
    if design.llm:
        split_model(ctx.settings, as_choice(design.llm).model)
    known = {**design.definitions, **(earlier.roster if earlier else {})}
    found = await look_up_agents(ctx, design.slugs, known)
    roster = {agent: found[slug] for slug, agent in design.agent_slugs.items()}
    default_llm = (earlier and earlier.default_llm) or ctx.settings.default_llm
    matchups = await asyncio.to_thread(expand, design, roster, default_llm)
    require_known_models(ctx.settings, (seat for each in matchups for seat in (each.a, each.b)))
    warnings = await asyncio.to_thread(design_warnings, design, matchups)
    return ExperimentPlan(design, roster, default_llm, matchups, warnings, earlier.id if earlier else None)


async def start_experiment(ctx: Context, design: Design) -> int:
    """Start playing a design, and give the new experiment's id."""
    if design.seed is None:
        design = design.model_copy(update={"seed": fresh_seed()})
    planned = await plan(ctx, design)
    await require_ready(ctx, planned)
    return await ctx.db.write(
        insert_experiment, planned, matches_at_once(ctx.settings, planned.matchups), ctx.pinned_worker
    )


async def plan_extension(ctx: Context, experiment_id: int, more: Extension) -> tuple[Design, ExperimentPlan]:
    """The design as it is, and the plan of the whole extended experiment."""
    experiment = await ctx.db.read(get, Experiment, experiment_id)
    design = playable_design(experiment)
    if experiment.battery is not None:
        raise Conflict(
            f"Experiment {experiment_id} is a battery, whose design is frozen. Duplicate it to play more."
        )
    return design, await plan(ctx, extended(design, more, experiment.roster), experiment)


async def extend_experiment(
    ctx: Context, experiment_id: int, more: Extension, *, changed_code: bool = False
) -> None:
    """Add to an experiment. With `changed_code`, its functions may play on although they have been edited."""
    if changed_code:
        await plan_extension(ctx, experiment_id, more)  # an extension that is refused records no change
        await check_own_agents(ctx, experiment_id, changed_code)
    was, planned = await plan_extension(ctx, experiment_id, more)
    await require_ready(ctx, planned)
    at_once = matches_at_once(ctx.settings, planned.matchups)
    old, new = (each.precision and each.precision.metric for each in (was, planned.design))
    # For a new metric every match must be measured, which is too much to do under the write lock.
    sums = await sums_so_far(ctx, experiment_id, new) if new and new != old else {}
    await ctx.db.write(grow_experiment, experiment_id, was, planned, at_once, ctx.pinned_worker, sums)


async def check_own_agents(ctx: Context, experiment_id: int, changed_code: bool) -> None:
    """Refuse to go on without an experiment's own agents. With `changed_code`, record those that were edited."""
    row = await ctx.db.read(get, Experiment, experiment_id)
    playable_design(row)
    await accept_code(ctx, row.ledger_id, row.own_agents, ("experiment", experiment_id), changed_code)


async def resume_experiment(ctx: Context, experiment_id: int, *, changed_code: bool = False) -> None:
    """Go on, and try failed matches again. `changed_code` is as for an extension."""
    await check_own_agents(ctx, experiment_id, changed_code)
    at_once = matches_at_once(ctx.settings, await _stored_matchups(ctx, experiment_id))
    await ctx.db.write(mark_resumed, experiment_id, at_once, ctx.pinned_worker)


async def change_budget(ctx: Context, experiment_id: int, budget: Budget) -> None:
    await asyncio.to_thread(require_prices, ctx.settings, budget, await _stored_matchups(ctx, experiment_id))
    await ctx.db.write(set_budget, experiment_id, budget)


async def pause_experiment(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(mark_paused, experiment_id)


async def cancel_experiment(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(mark_cancelled, experiment_id)


async def delete_experiment(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(remove_experiment, experiment_id)


async def get_design(ctx: Context, experiment_id: int) -> Design:
    return design_of(await ctx.db.read(get, Experiment, experiment_id))


async def design_file_of(ctx: Context, experiment_id: int) -> str:
    """The YAML file that runs an experiment again, with its agents as they were."""
    row = await ctx.db.read(get, Experiment, experiment_id)
    return write_design(design_of(row), row.roster, row.default_llm)


async def list_pending_calls(ctx: Context, experiment_id: int) -> Page[PendingCall]:
    return await ctx.db.read(pending_calls_of, "experiment", experiment_id, ctx.settings.call_timeout_seconds)


async def find_worker_for(ctx: Context, experiment_id: int) -> bool:
    """Whether a living worker will play a running experiment. If none would, a pinned context takes it on."""
    living = await ctx.db.attempt(partial(living_workers, ctx), wait=True)
    if not await ctx.db.read(is_abandoned, experiment_id, living, wait=True):
        return True
    if ctx.pinned_worker:
        await ctx.db.write(adopt_experiment, experiment_id, ctx.pinned_worker, wait=True)
    return bool(ctx.pinned_worker)


def matches_at_once(settings: Settings, matchups: Iterable[Matchup]) -> int:
    """How many matches to keep under way: as many as their providers and own agents take calls."""
    matchups = list(matchups)
    own = {each.slug: each.traits for matchup in matchups for each in (matchup.a, matchup.b) if each.own}
    providers = {split_model(settings, name)[0] for name in model_names(matchups)}
    at_once = sum(map(settings.concurrency_of, [*providers, *map(limit_name, own)]))
    only_functions = own and not providers and all(traits.runs_in_thread for traits in own.values())
    return QUICK_MATCHES_AT_ONCE if only_functions else at_once


async def _stored_matchups(ctx: Context, experiment_id: int) -> list[Matchup]:
    cells = await ctx.db.read(cells_of, experiment_id)
    return [cell.matchup for cell in cells]


async def require_ready(ctx: Context, planned: ExperimentPlan) -> None:
    """Refuse a plan that this process cannot play, for lack of an own agent, a provider or a price."""
    work: Work = ("experiment", planned.experiment_id) if planned.experiment_id else None
    require_present(ctx, planned.own_agents, work)
    await require_playable(ctx.settings, planned)


async def require_playable(settings: Settings, planned: ExperimentPlan) -> None:
    require_providers(settings, planned.matchups)
    await asyncio.to_thread(require_prices, settings, planned.design, planned.matchups)


def insert_experiment(
    session: Session, plan: ExperimentPlan, matches_at_once: int, pinned_worker: str | None
) -> int:
    ledger = open_ledger(session, pinned_worker, plan.design.budget_usd, plan.design.budget_calls)
    experiment = Experiment(
        name=plan.design.name, ledger_id=ledger.id, roster={}, warnings=[], version=__version__
    )
    _lay_out(session, add(session, experiment), plan, matches_at_once)
    return experiment.id


def grow_experiment(
    session: Session,
    experiment_id: int,
    was: Design,
    plan: ExperimentPlan,
    matches_at_once: int,
    pinned_worker: str | None,
    sums: Mapping[int, Sums] | None = None,
) -> None:
    """Store an extended design, and by cell the `sums` of a new precision. A stopped experiment stays stopped."""
    experiment = get(session, Experiment, experiment_id)
    if experiment.design != was:
        raise Conflict("The experiment was changed by someone else just now. Look at it, then try again.")
    set_budget(session, experiment_id, Budget(**plan.design.model_dump(include=set(Budget.model_fields))))
    if experiment.status == "completed":
        reopen_ledger(session, experiment.ledger_id, pinned_worker)
        set_status(session, experiment, "running")
    if sums:
        for cell in cells_of(session, experiment_id):
            cell.sums = sums.get(cell.id)
    _lay_out(session, experiment, plan, matches_at_once)


def _lay_out(session: Session, experiment: Experiment, plan: ExperimentPlan, matches_at_once: int) -> None:
    experiment.design, experiment.roster, experiment.default_llm = plan.design, plan.roster, plan.default_llm
    experiment.warnings, experiment.matches_at_once = plan.warnings, matches_at_once
    enrol_bundled(session, plan.roster)
    cells = {cell_key(cell.a, cell.b, cell.factors): cell for cell in cells_of(session, experiment.id)}
    for matchup in plan.matchups:
        cell = cells.get(cell_key(matchup.a, matchup.b, matchup.factors)) or new_cell(
            matchup, experiment.ledger_id, live=not matchup.runs_in_batch, experiment_id=experiment.id
        )
        cell.replicates, cell.judged = max(cell.replicates, plan.design.replicates), None
        session.add(cell)
    schedule(session, experiment.id)


def set_budget(session: Session, experiment_id: int, budget: Budget) -> None:
    """Change only the limits that `budget` names. Null lifts one."""
    experiment = get(session, Experiment, experiment_id)
    if not experiment.room:
        experiment.design = playable_design(experiment).model_copy(
            update=budget.model_dump(exclude_unset=True)
        )
    was, why = experiment.error, change_limits(session, experiment.ledger_id, budget, experiment.error)
    set_status(session, experiment, experiment.status, why)
    paused = unfinished_matches(session, experiment_id, ("paused",))
    parts: list[Match | Probe] = [*paused, *probes_of(session, experiment, ("paused",))]
    for part in parts:
        if part.error == was:
            set_status(session, part, "paused", why)


def mark_paused(session: Session, experiment_id: int) -> None:
    require_no_room(experiment := get(session, Experiment, experiment_id))
    if experiment.status == "running":
        stop_experiment(
            session, experiment, "paused", Reason(code="paused", message="Paused. Resume to go on.")
        )
    elif experiment.status != "paused":
        raise Conflict(f"Experiment {experiment_id} is {experiment.status}, so there is nothing to pause.")


def mark_cancelled(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    if experiment.status == "completed":
        raise Conflict(f"Experiment {experiment_id} is completed, so there is nothing to cancel.")
    playable_design(experiment)
    stop_experiment(session, experiment, "cancelled", None)


def mark_resumed(
    session: Session, experiment_id: int, matches_at_once: int, pinned_worker: str | None
) -> None:
    """Go on, and give failed matches another try."""
    experiment = get(session, Experiment, experiment_id)
    playable_design(experiment)
    if experiment.status != "running":
        reopen_ledger(session, experiment.ledger_id, pinned_worker)
    set_status(session, experiment, "running")
    experiment.matches_at_once = matches_at_once
    matches = unfinished_matches(session, experiment_id, RESUMABLE)
    probes = probes_of(session, experiment, RESUMABLE)
    parts: list[Match | Probe] = [*matches, *probes]
    for part in parts:
        set_status(session, part, "queued")
    add_jobs(session, "match", [match.id for match in matches], urgent=False, pinned_worker=pinned_worker)
    add_jobs(session, "inquiry", [probe.id for probe in probes], urgent=False, pinned_worker=pinned_worker)
    schedule(session, experiment_id)


def is_abandoned(session: Session, experiment_id: int, living: Sequence[WorkerRow]) -> bool:
    """Whether it counts as running although none of these workers may play it."""
    experiment = get(session, Experiment, experiment_id)
    pinned_worker = get(session, Ledger, experiment.ledger_id).home
    tended = any(worker.id == pinned_worker if pinned_worker else worker.shared for worker in living)
    return experiment.status == "running" and not tended


def adopt_experiment(session: Session, experiment_id: int, pinned_worker: str) -> None:
    """Move a running experiment's work to one worker."""
    experiment = get(session, Experiment, experiment_id)
    if experiment.status == "running":
        mark_paused(session, experiment_id)
        session.flush()
        mark_resumed(session, experiment_id, experiment.matches_at_once, pinned_worker)


def remove_questions(session: Session, probe_id: int) -> None:
    """Delete a probe with its findings and calls, but not its ledger, which may be a battery's."""
    drop_jobs(session, "inquiry", [probe_id])
    remove(session, Call, Call.owner_kind == "inquiry", Call.owner_id == probe_id)
    remove(session, FindingRow, FindingRow.inquiry_id == probe_id)
    remove(session, Probe, Probe.id == probe_id)
    announce(session, topic("inquiry", probe_id))


def remove_experiment(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    drop_jobs(session, "shard", shard_ids(session, experiment_id))
    remove(session, Shard, Shard.experiment_id == experiment_id)
    for probe in probes_of(session, experiment):
        remove_questions(session, probe.id)
    delete_cells(session, experiment.ledger_id)
    remove(session, Experiment, Experiment.id == experiment_id)
    remove(session, Ledger, Ledger.id == experiment.ledger_id)
    announce(session, topic("room", experiment_id))
    announce(session, topic("experiment", experiment_id))
