"""The figures of an experiment's results, for the report and for notebooks.

matplotlib is slow to load, so import this module where a figure is first needed. Nothing here uses pyplot.
"""

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.lines import Line2D
from matplotlib.textpath import TextToPath
from matplotlib.ticker import MaxNLocator

from pd_arena.analysis.catalogue import metric_named
from pd_arena.analysis.intervals import Stat
from pd_arena.analysis.planes import Floats
from pd_arena.errors import Invalid
from pd_arena.experiments import panels
from pd_arena.experiments.panels import MOST_LINES, MOST_PANELS, condition_text
from pd_arena.experiments.results.cells import Factors
from pd_arena.experiments.results.document import Curve, Results, Subject
from pd_arena.experiments.results.evolution import Evolution

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and marks differ too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#222222")
_DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (2.5, 2.5), (8, 2))
_MARKS = "os^Dv>"
_BARS: dict[str, Any] = {"markersize": 4.5, "elinewidth": 1, "capsize": 2.5}
# matplotlib warns of a character that no font has, unless its font of placeholders is asked for by name.
_CJK = {"Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"}
_FONTS = ["DejaVu Sans", *sorted(_CJK.intersection(get_font_names())), "Last Resort High-Efficiency"]
_VERBATIM: dict[str, Any] = {"fontfamily": _FONTS, "fontsize": 10, "parse_math": False, "usetex": False}
_LINE_AXES = (4.85, 2.9, 0.75)  # their width, their height and the room to their left


def curve(
    results: Results,
    metric: str = "cooperation",
    *,
    agents: Collection[str] | None = None,
    factors: Factors | None = None,
) -> Figure:
    """Draw a metric against the opponent's chance of cooperating, with 95% intervals and a panel a condition.

    `agents` are slugs; left out, all but those that were only opponents. `factors` keeps the conditions that have
    these levels, as in `{"noise": 0.05}`.
    """
    metric_named(metric)
    curves = panels.select(results, results.curves, agents, factors)
    on_metric = [panels.on_metric(each, metric, results.groups) for each in curves]
    return draw_curves(on_metric, panels.names_in(results), metric)


def draw_curves(curves: Iterable[Curve], names: Mapping[str, str], metric: str = "cooperation") -> Figure:
    """Draw curves from any source. `names` has what the legend calls each curve's agent."""
    info, chosen = metric_named(metric), panels.curve_panels(curves)
    figure, grid = _line_grid(chosen, f"A curve needs '{metric}' against Random opponents of two α or more.")
    for axes, panel in zip(grid, chosen, strict=False):
        lines = []
        for index, each in enumerate(panel):
            points = [point for point in each.points if point.n]
            alphas, (means, margins) = [point.alpha for point in points], _with_margins(points)
            bars = axes.errorbar(alphas, means, margins, marker=_MARKS[index], **_BARS, **_style(index))
            lines.append(bars.lines[0])
        axes.set(xlim=(-0.03, 1.03), xticks=np.linspace(0, 1, 5))
        axes.sharey(grid[0])
        _label(axes, "Opponent's chance of cooperating, α", info.label, is_share=info.range == (0, 1))
        _legend(axes, lines, [names[each.agent] for each in panel])
    return figure


def timeline(
    results: Results, *, agents: Collection[str] | None = None, factors: Factors | None = None
) -> Figure:
    """Draw cooperation over rounds, with 95% bands. `agents` and `factors` are as in `curve`."""
    names = panels.names_in(results)
    chosen = panels.timeline_panels(panels.select(results, results.timelines, agents, factors))
    figure, grid = _line_grid(chosen, "A timeline needs a completed match of two rounds or more.")
    for axes, panel in zip(grid, chosen, strict=False):
        for index, each in enumerate(panel):
            rounds = np.add(each.first_round, each.last_round) / 2
            low, high = np.array([each.ci_low, each.ci_high], float)
            # The band narrows to the line where the mean is exact.
            if not np.isnan(low).all():
                bounds = np.fmin(low, each.mean), np.fmax(high, each.mean)
                axes.fill_between(rounds, *bounds, color=_COLOURS[index], alpha=0.14, linewidth=0)
            axes.plot(rounds, each.mean, **_style(index))
        axes.set_xlim(1, max(each.last_round[-1] for each in panel))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        _label(axes, "Round", "Cooperation")
        _legend(axes, axes.lines, [names[each.agent] for each in panel])
    return figure


