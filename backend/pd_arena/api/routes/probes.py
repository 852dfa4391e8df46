"""Probes, comprehension checks and test chats: three ways to put questions to a persona."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from pd_arena.api.call_pages import send_calls
from pd_arena.api.dependencies import Ctx, Paging, RowId, WidePaging
from pd_arena.experiments.design import Budget
from pd_arena.probes.questions import Kind
from pd_arena.probes.requests import AgentChatRequest, CheckRequest, ProbeRequest
from pd_arena.schema import Name, Page
from pd_arena.services import experiments, probes
from pd_arena.services.context import Context
from pd_arena.services.distilled_copies import ValidationRequest, restore_copy, start_validation
from pd_arena.services.probes import InquiryEstimate
from pd_arena.views.calls import CallPublic, PendingCall
from pd_arena.views.experiments import ExperimentPublic
from pd_arena.views.probes import ChatPublic, CheckPublic, InquiryPublic, ProbePublic

probe_router = APIRouter(prefix="/probes", tags=["probes"])
check_router = APIRouter(prefix="/checks", tags=["checks"])
chat_router = APIRouter(prefix="/chats", tags=["chats"])


def add_probe_routes(
    router: APIRouter,
    kind: Kind,
    model: type[InquiryPublic],
    show: Callable[[Context, int], Awaitable[InquiryPublic]],
    *,
    on_deleting: str,
) -> None:
    """Add one kind's routes to its router. `show` gives a `model`, and a route's name is its operation id."""

    @router.get("", name=f"list_{kind}s")
    async def list_all(ctx: Ctx, page: Paging, agent: Name | None = None) -> Page[InquiryPublic]:
        """Newest first, without their results."""
        return await probes.list_probes(ctx, kind, agent, page.limit, page.offset)

    @router.get("/{id:int}", name=f"get_{kind}", response_model=model)
    async def get(ctx: Ctx, id: RowId) -> InquiryPublic:
        """With the results so far."""
        return await show(ctx, id)

    @router.patch(
        "/{id:int}",
        name=f"change_{kind}_budget",
        response_model=model,
        description=f"Null lifts a limit. A paused {kind} stays paused until it is resumed.",
    )
    async def change_budget(
        ctx: Ctx, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 500}])]
    ) -> InquiryPublic:
        await probes.change_probe_budget(ctx, kind, id, budget)
        return await show(ctx, id)

    @router.delete("/{id:int}", name=f"delete_{kind}", status_code=204, description=on_deleting)
    async def delete(ctx: Ctx, id: RowId) -> None:
        await probes.delete_probe(ctx, kind, id)

    @router.get("/{id:int}/calls", name=f"list_{kind}_calls", response_model=Page[CallPublic])
    async def list_calls(
        ctx: Ctx, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=10**6)] = None
    ) -> Response:
        """A call's `round` is the number of its question."""
        return send_calls(await probes.list_calls(ctx, kind, id, round, page.limit, page.offset))

    @router.get("/{id:int}/pending-calls", name=f"list_pending_{kind}_calls")
    async def list_pending_calls(ctx: Ctx, id: RowId) -> Page[PendingCall]:
        """What it is waiting for: each unanswered question, with its tries and its wait."""
        return await probes.list_pending_calls(ctx, kind, id)

    @router.post("/{id:int}/cancel", name=f"cancel_{kind}", response_model=model)
    async def cancel(ctx: Ctx, id: RowId) -> InquiryPublic:
        await probes.interrupt_probe(ctx, kind, id, "cancelled")
        return await show(ctx, id)

    @router.post("/{id:int}/resume", name=f"resume_{kind}", response_model=model)
    async def resume(ctx: Ctx, id: RowId) -> InquiryPublic:
        """No recorded reply is asked for again."""
        await probes.resume_probe(ctx, kind, id)
        return await show(ctx, id)


ProbeBody = Annotated[ProbeRequest, Body(examples=[{"agent": "forgiving", "depth": 2}])]


@probe_router.post("", status_code=201)
async def create_probe(ctx: Ctx, request: ProbeBody) -> ProbePublic:
    """Starts asking and answers at once."""
    return await probes.get_probe(ctx, await probes.start_probe(ctx, request))


@probe_router.post("/estimate")
async def estimate_probe(ctx: Ctx, request: ProbeBody) -> InquiryEstimate:
    """Calls no model."""
    return await probes.estimate_probe(ctx, request)


add_probe_routes(
    probe_router,
    "probe",
    ProbePublic,
    probes.get_probe,
    on_deleting="With its calls. Its distilled copy stays in the roster.",
)


@probe_router.post("/{id:int}/validate", status_code=201)
async def validate_probe(
    ctx: Ctx,
    id: RowId,
    request: Annotated[ValidationRequest | None, Body(examples=[{"rounds": 25}])] = None,
) -> ExperimentPublic:
    """Plays the real model against three coins, by default in 150 calls. The probe then has a fidelity."""
    experiment_id = await start_validation(ctx, id, request or ValidationRequest())
    return await experiments.get_experiment(ctx, experiment_id)


@probe_router.post("/{id:int}/distil")
async def restore_distilled_copy(ctx: Ctx, id: RowId) -> ProbePublic:
    """Saves the distilled copy again, if it was deleted or changed."""
    await restore_copy(ctx, id)
    return await probes.get_probe(ctx, id)


CheckBody = Annotated[CheckRequest, Body(examples=[{"agent": "cooperative", "game": {"framing": "neutral"}}])]


@check_router.post("", status_code=201)
async def create_check(ctx: Ctx, request: CheckBody) -> CheckPublic:
    """Starts asking and answers at once."""
    return await probes.get_check(ctx, await probes.start_probe(ctx, request))


@check_router.post("/estimate")
async def estimate_check(ctx: Ctx, request: CheckBody) -> InquiryEstimate:
    """Calls no model."""
    return await probes.estimate_probe(ctx, request)


add_probe_routes(check_router, "check", CheckPublic, probes.get_check, on_deleting="With its calls.")


ChatBody = Annotated[AgentChatRequest, Body(examples=[{"agent": "selfish", "message": "Can I trust you?"}])]


@chat_router.post("", status_code=201)
async def create_chat(ctx: Ctx, request: ChatBody) -> ChatPublic:
    """Starts asking and answers at once."""
    return await probes.get_chat(ctx, await probes.start_probe(ctx, request))


@chat_router.post("/estimate")
async def estimate_chat(ctx: Ctx, request: ChatBody) -> InquiryEstimate:
    """Calls no model."""
    return await probes.estimate_probe(ctx, request)


add_probe_routes(chat_router, "chat", ChatPublic, probes.get_chat, on_deleting="With its calls.")

router = APIRouter()
for each in (chat_router, check_router, probe_router):
    router.include_router(each)
