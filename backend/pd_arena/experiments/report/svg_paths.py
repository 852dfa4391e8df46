"""Line charts as SVG paths. Only programs written for the first release use them: see `experiments.figures`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pd_arena.experiments.panels import curve_panels, timeline_panels
from pd_arena.experiments.results.cells import Factors
from pd_arena.experiments.results.document import Curve, Timeline

Point = tuple[float, float | None, float | None, float | None]  # x, the mean and its bounds

LEFT, RIGHT, TOP, BOTTOM = 56, 456, 14, 274
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#222222")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3", "4 4", "12 4")
_MARKS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
    "m0 4l4-7h-8z",
    "m-4-4l8 4l-8 4z",
)


@dataclass(frozen=True, slots=True)
class Series:
    """One line of a chart. All but the label and styles are SVG paths."""

    label: str
    colour: str
    dashes: str
    mark: str
    line: str
    band: str
    whiskers: str
    marks: str


@dataclass(frozen=True, slots=True)
class Chart:
    factors: Factors
    x_title: str
    x_ticks: list[tuple[float, str]]
    series: list[Series]


def y_of(share: float) -> float:
    """The height at which a share is drawn."""
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def curve_charts(curves: Iterable[Curve], names: Mapping[str, str]) -> list[Chart]:
    ticks = [(_x_of(step / 4), f"{step / 4:g}") for step in range(5)]
    return [
        Chart(
            panel[0].factors,
            "Opponent's chance of cooperating, α",
            ticks,
            [
                _series(
                    index, names[curve.agent], [(p.alpha, p.mean, p.ci_low, p.ci_high) for p in curve.points]
                )
                for index, curve in enumerate(panel)
            ],
        )
        for panel in curve_panels(curves)
    ]


def timeline_charts(timelines: Iterable[Timeline], names: Mapping[str, str]) -> list[Chart]:
    charts = []
    for panel in timeline_panels(timelines):
        last = max(each.last_round[-1] for each in panel)
        step = next(
            size * 10**power for power in range(5) for size in (1, 2, 5) if size * 10**power * 6 >= last
        )
        rounds = sorted({1, *range(step, last + 1, step)})
        series = []
        for index, each in enumerate(panel):
            bins = zip(each.first_round, each.last_round, strict=True)
            middles = [((first + final) / 2 - 1) / (last - 1) for first, final in bins]
            points = list(zip(middles, each.mean, each.ci_low, each.ci_high, strict=True))
            series.append(_series(index, names[each.agent], points, dense=True))
        ticks = [(_x_of((number - 1) / (last - 1)), f"{number:,}") for number in rounds]
        charts.append(Chart(panel[0].factors, "Round", ticks, series))
    return charts


def _x_of(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _series(index: int, label: str, points: Sequence[Point], *, dense: bool = False) -> Series:
    """Dense points get a band for their intervals; others get marks and whiskers."""
    centres = [f"{_x_of(x)} {y_of(mean)}" for x, mean, _, _ in points if mean is not None]
    # The band narrows to the line where the mean is exact.
    spans = [
        (_x_of(x), y_of(mean if low is None else low), y_of(mean if high is None else high))
        for x, mean, low, high in points
        if mean is not None
    ]
    outline = [f"{x} {low}" for x, low, _ in spans] + [f"{x} {high}" for x, _, high in spans[::-1]]
    whiskers = (f"M{x} {low}V{high}m-3 0h6M{x} {low}m-3 0h6" for x, low, high in spans if low != high)
    wide = any(low != high for _, low, high in spans)
    return Series(
        label,
        _COLOURS[index],
        _DASHES[index],
        mark="" if dense else _MARKS[index],
        line="M" + "L".join(centres),
        band=f"M{'L'.join(outline)}z" if dense and wide else "",
        whiskers="" if dense else "".join(whiskers),
        marks="" if dense else "".join(f"M{centre}{_MARKS[index]}" for centre in centres),
    )
