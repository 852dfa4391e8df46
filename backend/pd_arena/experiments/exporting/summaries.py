"""An experiment's results as two tables: the summary and the standings."""

from typing import Any

from pd_arena.experiments.exporting.formats import Page, Schema
from pd_arena.experiments.exporting.tables import Table, kind_of, page_of
from pd_arena.experiments.results.document import Results, Subject
from pd_arena.experiments.rounds_table import FACTOR_PREFIX, level_to_text

_STAT = ("mean", "ci_low", "ci_high", "n")
_RANKED_BY = ("payoff", "cooperation")


def table_of(results: Results, table: Table) -> tuple[Schema, Page]:
    """`summary` has a row for each group and metric. `standings` has one for each agent and condition."""
    levels: dict[str, set[str]] = {}
    for group in results.groups:
        for name, level in group.factors.items():
            levels.setdefault(FACTOR_PREFIX + name, set()).add(level_to_text(level))
    if table == "summary":
        columns = ["agent", "opponent", *levels, "metric", *_STAT, "simulated"]
        rows = [
            {**_about(group), "opponent": group.opponent, "metric": metric, **dict(stat)}
            for group in results.groups
            for metric, stat in group.metrics.items()
        ]
    else:
        figures = [f"{metric}{part}" for metric in _RANKED_BY for part in ("", "_ci_low", "_ci_high")]
        columns = ["agent", *levels, "rank", "opponents", "matches", *figures, "simulated"]
        rows = []
        for each in results.standings:
            stats = [each.metrics.get(metric) for metric in _RANKED_BY]
            values = [stat and getattr(stat, part) for stat in stats for part in _STAT[:3]]
            rows.append({**dict(each), **_about(each), **dict(zip(figures, values, strict=True))})
    schema = Schema({name: kind_of(name) for name in columns}, levels)
    return schema, page_of(schema, rows)


def _about(subject: Subject) -> dict[str, Any]:
    levels = {FACTOR_PREFIX + name: level_to_text(level) for name, level in subject.factors.items()}
    return {"agent": subject.agent, "simulated": subject.simulated, **levels}
