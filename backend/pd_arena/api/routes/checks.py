"""Comprehension checks: whether an agent understands the prompt of a game."""

from typing import Annotated

from fastapi import APIRouter, Body

from pd_arena.api.dependencies import TheLab
from pd_arena.api.inquiry_routes import add_inquiry_routes
from pd_arena.experiments.inquiries.requests import CheckRequest
from pd_arena.runtime import inquiries
from pd_arena.runtime.inquiries import InquiryEstimate
from pd_arena.store.views.inquiries import CheckPublic, show_check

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


add_inquiry_routes(router, "check", CheckPublic, show_check, on_deleting="With its calls.")
