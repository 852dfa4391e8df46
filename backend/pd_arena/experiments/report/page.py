"""Filling the report's template."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.intervals import Stat
from pd_arena.experiments.report import figures
from pd_arena.experiments.results.cells import factor_key
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.strategies import Fit

MOST_ROWS = 500
MOST_FIGURES = 24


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


def render_report(about: Provenance, results: Results, fits: list[Fit] | None) -> str:
    """`fits` is None where the experiment is too large to estimate strategies for all."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).parent)
    jinja = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    jinja.filters |= {"number": _number, "interval": _interval, "condition": condition_text, "level": _level}
    jinja.globals |= {
        "figures": figures,
        "metrics": BY_NAME,
        "MOST_ROWS": MOST_ROWS,
        "MOST_FIGURES": MOST_FIGURES,
    }
    names = {
        each.slug: each.name + " (simulated)" * (each.played_by == "simulated") for each in results.players
    }
    studied = {each.slug for each in results.players if not each.opponent_only}
    groups = sorted(
        (each for each in results.groups if each.agent in studied),
        key=lambda each: (
            factor_key(each.factors),
            *map(figures.in_number_order, (each.agent, each.opponent)),
        ),
    )
    standings = [each for each in results.standings if each.agent in studied]
    return jinja.get_template("report.html").render(
        about=about,
        results=results,
        names=names,
        studied=studied,
        groups=groups,
        standings=standings,
        has_factors=any(each.factors for each in groups),
        talk=[
            name
            for name, info in BY_NAME.items()
            if info.group == "talk" and any(name in each.metrics for each in standings)
        ],
        fits=fits and [each for each in fits if each.agent in studied],
        curves=figures.curve_charts((each for each in results.curves if each.agent in studied), names),
        timelines=figures.timeline_charts(
            (each for each in results.timelines if each.agent in studied), names
        ),
        heat_maps=figures.heat_maps(groups, names),
    )


def condition_text(factors: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_level(level)}" for name, level in factors.items())


def _level(level: Any) -> str:
    text = level if isinstance(level, str) else json.dumps(level, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def _interval(stat: Stat) -> str:
    if stat.ci_low is not None:
        return f"[{_number(stat.ci_low)}, {_number(stat.ci_high)}]"
    return "no variation" if stat.no_variation else "no interval" if stat.n else ""
