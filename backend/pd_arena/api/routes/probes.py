"""Probes: which rule an agent follows, and a policy that copies it."""

from typing import Annotated

from fastapi import APIRouter, Body

from pd_arena.api.dependencies import RowId, TheLab
from pd_arena.api.inquiry_routes import add_inquiry_routes
from pd_arena.experiments.inquiries.requests import ProbeRequest
from pd_arena.runtime import inquiries
from pd_arena.runtime.inquiries import InquiryEstimate, ValidationRequest
from pd_arena.store.views.experiments import ExperimentPublic, show_experiment
from pd_arena.store.views.inquiries import ProbePublic, show_probe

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


add_inquiry_routes(
    router,
    "probe",
    ProbePublic,
    show_probe,
    on_deleting="With its calls. Its distilled copy stays in the roster.",
)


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
