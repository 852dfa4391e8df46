"""Experiments, with their progress and usage."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import OwnAgent
from pd_arena.calls.budgets import Usage, usage_of
from pd_arena.db.rows import by_id, count, get
from pd_arena.db.tables.calls import Ledger
from pd_arena.db.tables.games import SHOWN, UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Design
from pd_arena.experiments.elsewhere import Elsewhere
from pd_arena.jobs.status import probes_of
from pd_arena.schema import Page, Public, Reason, Status
from pd_arena.views.agents import took_part


class ExperimentProgress(Public):
    """Counts of matches."""

    total: int
    completed: int
    failed: int
    cancelled: int
    running: int


_NO_MATCHES = ExperimentProgress(
    total=0, completed=0, failed=0, cancelled=0, running=0
)  # a room's, in its lobby


class ExperimentPublic(Public):
    id: int
    name: str
    status: Status = Field(description="An open list: be ready for more.")
    error: Reason | None
    progress: ExperimentProgress
    usage: Usage
    budget_usd: float | None
    budget_calls: int | None
    seed: int | None
    simulated: bool = Field(description="Its personas were played by their rules, not by models.")
    imported: bool
    elsewhere: Elsewhere | None = Field(None, description="Given for a saved run that was imported whole.")
    battery: int | None = Field(None, description="The version of the standard battery, if it is one.")
    questions_left: int = Field(0, description="Those that a battery's probe and check have yet to settle.")
    room: bool = Field(False, description="A class plays it. `GET /rooms?experiment=ID` finds the room.")
    design: Design | None = Field(
        description="Posted again, it repeats the experiment. Null for a room, and for games from a table."
    )
    warnings: list[str]
    version: str = Field(description="The version of PD Arena that started it.")
    created_at: datetime
    own_agents: dict[str, OwnAgent] = Field({}, description="By slug, with each function's name and hash.")
    resume_elsewhere: str | None = Field(
        None, description="Where to resume or extend it, if this server lacks one of its own agents."
    )


def show_experiment(session: Session, experiment_id: int) -> ExperimentPublic:
    return _show(session, [get(session, Experiment, experiment_id)])[0]


def list_experiments(session: Session, agent: str | None, limit: int, offset: int) -> Page[ExperimentPublic]:
    """A page of experiments, newest first."""
    chosen: list[Any] = [SHOWN]
    if agent:
        chosen.append(col(Experiment.id).in_(select(CellRow.experiment_id).where(took_part(agent))))
    query = select(Experiment).where(*chosen).order_by(col(Experiment.id).desc()).limit(limit).offset(offset)
    items = _show(session, session.exec(query).all())
    return Page[ExperimentPublic](items=items, total=count(session, Experiment, *chosen))


def _show(session: Session, experiments: Sequence[Experiment]) -> list[ExperimentPublic]:
    ledgers = by_id(session, Ledger, [experiment.ledger_id for experiment in experiments])
    progress = _progress(session, [experiment.id for experiment in experiments])
    return [
        ExperimentPublic(
            id=experiment.id,
            name=experiment.name,
            status=experiment.status,
            error=experiment.error,
            progress=progress.get(experiment.id, _NO_MATCHES),
            usage=usage_of(ledger := ledgers[experiment.ledger_id]),
            budget_usd=ledger.budget_usd,
            budget_calls=ledger.budget_calls,
            seed=experiment.design.seed if experiment.design else None,
            simulated=_is_simulated(session, experiment),
            imported=experiment.imported,
            elsewhere=experiment.elsewhere,
            battery=experiment.battery,
            questions_left=sum(probe.total - probe.answered for probe in probes_of(session, experiment)),
            room=experiment.room,
            design=experiment.design,
            warnings=experiment.warnings,
            version=experiment.version,
            own_agents=experiment.own_agents,
            created_at=datetime.fromtimestamp(experiment.created_at, UTC),
        )
        for experiment in experiments
    ]


def _is_simulated(session: Session, experiment: Experiment) -> bool:
    if experiment.design:
        return experiment.design.simulate and any(each.needs_model for each in experiment.roster.values())
    # The text is searched first, since an import can have more cells than a request has time to parse.
    texts = (sa.type_coerce(seat, sa.Text).contains('"simulated":true') for seat in (CellRow.a, CellRow.b))
    query = select(col(CellRow.a), col(CellRow.b)).where(
        CellRow.experiment_id == experiment.id, sa.or_(*texts)
    )
    return any(a.simulated or b.simulated for a, b in session.exec(query.distinct()))


def _progress(session: Session, ids: list[int]) -> dict[int | None, ExperimentProgress]:
    key = col(CellRow.experiment_id)
    unfinished = select(key, MatchRow.status, sa.func.count()).join(MatchRow).where(key.in_(ids), UNFINISHED)
    others = Counter(
        {row[:2]: row[2] for row in session.exec(unfinished.group_by(key, col(MatchRow.status)))}
    )
    sums = (
        select(key, sa.func.sum(CellRow.replicates), sa.func.sum(CellRow.completed))
        .where(key.in_(ids))
        .group_by(key)
    )
    return {
        experiment_id: ExperimentProgress(
            total=total,
            completed=completed,
            failed=others[experiment_id, "failed"],
            cancelled=others[experiment_id, "cancelled"],
            running=others[experiment_id, "running"],
        )
        for experiment_id, total, completed in session.exec(sums)
    }


def cells_of(session: Session, experiment_id: int) -> list[CellRow]:
    return list(
        session.exec(select(CellRow).where(CellRow.experiment_id == experiment_id).order_by(col(CellRow.id)))
    )


def require_no_room(experiment: Experiment) -> None:
    if experiment.room:
        raise Conflict(
            f"Experiment {experiment.id} is a room, which a class plays. Steer it from the room's page."
        )


def design_of(experiment: Experiment) -> Design:
    require_no_room(experiment)
    if experiment.design is None:
        raise Conflict(f"Experiment {experiment.id} was imported from a file, so it cannot be played here.")
    return experiment.design


def playable_design(experiment: Experiment) -> Design:
    """An experiment's design, refused if the experiment was run elsewhere."""
    if experiment.elsewhere:
        raise Conflict(
            f"Experiment {experiment.id} was run elsewhere, so it cannot be played here. "
            "Run its design as a new experiment."
        )
    return design_of(experiment)
