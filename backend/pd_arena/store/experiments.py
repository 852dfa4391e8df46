"""Starting, growing, stopping, resuming and deleting experiments."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from pd_arena import __version__
from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.expansion import Matchup, cell_key
from pd_arena.store.agents import enrol_bundled
from pd_arena.store.dealing import advance
from pd_arena.store.feed import announce, topic
from pd_arena.store.halting import set_status, shard_ids, stop_experiment, unfinished_matches
from pd_arena.store.jobs import add_jobs, drop_jobs
from pd_arena.store.ledgers import open_ledger, reopen_ledger
from pd_arena.store.matches import delete_cells, new_cell
from pd_arena.store.rows import add, get, remove
from pd_arena.store.status import RESUMABLE, Reason
from pd_arena.store.tables.calls import Ledger
from pd_arena.store.tables.games import Cell, Experiment
from pd_arena.store.tables.work import Shard, WorkerRow


@dataclass(frozen=True, slots=True)
class Plan:
    """A design with its agents looked up and its cells worked out."""

    design: Design
    roster: dict[str, LlmAgent | PolicyAgent]
    default_llm: str
    matchups: list[Matchup]
    warnings: list[str]


def cells_of(session: Session, experiment_id: int) -> list[Cell]:
    return list(session.exec(select(Cell).where(Cell.experiment_id == experiment_id).order_by(col(Cell.id))))


def design_of(experiment: Experiment) -> Design:
    if experiment.design is None:
        raise Conflict(f"Experiment {experiment.id} was imported from a file, so it cannot be played here.")
    return experiment.design


def add_experiment(session: Session, plan: Plan, matches_at_once: int, home: str | None) -> int:
    ledger = open_ledger(session, home, plan.design.budget_usd, plan.design.budget_calls)
    experiment = Experiment(
        name=plan.design.name, ledger_id=ledger.id, roster={}, warnings=[], version=__version__
    )
    _lay_out(session, add(session, experiment), plan, matches_at_once)
    return experiment.id


def grow_experiment(
    session: Session, experiment_id: int, was: Design, plan: Plan, matches_at_once: int, home: str | None
) -> None:
    """A stopped experiment grows and stays stopped."""
    experiment = get(session, Experiment, experiment_id)
    if experiment.design != was:
        raise Conflict("The experiment was changed by someone else just now. Look at it, then try again.")
    ledger = get(session, Ledger, experiment.ledger_id)
    ledger.budget_usd, ledger.budget_calls = plan.design.budget_usd, plan.design.budget_calls
    if experiment.status == "completed":
        reopen_ledger(session, experiment.ledger_id, home)
        set_status(session, experiment, "running")
    _lay_out(session, experiment, plan, matches_at_once)


def _lay_out(session: Session, experiment: Experiment, plan: Plan, matches_at_once: int) -> None:
    experiment.design, experiment.roster, experiment.default_llm = plan.design, plan.roster, plan.default_llm
    experiment.warnings, experiment.matches_at_once = plan.warnings, matches_at_once
    enrol_bundled(session, plan.roster)
    cells = {cell_key(cell.a, cell.b, cell.factors): cell for cell in cells_of(session, experiment.id)}
    for matchup in plan.matchups:
        cell = cells.get(cell_key(matchup.a, matchup.b, matchup.factors)) or new_cell(
            matchup, experiment.ledger_id, live=bool(matchup.models), experiment_id=experiment.id
        )
        cell.replicates = plan.design.replicates
        session.add(cell)
    advance(session, experiment.id)


def set_budget(session: Session, experiment_id: int, budget: Budget) -> None:
    """Change only the limits that `budget` names. Null lifts one."""
    experiment = get(session, Experiment, experiment_id)
    changes = budget.model_dump(exclude_unset=True)
    experiment.design = design_of(experiment).model_copy(update=changes)
    get(session, Ledger, experiment.ledger_id).sqlmodel_update(changes)
    announce(session, topic("experiment", experiment_id))


def pause_experiment(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    if experiment.status == "running":
        stop_experiment(
            session, experiment, "paused", Reason(code="paused", message="Paused. Resume to go on.")
        )
    elif experiment.status != "paused":
        raise Conflict(f"Experiment {experiment_id} is {experiment.status}, so there is nothing to pause.")


def cancel_experiment(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    if experiment.status == "completed":
        raise Conflict(f"Experiment {experiment_id} is completed, so there is nothing to cancel.")
    stop_experiment(session, experiment, "cancelled", None)


def resume_experiment(session: Session, experiment_id: int, matches_at_once: int, home: str | None) -> None:
    """Go on, and give failed matches another try."""
    experiment = get(session, Experiment, experiment_id)
    design_of(experiment)
    if experiment.status != "running":
        reopen_ledger(session, experiment.ledger_id, home)
    set_status(session, experiment, "running")
    experiment.matches_at_once = matches_at_once
    matches = unfinished_matches(session, experiment_id, RESUMABLE)
    for match in matches:
        set_status(session, match, "queued")
    add_jobs(session, "match", [match.id for match in matches], urgent=False, home=home)
    advance(session, experiment_id)


def is_abandoned(session: Session, experiment_id: int, living: Sequence[WorkerRow]) -> bool:
    """Whether it counts as running although none of these workers may play it."""
    experiment = get(session, Experiment, experiment_id)
    home = get(session, Ledger, experiment.ledger_id).home
    tended = any(worker.id == home if home else worker.shared for worker in living)
    return experiment.status == "running" and not tended


def adopt_experiment(session: Session, experiment_id: int, home: str) -> None:
    """Move a running experiment's work to one worker."""
    experiment = get(session, Experiment, experiment_id)
    if experiment.status == "running":
        pause_experiment(session, experiment_id)
        session.flush()
        resume_experiment(session, experiment_id, experiment.matches_at_once, home)


def delete_experiment(session: Session, experiment_id: int) -> None:
    experiment = get(session, Experiment, experiment_id)
    drop_jobs(session, "shard", shard_ids(session, experiment_id))
    remove(session, Shard, Shard.experiment_id == experiment_id)
    delete_cells(session, experiment.ledger_id)
    remove(session, Experiment, Experiment.id == experiment_id)
    remove(session, Ledger, Ledger.id == experiment.ledger_id)
    announce(session, topic("experiment", experiment_id))
