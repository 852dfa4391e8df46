"""Experiments: starting, steering and following them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, WebSocket

from pd_arena.api.dependencies import Paging, RowId, TheLab
from pd_arena.api.sockets import relay
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.extension import Extension
from pd_arena.runtime import experiments
from pd_arena.runtime.streams import follow_experiment
from pd_arena.schema import Name
from pd_arena.store import experiments as store
from pd_arena.store.rows import Page
from pd_arena.store.views import experiments as views
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment

router = APIRouter(prefix="/experiments", tags=["experiments"])

DESIGN_EXAMPLE: dict[str, Any] = {
    "name": "Cooperation curve",
    "agents": ["cooperative", "tit-for-tat"],
    "opponents": ["random-0", "random-50", "random-100"],
    "replicates": 10,
    "seed": 1,
    "simulate": True,
    "factors": {"noise": [0, 0.05]},
}


@router.post("", status_code=201)
async def create_experiment(
    lab: TheLab, design: Annotated[Design, Body(examples=[DESIGN_EXAMPLE])]
) -> ExperimentPublic:
    """Starts playing and answers at once."""
    return await lab.db.read(show_experiment, await experiments.start_experiment(lab, design))


@router.get("")
async def list_experiments(lab: TheLab, page: Paging, agent: Name | None = None) -> Page[ExperimentPublic]:
    """Newest first."""
    return await lab.db.read(views.list_experiments, agent, page.limit, page.offset)


@router.get("/{id:int}")
async def get_experiment(lab: TheLab, id: RowId) -> ExperimentPublic:
    return await lab.db.read(show_experiment, id)


@router.patch("/{id:int}")
async def change_budget(
    lab: TheLab, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 5000}])]
) -> ExperimentPublic:
    """Null lifts a limit. A paused experiment stays paused until it is resumed."""
    await experiments.change_budget(lab, id, budget)
    return await lab.db.read(show_experiment, id)


@router.delete("/{id:int}", status_code=204)
async def delete_experiment(lab: TheLab, id: RowId) -> None:
    """With all its matches and calls."""
    await lab.db.write(store.delete_experiment, id)


@router.post("/{id:int}/pause")
async def pause_experiment(lab: TheLab, id: RowId) -> ExperimentPublic:
    await lab.db.write(store.pause_experiment, id)
    return await lab.db.read(show_experiment, id)


@router.post("/{id:int}/resume")
async def resume_experiment(lab: TheLab, id: RowId) -> ExperimentPublic:
    """Goes on, and tries failed matches again from where they stopped."""
    await experiments.resume_experiment(lab, id)
    return await lab.db.read(show_experiment, id)


@router.post("/{id:int}/cancel")
async def cancel_experiment(lab: TheLab, id: RowId) -> ExperimentPublic:
    """What was played stays, with its results."""
    await lab.db.write(store.cancel_experiment, id)
    return await lab.db.read(show_experiment, id)


@router.post("/{id:int}/extend")
async def extend_experiment(
    lab: TheLab, id: RowId, more: Annotated[Extension, Body(examples=[{"replicates": 10}])]
) -> ExperimentPublic:
    """Plays only what is new. A stopped experiment grows, and stays stopped until it is resumed."""
    await experiments.extend_experiment(lab, id, more)
    return await lab.db.read(show_experiment, id)


@router.websocket("/{id}/stream")
async def stream_experiment(socket: WebSocket, lab: TheLab, id: int) -> None:
    await relay(socket, follow_experiment(lab.db, id))
