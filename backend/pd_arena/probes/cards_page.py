"""The models' cards as one HTML file."""

from collections.abc import Sequence
from pathlib import Path

from pd_arena import __version__
from pd_arena.experiments.report.page import templates
from pd_arena.experiments.results.document import Curve
from pd_arena.probes import battery
from pd_arena.probes.card_differences import MOST_MODELS, ModelDifferences
from pd_arena.probes.card_figures import FIGURES
from pd_arena.probes.cards import ModelCard


def render_cards(cards: Sequence[ModelCard], differences: Sequence[ModelDifferences]) -> str:
    from pd_arena.experiments.figures import draw_curves
    from pd_arena.experiments.report.svg import inline_svg

    curves = [
        Curve(agent=card.name, factors={}, simulated=False, points=list(card.curve))
        for card in cards
        if len(card.curve) > 1
    ]
    drawn = draw_curves(curves, {card.name: card.name for card in cards}) if curves else None
    return (
        templates(Path(__file__).parent)
        .get_template("cards.html")
        .render(
            cards=cards,
            figures={each.name: each for each in FIGURES},
            differences=differences,
            curves=drawn and inline_svg(drawn, "Cooperation curves"),
            battery=battery,
            version=__version__,
            MOST_MODELS=MOST_MODELS,
        )
    )
