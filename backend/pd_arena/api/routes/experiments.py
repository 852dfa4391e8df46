"""Experiments: starting, steering and following them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, WebSocket

from pd_arena.api.dependencies import ChangedCode, Ctx, Paging, RowId
from pd_arena.api.sockets import relay
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.extension import Extension
from pd_arena.schema import Name, Page
from pd_arena.services import experiments, streams
from pd_arena.views.calls import PendingCall
from pd_arena.views.experiments import ExperimentPublic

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
    ctx: Ctx, design: Annotated[Design, Body(examples=[DESIGN_EXAMPLE])]
) -> ExperimentPublic:
    """Starts playing and answers at once."""
    return await experiments.get_experiment(ctx, await experiments.start_experiment(ctx, design))


@router.get("")
async def list_experiments(ctx: Ctx, page: Paging, agent: Name | None = None) -> Page[ExperimentPublic]:
    """Newest first."""
    return await experiments.list_experiments(ctx, agent, page.limit, page.offset)


@router.get("/{id:int}")
async def get_experiment(ctx: Ctx, id: RowId) -> ExperimentPublic:
    return await experiments.get_experiment(ctx, id)


@router.patch("/{id:int}")
async def change_budget(
    ctx: Ctx, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 5000}])]
) -> ExperimentPublic:
    """Null lifts a limit. A paused experiment stays paused until it is resumed."""
    await experiments.change_budget(ctx, id, budget)
    return await experiments.get_experiment(ctx, id)


@router.delete("/{id:int}", status_code=204)
async def delete_experiment(ctx: Ctx, id: RowId) -> None:
    """With all its matches and calls."""
    await experiments.delete_experiment(ctx, id)


@router.get("/{id:int}/pending-calls")
async def list_pending_experiment_calls(ctx: Ctx, id: RowId) -> Page[PendingCall]:
    """What it is waiting for: each unanswered question, with its tries and its wait."""
    return await experiments.list_pending_calls(ctx, id)


@router.post("/{id:int}/pause")
async def pause_experiment(ctx: Ctx, id: RowId) -> ExperimentPublic:
    await experiments.pause_experiment(ctx, id)
    return await experiments.get_experiment(ctx, id)


@router.post("/{id:int}/resume")
async def resume_experiment(ctx: Ctx, id: RowId, changed_code: ChangedCode = False) -> ExperimentPublic:
    """Goes on, and tries failed matches again from where they stopped."""
    await experiments.resume_experiment(ctx, id, changed_code=changed_code)
    return await experiments.get_experiment(ctx, id)


@router.post("/{id:int}/cancel")
async def cancel_experiment(ctx: Ctx, id: RowId) -> ExperimentPublic:
    """What was played stays, with its results."""
    await experiments.cancel_experiment(ctx, id)
    return await experiments.get_experiment(ctx, id)


@router.post("/{id:int}/extend")
async def extend_experiment(
    ctx: Ctx,
    id: RowId,
    more: Annotated[Extension, Body(examples=[{"replicates": 10}])],
    changed_code: ChangedCode = False,
) -> ExperimentPublic:
    """Plays only what is new. A stopped experiment grows, and stays stopped until it is resumed."""
    await experiments.extend_experiment(ctx, id, more, changed_code=changed_code)
    return await experiments.get_experiment(ctx, id)


@router.websocket("/{id}/stream")
async def stream_experiment(socket: WebSocket, ctx: Ctx, id: int, stay: bool = False) -> None:
    await relay(socket, streams.stream_experiment(ctx, id, stay=stay))
