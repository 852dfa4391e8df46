"""The models that have a completed battery: their cards, their differences, and the page of both."""

import asyncio
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from pd_arena.db.rows import get
from pd_arena.db.tables.games import UNFINISHED, CellRow, Experiment, MatchRow
from pd_arena.errors import NotFound
from pd_arena.experiments.results.document import Results
from pd_arena.jobs.status import probes_of
from pd_arena.probes.card_differences import MOST_MODELS, ModelDifferences, differences_on
from pd_arena.probes.card_figures import FIGURES
from pd_arena.probes.cards import Evidence, ModelCard, findings_in
from pd_arena.probes.cards_page import render_cards
from pd_arena.probes.comprehension import graded
from pd_arena.probes.distilling import table_of
from pd_arena.services.batteries import batteries, choice_of
from pd_arena.services.context import Context
from pd_arena.services.results import results_of
from pd_arena.views.experiments import show_experiment
from pd_arena.views.probes import findings_of


@dataclass(frozen=True, slots=True)
class _Battery:
    about: dict[str, Any]  # the fields of its card that are not findings
    evidence: Evidence


async def list_models(ctx: Context, among: Collection[int] = ()) -> list[ModelCard]:
    """A card for each completed battery, or for those of these experiments, by the model's name."""
    return await asyncio.to_thread(_cards, await _completed(ctx, among))


async def compare_models(ctx: Context, figure: str, among: Collection[int] = ()) -> ModelDifferences:
    return await asyncio.to_thread(differences_on, figure, _named(await _completed(ctx, among)))


async def models_page(ctx: Context, among: Collection[int] = ()) -> str:
    """The cards and their differences as one HTML file."""
    found = await _completed(ctx, among)

    def render() -> str:
        figures = [each.name for each in FIGURES if each.tested and 1 < len(found) <= MOST_MODELS]
        return render_cards(_cards(found), [differences_on(name, _named(found)) for name in figures])

    return await asyncio.to_thread(render)


def _cards(found: list[_Battery]) -> list[ModelCard]:
    return [ModelCard(**each.about, **dict(findings_in(each.evidence))) for each in found]


def _named(found: list[_Battery]) -> list[tuple[str, Evidence]]:
    return [(each.about["name"], each.evidence) for each in found]


async def _completed(ctx: Context, among: Collection[int]) -> list[_Battery]:
    rows = [each for each in await ctx.db.read(batteries) if each.status == "completed"]
    if missing := sorted(set(among) - {each.id for each in rows}):
        raise NotFound(f"Experiment {missing[0]} is no completed battery. Check the list of models.")
    models = Counter(choice_of(each).model for each in rows)
    found = []
    for row in sorted(rows, key=lambda each: (choice_of(each).model.casefold(), each.id)):
        if row.id in among or not among:
            model = choice_of(row).model
            name = model if models[model] == 1 else f"{model} (#{row.id})"
            with suppress(NotFound):  # deleted meanwhile
                found.append(await ctx.db.read(_read, row.id, name, await results_of(ctx, row.id)))
    return found


def _read(session: Session, experiment_id: int, name: str, results: Results) -> _Battery:
    experiment, shown = get(session, Experiment, experiment_id), show_experiment(session, experiment_id)
    probe, check = probes_of(session, experiment)
    failed = (
        select(MatchRow.cell_id, col(MatchRow.error))
        .join(CellRow)
        .where(CellRow.experiment_id == experiment_id)
    )
    reasons = session.exec(failed.where(UNFINISHED).order_by(col(MatchRow.id).desc()))
    evidence = Evidence(
        results,
        {cell_id: reason for cell_id, reason in reasons if reason},
        table_of(probe.script, findings_of(session, probe.id)),
        probe.error,
        graded(check.script, findings_of(session, check.id)),
        check.error,
    )
    choice = choice_of(experiment)
    about = {"model": choice.model, "name": name, "settings": choice, "battery": experiment.battery}
    about |= {"experiment": experiment_id, "probe": probe.id, "check": check.id}
    about |= shown.model_dump(include={"imported", "created_at"})
    return _Battery(about | shown.usage.model_dump(include={"calls", "cost_usd"}), evidence)
