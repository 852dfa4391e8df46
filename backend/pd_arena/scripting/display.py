"""A run and its analyses as a notebook or a prompt shows them."""

import html

import pandas as pd

from pd_arena.analysis.pairs import PairDifference
from pd_arena.experiments.results.comparison import Comparison
from pd_arena.experiments.results.strategies import Strategies
from pd_arena.scripting.frames import factor_columns
from pd_arena.views.experiments import ExperimentPublic

MOST_ROWS = 20

_SIMULATED = "Its personas were simulated by their rules, so the results say nothing about any model."


def spending(shown: ExperimentPublic) -> str:
    usage = shown.usage
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4g}"
    return f"{usage.calls:,} calls, {cost}" if usage.calls else ""


def run_text(shown: ExperimentPublic, error: str | None, standings: pd.DataFrame) -> str:
    table = _short(standings).to_string(index=False, max_rows=MOST_ROWS, na_rep="")
    return "\n".join([*_heading(shown), table, *_notes(shown, error)])


def run_html(shown: ExperimentPublic, error: str | None, standings: pd.DataFrame) -> str:
    title, facts = map(html.escape, _heading(shown))
    table = _short(standings).to_html(index=False, max_rows=MOST_ROWS, na_rep="", border=0)
    notes = (f'<p style="white-space: pre-wrap">{html.escape(each)}</p>' for each in _notes(shown, error))
    # The classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{title}</b><br>{facts}</p>{table}{"".join(notes)}</div>'


def _heading(shown: ExperimentPublic) -> tuple[str, str]:
    progress = shown.progress
    facts = [f"{progress.completed:,} of {progress.total:,} matches", spending(shown)]
    facts += [f"seed {shown.seed}"] * (shown.seed is not None)
    return f"Run {shown.id}: {shown.name}", f"{shown.status.capitalize()}: {', '.join(filter(None, facts))}"


def _notes(shown: ExperimentPublic, error: str | None) -> list[str]:
    return [*filter(None, [error]), *[_SIMULATED] * shown.simulated, *shown.warnings]


def _short(standings: pd.DataFrame) -> pd.DataFrame:
    """Each figure with its 95% interval in one column."""
    short = standings[
        [name for name in standings if str(name).startswith(("agent", "factor.", "rank", "matches"))]
    ]
    for metric in ("payoff", "cooperation"):
        figures = standings[[metric, f"{metric}_ci_low", f"{metric}_ci_high"]].itertuples(index=False)
        short[f"{metric} [95%]"] = [
            ""
            if pd.isna(mean)
            else f"{mean:.3f} " + ("(exact)" if pd.isna(low) else f"[{low:.3f}, {high:.3f}]")
            for mean, low, high in figures
        ]
    return short


def comparison_frame(found: Comparison) -> pd.DataFrame:
    about = {"a": found.a, "b": found.b, "metric": found.metric}
    rows = [{**about, "opponent": None, **found.overall.model_dump()}] if found.overall else []
    rows += [
        {**about, **each.model_dump(exclude={"factors"}), **factor_columns(each.factors)}
        for each in found.opponents
    ]
    return pd.json_normalize(rows, sep="_").dropna(axis="columns", how="all")


def pairs_frame(pairs: list[PairDifference]) -> pd.DataFrame:
    columns = "a b mean ci_low ci_high p_value p_holm first_mean second_mean n method"
    return pd.DataFrame([dict(pair) for pair in pairs], columns=columns.split())


def strategies_frame(found: Strategies) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "agent": fit.agent,
            **factor_columns(fit.factors),
            "strategy": name,
            "share": share,
            **dict(
                zip(
                    ("ci_low", "ci_high"),
                    (fit.share_intervals or {}).get(name, [float("nan")] * 2),
                    strict=True,
                )
            ),
            "beta": fit.beta,
            "units": fit.units,
            "indistinguishable_from": ", ".join(
                other for alike in fit.indistinguishable if name in alike for other in alike if other != name
            ),
        }
        for fit in found.fits
        for name, share in fit.shares.items()
    )
