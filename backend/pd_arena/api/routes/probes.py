"""Probes: which rule an agent follows, and a policy that copies it."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from pd_arena.api.dependencies import Paging, RowId, TheLab, WidePaging
from pd_arena.experiments.design import Budget
from pd_arena.experiments.inquiries.requests import ProbeRequest
from pd_arena.runtime import inquiries
from pd_arena.runtime.inquiries import InquiryEstimate, ValidationRequest
from pd_arena.schema import Name
from pd_arena.store import inquiries as store
from pd_arena.store.rows import Page
from pd_arena.store.views import inquiries as views
from pd_arena.store.views.calls import CallPublic
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment
from pd_arena.store.views.inquiries import InquiryPublic, ProbePublic, show_probe

router = APIRouter(prefix="/probes", tags=["probes"])

Asked = Annotated[ProbeRequest, Body(examples=[{"agent": "forgiving", "depth": 2}])]


@router.post("", status_code=201)
async def create_probe(lab: TheLab, request: Asked) -> ProbePublic:
    """Starts asking and answers at once."""
    return await lab.db.read(show_probe, await inquiries.start_inquiry(lab, request))


@router.post("/estimate")
async def estimate_probe(lab: TheLab, request: Asked) -> InquiryEstimate:
    """Calls no model."""
    return await inquiries.estimate_inquiry(lab, request)


@router.get("")
async def list_probes(lab: TheLab, page: Paging, agent: Name | None = None) -> Page[InquiryPublic]:
    """Newest first, without their results."""
    return await lab.db.read(views.list_inquiries, "probe", agent, page.limit, page.offset)


@router.get("/{id:int}")
async def get_probe(lab: TheLab, id: RowId) -> ProbePublic:
    """With the results so far."""
    return await lab.db.read(show_probe, id)


@router.patch("/{id:int}")
async def change_probe_budget(
    lab: TheLab, id: RowId, budget: Annotated[Budget, Body(examples=[{"budget_calls": 500}])]
) -> ProbePublic:
    """Null lifts a limit. A paused probe stays paused until it is resumed."""
    await inquiries.change_inquiry_budget(lab, "probe", id, budget)
    return await lab.db.read(show_probe, id)


@router.delete("/{id:int}", status_code=204)
async def delete_probe(lab: TheLab, id: RowId) -> None:
    """With its calls. Its distilled copy stays in the roster."""
    await lab.db.write(store.delete_inquiry, "probe", id)


@router.get("/{id:int}/calls")
async def list_probe_calls(
    lab: TheLab, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=10**6)] = None
) -> Page[CallPublic]:
    """A call's `round` is the number of its question."""
    return await lab.db.read(views.list_inquiry_calls, "probe", id, round, page.limit, page.offset)


@router.post("/{id:int}/cancel")
async def cancel_probe(lab: TheLab, id: RowId) -> ProbePublic:
    await lab.db.write(store.interrupt_inquiry, "probe", id, "cancelled")
    return await lab.db.read(show_probe, id)


@router.post("/{id:int}/resume")
async def resume_probe(lab: TheLab, id: RowId) -> ProbePublic:
    """No recorded reply is asked for again."""
    await lab.db.write(store.resume_inquiry, "probe", id, lab.home)
    return await lab.db.read(show_probe, id)


@router.post("/{id:int}/validate", status_code=201)
async def validate_probe(
    lab: TheLab,
    id: RowId,
    request: Annotated[ValidationRequest | None, Body(examples=[{"rounds": 25}])] = None,
) -> ExperimentPublic:
    """Plays the real model against three coins, by default in 150 calls. The probe then has a fidelity."""
    experiment_id = await inquiries.start_validation(lab, id, request or ValidationRequest())
    return await lab.db.read(show_experiment, experiment_id)


@router.post("/{id:int}/distil")
async def restore_distilled_copy(lab: TheLab, id: RowId) -> ProbePublic:
    """Saves the distilled copy again, if it was deleted or changed."""
    await inquiries.restore_copy(lab, id)
    return await lab.db.read(show_probe, id)
