"""Filling the report's template."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.intervals import Stat
from pd_arena.experiments import panels
from pd_arena.experiments.audit_text import KINDS, interval_text, share_text
from pd_arena.experiments.panels import MOST_PANELS as MOST_FIGURES
from pd_arena.experiments.panels import condition_text, level_text, number_text
from pd_arena.experiments.report.games import PlayedGame
from pd_arena.experiments.results.cells import factor_key
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.evolution import Evolution
from pd_arena.experiments.results.strategies import Fit

if TYPE_CHECKING:
    from jinja2 import Environment, Template

T = TypeVar("T")

MOST_ROWS = 500
MOST_LEVELS = 24
MOST_EVOLUTIONS = 4


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a reader needs to run the experiment again."""

    name: str
    status: str
    created_at: datetime
    version: str
    seed: int | None
    design: str | None  # YAML; None for an import
    models: list[tuple[str, str]]  # an agent's name, and what was asked for
    prompts: list[tuple[str, str]]  # a caption, and the text
    calls: int
    cost_usd: float | None
    warnings: list[str]
    notes: str | None = None
    games: Sequence[PlayedGame] = ()
    methods: str | None = None
    conditions: int | None = None  # how many there are, where the results hold only some


def templates(*folders: Path) -> "Environment":
    """The report's templates and style, and those in these folders."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([Path(__file__).parent, *folders])
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


@cache
def _report_template() -> "Template":
    from pd_arena.experiments import figures
    from pd_arena.experiments.report.svg import inline_svg

    jinja = templates()
    jinja.filters |= {"number": number_text, "condition": condition_text, "level": level_text}
    jinja.filters |= {"interval": _interval, "svg": inline_svg, "at_even_steps": at_even_steps}
    jinja.filters |= {"share": share_text, "share_interval": interval_text}
    jinja.globals |= {
        "figures": figures,
        "metrics": BY_NAME,
        "error_kinds": KINDS,
        "MOST_ROWS": MOST_ROWS,
        "MOST_LEVELS": MOST_LEVELS,
        "MOST_FIGURES": MOST_FIGURES,
    }
    return jinja.get_template("report.html")


def render_report(
    about: Provenance, results: Results, fits: list[Fit] | None, evolutions: Sequence[Evolution] = ()
) -> str:
    """Write the report as HTML. `fits` is None where the experiment is too large to estimate strategies for all."""
    names = panels.names_in(results)
    studied = {each.slug for each in results.players if not each.opponent_only}
    groups = sorted(
        panels.select(results, results.groups),
        key=lambda each: (
            factor_key(each.factors),
            *map(panels.in_number_order, (each.agent, each.opponent)),
        ),
    )
    standings = panels.select(results, results.standings)
    return _report_template().render(
        about=about,
        results=results,
        names=names,
        studied=studied,
        groups=groups,
        standings=standings,
        shown=[panel[0].factors for panel in panels.by_condition(results.standings)],
        has_factors=any(each.factors for each in groups),
        talk=[
            name
            for name, info in BY_NAME.items()
            if info.group == "talk" and any(name in each.metrics for each in standings)
        ],
        fits=fits and panels.select(results, fits),
        curves=panels.curve_panels(panels.select(results, results.curves)),
        timelines=panels.timeline_panels(panels.select(results, results.timelines)),
        rankings=[panel for panel in panels.standing_panels(standings, "payoff") if len(panel) > 1],
        evolutions=evolutions,
        asymmetric=any(game.payoffs_a != game.payoffs_b for game in about.games),
        heat_maps=panels.heat_maps(groups, names),
    )


def at_even_steps(items: Sequence[T], most: int) -> list[T]:
    """So many of the items, from the first to the last."""
    shown = min(most, len(items))
    return [items[step * (len(items) - 1) // max(shown - 1, 1)] for step in range(shown)]


def _interval(stat: Stat) -> str:
    if stat.ci_low is not None:
        return f"[{number_text(stat.ci_low)}, {number_text(stat.ci_high)}]"
    return "exact" if stat.n else ""
