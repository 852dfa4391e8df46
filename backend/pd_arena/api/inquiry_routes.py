"""The routes that probes and checks share: all that is done with one after it has started."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Body, Query
from sqlmodel import Session

from pd_arena.api.dependencies import Paging, RowId, TheLab, WidePaging
from pd_arena.experiments.design import Budget
from pd_arena.experiments.inquiries.questions import Kind
from pd_arena.runtime.inquiries import change_inquiry_budget
from pd_arena.schema import Name
from pd_arena.store import inquiries as store
from pd_arena.store.rows import Page
from pd_arena.store.views import inquiries as views
from pd_arena.store.views.calls import CallPublic
from pd_arena.store.views.inquiries import InquiryPublic


def add_inquiry_routes(
    router: APIRouter,
    kind: Kind,
    model: type[InquiryPublic],
    show: Callable[[Session, int], InquiryPublic],
    *,
    on_deleting: str,
) -> None:
    """`show` gives a `model`. A route's name is its operation id."""

    @router.get("", name=f"list_{kind}s")
    async def list_all(lab: TheLab, page: Paging, agent: Name | None = None) -> Page[InquiryPublic]:
        """Newest first, without their results."""
        return await lab.db.read(views.list_inquiries, kind, agent, page.limit, page.offset)

    @router.get("/{id:int}", name=f"get_{kind}", response_model=model)
    async def get(lab: TheLab, id: RowId) -> InquiryPublic:
        """With the results so far."""
        return await lab.db.read(show, id)

    @router.patch(
        "/{id:int}",
        name=f"change_{kind}_budget",
        response_model=model,
        description=f"Null lifts a limit. A paused {kind} stays paused until it is resumed.",
    )
    async def change_budget(
        lab: TheLab, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 500}])]
    ) -> InquiryPublic:
        await change_inquiry_budget(lab, kind, id, budget)
        return await lab.db.read(show, id)

    @router.delete("/{id:int}", name=f"delete_{kind}", status_code=204, description=on_deleting)
    async def delete(lab: TheLab, id: RowId) -> None:
        await lab.db.write(store.delete_inquiry, kind, id)

    @router.get("/{id:int}/calls", name=f"list_{kind}_calls")
    async def list_calls(
        lab: TheLab, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=10**6)] = None
    ) -> Page[CallPublic]:
        """A call's `round` is the number of its question."""
        return await lab.db.read(views.list_inquiry_calls, kind, id, round, page.limit, page.offset)

    @router.post("/{id:int}/cancel", name=f"cancel_{kind}", response_model=model)
    async def cancel(lab: TheLab, id: RowId) -> InquiryPublic:
        await lab.db.write(store.interrupt_inquiry, kind, id, "cancelled")
        return await lab.db.read(show, id)

    @router.post("/{id:int}/resume", name=f"resume_{kind}", response_model=model)
    async def resume(lab: TheLab, id: RowId) -> InquiryPublic:
        """No recorded reply is asked for again."""
        await lab.db.write(store.resume_inquiry, kind, id, lab.home)
        return await lab.db.read(show, id)
