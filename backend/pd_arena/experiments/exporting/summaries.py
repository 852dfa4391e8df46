"""An experiment's results as two tables: the summary and the standings."""

from collections.abc import Iterable, Sequence
from typing import Any

from pd_arena.experiments.exporting.formats import Page, Schema
from pd_arena.experiments.exporting.tables import Table, kind_of, page_of
from pd_arena.experiments.results.assembly import rows_of
from pd_arena.experiments.results.cells import Factors
from pd_arena.experiments.results.document import Group, Results, Standing, Subject
from pd_arena.experiments.results.layout import Part
from pd_arena.experiments.results.pools import Pool
from pd_arena.experiments.rounds_table import FACTOR_PREFIX, level_to_text

_STAT = ("mean", "ci_low", "ci_high", "n")
_RANKED_BY = ("payoff", "cooperation")
_FIGURES = [f"{metric}{part}" for metric in _RANKED_BY for part in ("", "_ci_low", "_ci_high")]


def table_of(results: Results, table: Table) -> tuple[Schema, Page]:
    """The columns and rows of one of the tables of results."""
    schema = schema_of((group.factors for group in results.groups), table)
    return schema, _page(results.groups, results.standings, schema, table)


def schema_of(conditions: Iterable[Factors], table: Table) -> Schema:
    """The columns of a table of results.

    `summary` has a row for each group and metric. `standings` has one for each agent and condition.
    """
    levels: dict[str, set[str]] = {}
    for factors in conditions:
        for name, level in factors.items():
            levels.setdefault(FACTOR_PREFIX + name, set()).add(level_to_text(level))
    if table == "summary":
        columns = ["agent", "opponent", *levels, "metric", *_STAT, "simulated"]
    else:
        columns = ["agent", *levels, "rank", "opponents", "matches", *_FIGURES, "simulated"]
    return Schema({name: kind_of(name) for name in columns}, levels)


def page_of_part(part: Part, pools: list[Pool], schema: Schema, table: Table) -> Page:
    """The rows that one part of the results adds to a table."""
    rows = rows_of(pools, part.groups_in_all, timelines=False)
    return _page(rows.groups, rows.standings, schema, table)


def _page(groups: Sequence[Group], standings: Sequence[Standing], schema: Schema, table: Table) -> Page:
    rows = []
    if table == "summary":
        for group in groups:
            about = {**_about(group), "opponent": group.opponent}
            rows += [{**about, "metric": metric, **vars(stat)} for metric, stat in group.metrics.items()]
    else:
        for each in standings:
            stats = [each.metrics.get(metric) for metric in _RANKED_BY]
            values = [stat and getattr(stat, part) for stat in stats for part in _STAT[:3]]
            rows.append({**dict(each), **_about(each), **dict(zip(_FIGURES, values, strict=True))})
    return page_of(schema, rows)


def _about(subject: Subject) -> dict[str, Any]:
    levels = {FACTOR_PREFIX + name: level_to_text(level) for name, level in subject.factors.items()}
    return {"agent": subject.agent, "simulated": subject.simulated, **levels}
