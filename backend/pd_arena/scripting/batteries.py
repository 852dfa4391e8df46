"""`pd_arena.battery`, `models` and `compare_models`."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

import pandas as pd

from pd_arena.errors import Invalid
from pd_arena.probes.battery import BatteryRequest
from pd_arena.probes.card_figures import FIGURES
from pd_arena.probes.cards import ModelCard
from pd_arena.schema import parse
from pd_arena.scripting.designs import plain
from pd_arena.scripting.display import pairs_frame
from pd_arena.scripting.runs import Run, describe, play_run
from pd_arena.scripting.session import call, current_settings, warn
from pd_arena.services import batteries
from pd_arena.services import models as cards
from pd_arena.services.batteries import BatteryEstimate

Model = str | Mapping[str, Any]

_ABOUT = ("name", "model", "battery", "experiment", "imported", "calls", "cost_usd")
_BOUNDS = {"mean": "", "ci_low": "_low", "ci_high": "_high"}


@overload
def battery(model: Model, *, estimate: Literal[True], **budget: float | None) -> BatteryEstimate: ...
@overload
def battery(model: Model, *, again: bool = False, **budget: float | None) -> Run: ...
def battery(
    model: Model, *, estimate: Any = False, again: Any = False, **budget: float | None
) -> Run | BatteryEstimate:
    """Put a model through the standard battery, and give the run. Its card is then a row of `models()`.

    A battery that stopped goes on, and a completed one is returned as it is unless `again` is true.
    `budget_usd` and `budget_calls` set limits. With `estimate`, nothing is played.
    """
    settings, request = current_settings(), parse(BatteryRequest, plain({"model": model, **budget}))
    if estimate:
        return call(settings, lambda ctx: batteries.estimate_battery(ctx, request))
    earlier = call(settings, lambda ctx: batteries.earlier_battery(ctx, request.choice, again))
    if earlier and earlier.status == "completed":
        warn([f"Run {earlier.id} is this model's battery already. To play a new one, give again=True."])
        return Run(settings, *call(settings, lambda ctx: describe(ctx, earlier.id)))
    return play_run(settings, partial(batteries.take_up_battery, request=request, earlier=earlier), {})


def models(save: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """A row for each completed battery. A figure's 95% interval is in the columns NAME_low and NAME_high.

    With `save`, the page of models is also written to that HTML file.
    """
    settings = current_settings()
    if save is not None:
        try:
            Path(save).write_text(call(settings, cards.models_page), "utf-8")
        except OSError as error:
            raise Invalid(f"Cannot write {save} ({error.strerror}). Choose another file.") from None
    figures = [each.name + ending for each in FIGURES for ending in _BOUNDS.values()]
    frame = pd.DataFrame(
        map(_row, call(settings, cards.list_models)), columns=[*_ABOUT, *figures, "nearest", "notes"]
    )
    return frame.astype(dict.fromkeys([*figures, "cost_usd"], float))


def compare_models(figure: str = "cooperation") -> pd.DataFrame:
    """A row for each pair of models, with `a` minus `b` on one figure. `p_holm` allows for the number of pairs."""
    return pairs_frame(call(current_settings(), lambda ctx: cards.compare_models(ctx, figure)).pairs)


def _row(card: ModelCard) -> dict[str, Any]:
    return {
        **card.model_dump(include=set(_ABOUT)),
        **{
            name + ending: getattr(stat, bound)
            for name, stat in card.figures.items()
            for bound, ending in _BOUNDS.items()
        },
        "nearest": card.nearest[0].name if card.nearest else None,
        "notes": " ".join(f"{part.label}: {part.note}" for part in card.parts if part.note) or None,
    }
