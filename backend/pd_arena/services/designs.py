"""Storing an experiment's design: its cells, their extension, and its budget."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from pd_arena.agents.entrant import Matchup
from pd_arena.calls.budgets import change_limits, open_ledger, reopen_ledger
from pd_arena.db.bulk import Rows, encode
from pd_arena.db.rows import add, get
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow, cell_columns
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.expansion import cell_key
from pd_arena.experiments.factors import level_key
from pd_arena.experiments.precision import Sums
from pd_arena.jobs.scheduling import schedule
from pd_arena.jobs.status import (
    probes_of,
    set_status,
    unfinished_matches,
)
from pd_arena.services.agents import enrol_bundled
from pd_arena.services.context import Context
from pd_arena.services.pieces import Hidden, Pieces, hiding, inserting, write_at_once
from pd_arena.services.plans import ExperimentPlan, matches_at_once
from pd_arena.services.removal import blank_experiment, remove_whole
from pd_arena.services.summaries import sums_so_far
from pd_arena.views.experiments import playable_design


async def store_experiment(ctx: Context, planned: ExperimentPlan) -> int:
    """Store and schedule a new experiment, in pieces if it is large, and give its id."""
    at_once = await asyncio.to_thread(matches_at_once, ctx.settings, planned.matchups)
    cells = await asyncio.to_thread(_cell_rows, planned, planned.matchups)
    if len(cells) <= 1:
        return await ctx.db.write(insert_experiment, planned, at_once, ctx.pinned_worker, cells)
    async with _hidden_cells(ctx, planned, cells) as hidden:

        def show(session: Session) -> int:
            _begin(session, get(session, Experiment, hidden.show(session)), planned, at_once)
            return hidden.experiment.id

        return await hidden.write(show)


async def store_extension(ctx: Context, experiment_id: int, was: Design, planned: ExperimentPlan) -> None:
    """Store what a plan adds to the design that an experiment `was`, in pieces if that is large."""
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


@asynccontextmanager
async def _hidden_cells(ctx: Context, planned: ExperimentPlan, cells: list[Rows]) -> AsyncIterator[Hidden]:
    """A new experiment that holds these cells, and is still hidden."""
    async with hiding(
        ctx.db, partial(_add_experiment, plan=planned, pinned_worker=ctx.pinned_worker)
    ) as hidden:
        await hidden.write_all(_storing(hidden.experiment, cells))
        yield hidden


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
    parts: list[MatchRow | Probe] = [*paused, *probes_of(session, experiment, ("paused",))]
    for part in parts:
        if part.error == was:
            set_status(session, part, "paused", why)
