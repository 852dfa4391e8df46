"""Starting, extending, stopping, resuming and deleting experiments."""

import asyncio
from collections.abc import Sequence
from functools import partial

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import reopen_ledger
from pd_arena.db.rows import by_id, get
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow
from pd_arena.db.tables.probes import Probe
from pd_arena.db.tables.work import WorkerRow
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.design_writer import write_design
from pd_arena.experiments.extension import Extension
from pd_arena.game.draws import fresh_seed
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import (
    add_jobs,
    probes_of,
    set_status,
    stop_experiment,
    unfinished_matches,
)
from pd_arena.schema import RESUMABLE, Page, Reason
from pd_arena.services.context import Context, reader
from pd_arena.services.designs import set_budget, store_experiment, store_extension
from pd_arena.services.health import living_workers
from pd_arena.services.own_agents import accept_code, where_to_resume
from pd_arena.services.plans import matches_at_once, plan, plan_extension, require_ready
from pd_arena.services.providers import require_prices
from pd_arena.services.removal import remove_in_pieces, remove_whole
from pd_arena.views import experiments as views
from pd_arena.views.calls import PendingCall, pending_calls_of
from pd_arena.views.experiments import ExperimentPublic, design_of, playable_design, require_no_room

list_experiments = reader(views.list_experiments)


async def get_experiment(ctx: Context, experiment_id: int) -> ExperimentPublic:
    shown = await ctx.db.read(views.show_experiment, experiment_id)
    shown.resume_elsewhere = where_to_resume(ctx, shown.own_agents, ("experiment", experiment_id))
    return shown


async def start_experiment(ctx: Context, design: Design) -> int:
    """Start playing a design, and give the new experiment's id."""
    if design.seed is None:
        design = design.model_copy(update={"seed": fresh_seed()})
    planned = await plan(ctx, design)
    await require_ready(ctx, planned)
    return await store_experiment(ctx, planned)


async def extend_experiment(
    ctx: Context, experiment_id: int, more: Extension, *, changed_code: bool = False
) -> None:
    """Add to an experiment. With `changed_code`, its functions may play on although they have been edited."""
    if changed_code:
        await plan_extension(ctx, experiment_id, more)  # an extension that is refused records no change
        await check_own_agents(ctx, experiment_id, changed_code)
    was, planned = await plan_extension(ctx, experiment_id, more)
    await require_ready(ctx, planned)
    await store_extension(ctx, experiment_id, was, planned)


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


def _pairings(session: Session, experiment_id: int) -> list[Matchup]:
    """One cell for each different pair of players."""
    firsts = select(sa.func.min(CellRow.id)).where(CellRow.experiment_id == experiment_id)
    ids = session.exec(firsts.group_by(col(CellRow.a), col(CellRow.b))).all()
    return [cell.matchup for cell in by_id(session, CellRow, ids).values()]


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
    parts: list[MatchRow | Probe] = [*matches, *probes]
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
