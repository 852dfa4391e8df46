"""Planning, starting, extending, stopping, resuming and deleting experiments."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.agents.definition import Definition, OwnAgent, as_choice
from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import change_limits, open_ledger, reopen_ledger
from pd_arena.db.bulk import Rows, encode
from pd_arena.db.rows import add, by_id, get
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import CellRow, Experiment, Match, cell_columns
from pd_arena.db.tables.probes import Probe
from pd_arena.db.tables.work import WorkerRow
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.expansion import cell_key, expand
from pd_arena.experiments.extension import Extension, extended
from pd_arena.experiments.factors import level_key
from pd_arena.experiments.precision import Sums
from pd_arena.experiments.warnings import design_warnings
from pd_arena.game.draws import fresh_seed
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import (
    add_jobs,
    probes_of,
    set_status,
    stop_experiment,
    unfinished_matches,
)
from pd_arena.llm.endpoints import split_model
from pd_arena.schema import RESUMABLE, Page, Reason
from pd_arena.services.agents import enrol_bundled, look_up_agents
from pd_arena.services.context import Context, reader
from pd_arena.services.health import living_workers
from pd_arena.services.own_agents import Work, accept_code, require_present, where_to_resume
from pd_arena.services.pieces import Hidden, Pieces, hiding, inserting, write_at_once
from pd_arena.services.providers import model_names, require_known_models, require_prices, require_providers
from pd_arena.services.removal import blank_experiment, remove_in_pieces, remove_whole
from pd_arena.services.summaries import sums_so_far
from pd_arena.settings import Settings, limit_name
from pd_arena.views import experiments as views
from pd_arena.views.calls import PendingCall, pending_calls_of
from pd_arena.views.experiments import ExperimentPublic, design_of, playable_design, require_no_room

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
    seats = (seat for each in matchups for seat in (each.a, each.b))
    await asyncio.to_thread(require_known_models, ctx.settings, seats)
    warnings = await asyncio.to_thread(design_warnings, design, matchups)
    return ExperimentPlan(design, roster, default_llm, matchups, warnings, earlier.id if earlier else None)


async def start_experiment(ctx: Context, design: Design) -> int:
    """Start playing a design, and give the new experiment's id."""
    if design.seed is None:
        design = design.model_copy(update={"seed": fresh_seed()})
    planned = await plan(ctx, design)
    await require_ready(ctx, planned)
    at_once = await asyncio.to_thread(matches_at_once, ctx.settings, planned.matchups)
    cells = await asyncio.to_thread(_cell_rows, planned, planned.matchups)
    if len(cells) <= 1:
        return await ctx.db.write(insert_experiment, planned, at_once, ctx.pinned_worker, cells)
    async with _hidden_cells(ctx, planned, cells) as hidden:

        def show(session: Session) -> int:
            _begin(session, get(session, Experiment, hidden.show(session)), planned, at_once)
            return hidden.experiment.id

        return await hidden.write(show)


@asynccontextmanager
async def _hidden_cells(ctx: Context, planned: ExperimentPlan, cells: list[Rows]) -> AsyncIterator[Hidden]:
    """A new experiment that holds these cells, and is still hidden."""
    async with hiding(
        ctx.db, partial(_add_experiment, plan=planned, pinned_worker=ctx.pinned_worker)
    ) as hidden:
        await hidden.write_all(_storing(hidden.experiment, cells))
        yield hidden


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
    at_once = await asyncio.to_thread(matches_at_once, ctx.settings, planned.matchups)
    old, new = (each.precision and each.precision.metric for each in (was, planned.design))
    # For a new metric every match must be measured, which is too much to do under the write lock.
    sums = await sums_so_far(ctx, experiment_id, new) if new and new != old else {}
    cells = await ctx.db.read(_missing_cells, experiment_id, planned)
    grown = (experiment_id, was, planned, at_once, ctx.pinned_worker, sums)
    if len(cells) <= 1:
        await ctx.db.write(grow_experiment, *grown, cells)
        return
    # Many new cells wait in a hidden experiment, so that the last transaction need not carry their documents.
    async with _hidden_cells(ctx, planned, cells) as hidden:

        def move_in(session: Session) -> None:
            owners = {
                "experiment_id": experiment_id,
                "ledger_id": get(session, Experiment, experiment_id).ledger_id,
            }
            waiting = col(CellRow.experiment_id) == hidden.experiment.id
            session.connection().execute(sa.update(CellRow).where(waiting).values(owners))
            grow_experiment(session, *grown, [])
            remove_whole(session, hidden.experiment)

        await hidden.write(move_in)


async def check_own_agents(ctx: Context, experiment_id: int, changed_code: bool) -> None:
    """Refuse to go on without an experiment's own agents. With `changed_code`, record those that were edited."""
    row = await ctx.db.read(get, Experiment, experiment_id)
    playable_design(row)
    await accept_code(ctx, row.ledger_id, row.own_agents, ("experiment", experiment_id), changed_code)


async def resume_experiment(ctx: Context, experiment_id: int, *, changed_code: bool = False) -> None:
    """Go on, and try failed matches again. `changed_code` is as for an extension."""
    await check_own_agents(ctx, experiment_id, changed_code)
    at_once = matches_at_once(ctx.settings, await ctx.db.read(_pairings, experiment_id))
    await ctx.db.write(mark_resumed, experiment_id, at_once, ctx.pinned_worker)


