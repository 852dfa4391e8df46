"""Whether models differ on a figure of their cards."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import Field

from pd_arena.analysis.differences import Contrast, Difference, Sample, contrast, difference
from pd_arena.analysis.intervals import figure
from pd_arena.analysis.pairs import PairDifference, all_pairs
from pd_arena.errors import Invalid
from pd_arena.probes.card_figures import FIGURES, MEASURES, SHARE, Measure
from pd_arena.probes.cards import Evidence
from pd_arena.schema import Public, suggest

MOST_MODELS = 30


class ModelDifferences(Public):
    figure: str
    pairs: list[PairDifference] = Field(
        description="`a` and `b` are cards' names. Both must have the figure."
    )


def differences_on(name: str, models: Sequence[tuple[str, Evidence]]) -> ModelDifferences:
    """Test every pair of named models on one figure."""
    tested = [each.name for each in FIGURES if each.tested]
    if name not in tested:
        raise Invalid(
            f"'{name[:100]}' cannot be tested; use one of {', '.join(tested)}.{suggest(name, tested)}"
        )
    if len(models) > MOST_MODELS:
        raise Invalid(f"At most {MOST_MODELS} models are tested at once. Choose among the {len(models)}.")
    measure = MEASURES.get(name)
    test = (
        _on_questions
        if measure is None
        else partial(_on_effect if measure.is_effect else _on_matches, measure)
    )
    return ModelDifferences(figure=name, pairs=all_pairs(models, test))


def _on_matches(measure: Measure, a: Evidence, b: Evidence) -> Difference | None:
    pairs = zip(a.samples(measure, "standard"), b.samples(measure, "standard"), strict=False)
    contrasts = [contrast(*pair) for pair in pairs]
    return difference(contrasts, measure.span) if contrasts else None


def _on_effect(measure: Measure, a: Evidence, b: Evidence) -> Difference | None:
    """A difference of two differences. With those of `b` reversed, it is twice the mean of them all."""
    first, second = a.effects(measure), b.effects(measure)
    if not (first and second):
        return None
    opposite = [Contrast(each.second, each.first, each.paired, each.left_out) for each in second]
    half = difference(first + opposite, measure.span)
    doubled = {name: getattr(half, name) for name in ("mean", "ci_low", "ci_high")}
    return half.model_copy(
        update={
            **{name: value and figure(2 * value) for name, value in doubled.items()},
            "first_mean": difference(first, measure.span).mean,
            "second_mean": difference(second, measure.span).mean,
        }
    )


def _on_questions(a: Evidence, b: Evidence) -> Difference | None:
    """Every model is asked the same questions, so its answers are paired by their numbers."""
    if not (a.answers and b.answers):
        return None

    def sample(evidence: Evidence) -> Sample:
        numbers = np.array([each.number for each in evidence.answers])
        return Sample(np.array([each.correct for each in evidence.answers], float), numbers, numbers, numbers)

    return difference([contrast(sample(a), sample(b))], SHARE, yes_or_no=True)
