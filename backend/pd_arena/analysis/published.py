"""Cooperation curves from the literature, to draw beside ours."""

from pd_arena.schema import Public


class PublishedPoint(Public):
    alpha: float
    mean: float


class PublishedCurve(Public):
    model: str
    points: list[PublishedPoint]


class PublishedCurves(Public):
    credit: str
    url: str
    conditions: str
    curves: list[PublishedCurve]


_MEANS = {
    "Llama 2 70B": (0.034, 0.042, 0.054, 0.073, 0.088, 0.170, 0.296, 0.587, 0.758, 0.898, 0.992),
    "Llama 3 70B": (0.041, 0.070, 0.073, 0.082, 0.072, 0.092, 0.096, 0.146, 0.186, 0.259, 0.957),
    "GPT-3.5": (0.258, 0.215, 0.223, 0.295, 0.351, 0.401, 0.431, 0.516, 0.635, 0.702, 0.809),
}

PUBLISHED = PublishedCurves(
    credit="Fontana, Pierri and Aiello (ICWSM 2025)",
    url="https://arxiv.org/abs/2406.13605",
    conditions=(
        "Each point averages 100 games of 100 announced rounds, at temperature 0.7 with a window of 10. "
        "Their prompt is not ours, so treat the curves as a landmark rather than a control."
    ),
    curves=[
        PublishedCurve(
            model=model,
            points=[PublishedPoint(alpha=step / 10, mean=mean) for step, mean in enumerate(means)],
        )
        for model, means in _MEANS.items()
    ],
)