async def change_budget(ctx: Context, experiment_id: int, budget: Budget) -> None:
    await asyncio.to_thread(require_prices, ctx.settings, budget, await ctx.db.read(_pairings, experiment_id))
    await ctx.db.write(set_budget, experiment_id, budget)


async def pause_experiment(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(mark_paused, experiment_id)


async def cancel_experiment(ctx: Context, experiment_id: int) -> None:
    await ctx.db.write(mark_cancelled, experiment_id)


async def delete_experiment(ctx: Context, experiment_id: int) -> None:
    await remove_in_pieces(ctx.db, lambda session: get(session, Experiment, experiment_id))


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


def _pairings(session: Session, experiment_id: int) -> list[Matchup]:
    """One cell for each different pair of players."""
    firsts = select(sa.func.min(CellRow.id)).where(CellRow.experiment_id == experiment_id)
    ids = session.exec(firsts.group_by(col(CellRow.a), col(CellRow.b))).all()
    return [cell.matchup for cell in by_id(session, CellRow, ids).values()]


async def require_ready(ctx: Context, planned: ExperimentPlan) -> None:
    """Refuse a plan that this process cannot play, for lack of an own agent, a provider or a price."""
    work: Work = ("experiment", planned.experiment_id) if planned.experiment_id else None
    require_present(ctx, planned.own_agents, work)
    await require_playable(ctx.settings, planned)


async def require_playable(settings: Settings, planned: ExperimentPlan) -> None:
    await asyncio.to_thread(require_providers, settings, planned.matchups)
    await asyncio.to_thread(require_prices, settings, planned.design, planned.matchups)


def insert_experiment(
    session: Session,
    plan: ExperimentPlan,
    matches_at_once: int,
    pinned_worker: str | None,
    cells: list[Rows] | None = None,
) -> int:
    """Store a small experiment in one transaction. `cells` are its rows, if they were made beforehand."""
    experiment = _add_experiment(session, plan, pinned_worker)
    write_at_once(session, _storing(experiment, cells or _cell_rows(plan, plan.matchups)))
    _begin(session, experiment, plan, matches_at_once)
    return experiment.id


def _add_experiment(session: Session, plan: ExperimentPlan, pinned_worker: str | None) -> Experiment:
    ledger = open_ledger(session, pinned_worker, plan.design.budget_usd, plan.design.budget_calls)
    return add(session, blank_experiment(plan.design.name, ledger.id))


def _cell_rows(plan: ExperimentPlan, matchups: Iterable[Matchup]) -> list[Rows]:
    now = time.time()
    return list(
        encode(CellRow, (cell_columns(each, now, replicates=plan.design.replicates) for each in matchups))
    )


def _missing_cells(session: Session, experiment_id: int, plan: ExperimentPlan) -> list[Rows]:
    query = select(CellRow.agent_a, CellRow.agent_b, col(CellRow.factors))
    stored = {
        (a, b, level_key(levels))
        for a, b, levels in session.exec(query.where(CellRow.experiment_id == experiment_id))
    }
    return _cell_rows(
        plan, (each for each in plan.matchups if cell_key(each.a, each.b, each.factors) not in stored)
    )


def _storing(experiment: Experiment, cells: list[Rows]) -> Pieces[Sequence[int]]:
    return inserting(cells, experiment_id=experiment.id, ledger_id=experiment.ledger_id)


def grow_experiment(
    session: Session,
    experiment_id: int,
    was: Design,
    plan: ExperimentPlan,
    matches_at_once: int,
    pinned_worker: str | None,
    sums: Mapping[int, Sums] | None = None,
    cells: list[Rows] | None = None,
) -> None:
    """Store an extended design, its new `cells`, and by cell the `sums` of a new precision.

    A stopped experiment stays stopped.
    """
    experiment = get(session, Experiment, experiment_id)
    if experiment.design != was:
        raise Conflict("The experiment was changed by someone else just now. Look at it, then try again.")
    set_budget(session, experiment_id, Budget(**plan.design.model_dump(include=set(Budget.model_fields))))
    if experiment.status == "completed":
        reopen_ledger(session, experiment.ledger_id, pinned_worker)
        set_status(session, experiment, "running")
    own, replicates = col(CellRow.experiment_id) == experiment_id, plan.design.replicates
    too_few = col(CellRow.replicates) < replicates
    changes: dict[str, Any] = {
        "replicates": sa.case((too_few, replicates), else_=CellRow.replicates),
        "judged": None,
    }
    session.exec(sa.update(CellRow).where(own, too_few | col(CellRow.judged).is_not(None)).values(changes))
    if sums:
        ids = session.exec(select(CellRow.id).where(own)).all()
        session.execute(sa.update(CellRow), [{"id": each, "sums": sums.get(each)} for each in ids])
    write_at_once(
        session,
        _storing(experiment, _missing_cells(session, experiment_id, plan) if cells is None else cells),
    )
    _begin(session, experiment, plan, matches_at_once)


def _begin(session: Session, experiment: Experiment, plan: ExperimentPlan, matches_at_once: int) -> None:
    """Give an experiment the design whose cells it has, and schedule them."""
    experiment.design, experiment.roster, experiment.default_llm = plan.design, plan.roster, plan.default_llm
    experiment.warnings, experiment.matches_at_once = plan.warnings, matches_at_once
    enrol_bundled(session, plan.roster)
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


def remove_experiment(session: Session, experiment_id: int) -> None:
    """Delete it in one transaction, which holds up every other write for as long as it takes."""
    remove_whole(session, get(session, Experiment, experiment_id))
