"""Comprehension checks: whether an agent understands the prompt of a game."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from pd_arena.api.dependencies import Paging, RowId, TheLab, WidePaging
from pd_arena.experiments.design import Budget
from pd_arena.experiments.inquiries.requests import CheckRequest
from pd_arena.runtime import inquiries
from pd_arena.runtime.inquiries import InquiryEstimate
from pd_arena.schema import Name
from pd_arena.store import inquiries as store
from pd_arena.store.rows import Page
from pd_arena.store.views import inquiries as views
from pd_arena.store.views.calls import CallPublic
from pd_arena.store.views.inquiries import CheckPublic, InquiryPublic, show_check

router = APIRouter(prefix="/checks", tags=["checks"])

Asked = Annotated[CheckRequest, Body(examples=[{"agent": "cooperative", "game": {"framing": "neutral"}}])]


@router.post("", status_code=201)
async def create_check(lab: TheLab, request: Asked) -> CheckPublic:
    """Starts asking and answers at once."""
    return await lab.db.read(show_check, await inquiries.start_inquiry(lab, request))


@router.post("/estimate")
async def estimate_check(lab: TheLab, request: Asked) -> InquiryEstimate:
    """Calls no model."""
    return await inquiries.estimate_inquiry(lab, request)


@router.get("")
async def list_checks(lab: TheLab, page: Paging, agent: Name | None = None) -> Page[InquiryPublic]:
    """Newest first, without their results."""
    return await lab.db.read(views.list_inquiries, "check", agent, page.limit, page.offset)


@router.get("/{id:int}")
async def get_check(lab: TheLab, id: RowId) -> CheckPublic:
    """With the results so far."""
    return await lab.db.read(show_check, id)


@router.patch("/{id:int}")
async def change_check_budget(
    lab: TheLab, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 500}])]
) -> CheckPublic:
    """Null lifts a limit. A paused check stays paused until it is resumed."""
    await inquiries.change_inquiry_budget(lab, "check", id, budget)
    return await lab.db.read(show_check, id)


@router.delete("/{id:int}", status_code=204)
async def delete_check(lab: TheLab, id: RowId) -> None:
    """With its calls."""
    await lab.db.write(store.delete_inquiry, "check", id)


@router.get("/{id:int}/calls")
async def list_check_calls(
    lab: TheLab, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=10**6)] = None
) -> Page[CallPublic]:
    """A call's `round` is the number of its question."""
    return await lab.db.read(views.list_inquiry_calls, "check", id, round, page.limit, page.offset)


@router.post("/{id:int}/cancel")
async def cancel_check(lab: TheLab, id: RowId) -> CheckPublic:
    await lab.db.write(store.interrupt_inquiry, "check", id, "cancelled")
    return await lab.db.read(show_check, id)


@router.post("/{id:int}/resume")
async def resume_check(lab: TheLab, id: RowId) -> CheckPublic:
    """No recorded reply is asked for again."""
    await lab.db.write(store.resume_inquiry, "check", id, lab.home)
    return await lab.db.read(show_check, id)