def standings(
    results: Results,
    metric: str = "payoff",
    *,
    agents: Collection[str] | None = None,
    factors: Factors | None = None,
) -> Figure:
    """Draw the agents in order of a metric, with 95% intervals. `agents` and `factors` are as in `curve`."""
    label, names = metric_named(metric).label, panels.names_in(results)
    chosen = panels.standing_panels(panels.select(results, results.standings, agents, factors), metric)
    if not chosen:
        raise Invalid(f"There is nothing to draw. No completed match defines '{metric}'.")
    rows = min(max(map(len, chosen)), panels.MOST_AGENTS)
    left = 0.15 + max(_inches(_short(names[each.agent])) for panel in chosen for each in panel[:rows])
    figure, grid = _grid(
        [panel[0].factors for panel in chosen], max(5.6 - left, 3), 0.22 * rows + 0.05, left, 0.55
    )
    for axes, panel in zip(grid, chosen, strict=False):
        leaders = panel[:rows]
        places, (means, margins) = (
            range(len(leaders)),
            _with_margins(each.metrics[metric] for each in leaders),
        )
        axes.errorbar(means, places, xerr=margins, fmt="o", color=_COLOURS[0], **_BARS)
        axes.sharex(grid[0])
        axes.set_yticks(places, [_short(names[each.agent]) for each in leaders], **_VERBATIM)
        axes.set_ylim(len(leaders) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.set_xlabel(label + f" (the first {rows} of {len(panel):,} agents)" * (len(panel) > rows))
    return figure


def replicator(evolution: Evolution, names: Mapping[str, str]) -> Figure:
    """Draw the replicator dynamics of the six agents whose shares rise highest."""
    paths = evolution.replicator
    leaders = sorted(paths, key=lambda agent: -max(paths[agent]))[:MOST_LINES]
    figure, (axes,) = _grid([evolution.factors], *_LINE_AXES, 0.8 + 0.11 * len(leaders))
    for index, agent in enumerate(leaders):
        axes.plot(paths[agent], **_style(index))
    axes.set_xlim(0, evolution.settings.generations)
    _label(axes, "Generation", "Share of the population")
    _legend(axes, axes.lines, [names[agent] for agent in leaders])
    return figure


def _grid(
    conditions: Sequence[Factors], width: float, height: float, left: float, below: float
) -> tuple[Figure, list[Axes]]:
    """Empty axes for the first conditions, two abreast, and titled if there are several.

    Their size and the room for labels are given in inches, since automatic layout takes twice as long.
    """
    titles = [textwrap.wrap(condition_text(each), 55, max_lines=3) for each in conditions[:MOST_PANELS]]
    rows, columns = math.ceil(len(titles) / 2), min(len(titles), 2)
    above = 0.1 if len(titles) == 1 else 0.3 + 0.17 * max(map(len, titles))
    wide, tall = left + width + 0.25, below + height + above
    figure, grid = Figure(figsize=(columns * wide, rows * tall)), []
    for place, title in enumerate(titles):
        corner = place % 2 * wide + left, (rows - 1 - place // 2) * tall + below
        box = (*corner, width, height) / np.tile(figure.get_size_inches(), 2)
        grid.append(axes := figure.add_axes(tuple(box), axisbelow=True))
        axes.set_title("\n".join(title) if len(titles) > 1 else "", y=1, **_VERBATIM)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e4e4e4")
    if len(conditions) > len(titles):
        figure.text(0.005, 1, f"The first {len(titles)} of {len(conditions):,} panels", va="top")
    return figure, grid


def _line_grid(chosen: Sequence[Sequence[Subject]], otherwise: str) -> tuple[Figure, list[Axes]]:
    if not chosen:
        raise Invalid(f"There is nothing to draw. {otherwise}")
    legend = 0.22 * math.ceil(max(map(len, chosen)) / 2)
    return _grid([panel[0].factors for panel in chosen], *_LINE_AXES, 0.7 + legend)


def _label(axes: Axes, x: str, y: str, is_share: bool = True) -> None:
    axes.set(xlabel=x, ylabel=y)
    if is_share:
        axes.set(ylim=(-0.03, 1.03), yticks=np.linspace(0, 1, 5))


def _legend(axes: Axes, lines: Iterable[Line2D], names: list[str]) -> None:
    legend = axes.legend(
        lines, map(_short, names), loc="upper center", bbox_to_anchor=(0.45, -0.16), ncols=2, frameon=False
    )
    for text in legend.get_texts():
        text.set(**_VERBATIM)


def _style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index], "dashes": _DASHES[index], "linewidth": 1.4}


def _with_margins(stats: Iterable[Stat]) -> tuple[Floats, Floats]:
    """The means, and how far their intervals reach below and above: NaN where a mean is exact."""
    table = np.array([(stat.mean, stat.ci_low, stat.ci_high) for stat in stats], float).T
    return table[0], np.abs(table[1:] - table[0])


def _short(name: str) -> str:
    """The name on one line, cut to the width of a legend's column."""
    line = " ".join(name.split())
    while len(line) > 60 or _inches(line) > 2.2:
        line = f"{line[:-2]}…"
    return line


@lru_cache(maxsize=1024)
def _inches(text: str) -> float:
    font = FontProperties(family=_FONTS, size=_VERBATIM["fontsize"])
    return TextToPath().get_text_width_height_descent(text, font, False)[0] / 72
