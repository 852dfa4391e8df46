"""A design, its estimate and its results, as text for the terminal."""

import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from rich.cells import cell_len

from pd_arena.analysis.intervals import Stat
from pd_arena.cli.audit import describe_audit
from pd_arena.cli.terminal import describe_duration, describe_usage, dollars, one_line
from pd_arena.experiments.design import Design
from pd_arena.experiments.estimate import Ceiling, Estimate
from pd_arena.experiments.forecast import ModelForecast
from pd_arena.experiments.results.cells import factor_key
from pd_arena.experiments.results.document import Group, PrecisionReached, Quality, Results, Standing, Subject
from pd_arena.schema import counted
from pd_arena.views.experiments import ExperimentPublic

MOST_ROWS = 60

_WHY_SHORT = {"cap": "at the cap", "undefined": "metric undefined", "unfinished": "unfinished"}


def describe_design(design: Design) -> str:
    """A design in one line, with its levels as they were read, so that a misread file shows before it costs."""
    parts = [counted(design.pairing_count, "pairing")]
    parts += [f"{name} [{', '.join(map(_level, levels))}]" for name, levels in design.factors.items()]
    size = counted(design.most_replicates, "replicate")
    if design.precision:
        size = f"{design.replicates:,} to {size}, until {design.precision.target}"
    return one_line(f"{design.name}: {' × '.join(parts)} × {size}")


def describe_estimate(expected: Estimate) -> str:
    lines = [f"Estimate{', at least' * bool(expected.most)}: {_extent(expected)}."]
    lines += map(_model_line, expected.models)
    if expected.most:
        lines.append(f"At most: {_extent(expected.most)}.")
    return "\n".join(lines)


def _extent(expected: Estimate | Ceiling) -> str:
    size = f"{counted(expected.matches, 'match', 'matches')}, {counted(expected.rounds, 'round')}"
    if not expected.calls:
        return f"{size}, 0 calls, $0, {describe_duration(expected.hours)}"
    cost = dollars(expected.cost_usd)
    if expected.max_cost_usd:
        cost = f"about {cost} ({dollars(expected.max_cost_usd)} if every reply fills its cap)"
    return f"{size}, {counted(expected.calls, 'call')}, {cost}, {describe_duration(expected.hours)}"


def describe_results(experiment: ExperimentPublic, results: Results, width: int | None) -> str:
    sections = _tables(results, width) if results.quality.completed else []
    facts = [f"Data quality: {_quality(results.quality)}."]
    if reached := results.precision:
        sections.append(_shortfalls(reached, width))
        met = f"{reached.groups - len(reached.short):,} of {counted(reached.groups, 'result')}"
        facts.append(f"Precision: {met} within ±{reached.half_width:g} in {reached.metric}.")
    facts += [f"Warning: {each}" for each in results.warnings if each not in experiment.warnings]
    if experiment.usage.calls or experiment.usage.unconfirmed_calls:
        facts.append(describe_usage(experiment.usage))
    facts += [describe_audit(results.audit)] if results.audit else []
    seed = "" if experiment.seed is None else f", seed {experiment.seed}"
    facts.append(f"Experiment {experiment.id}{seed}: {experiment.status}.")
    return "\n" + "\n\n".join([*filter(None, sections), "\n".join(map(one_line, facts))])


def _model_line(model: ModelForecast) -> str:
    basis = f"from {counted(model.recorded_calls, 'recorded call')}" if model.recorded_calls else "assumed"
    return (
        f"  {one_line(model.model)}: {counted(model.calls, 'call')}, {model.input_tokens:,} tokens in, "
        f"{model.output_tokens:,} out, {dollars(model.cost_usd)}, {model.seconds_per_call:.1f} s a call ({basis})"
    )


def _tables(results: Results, width: int | None) -> list[str]:
    others = {player.slug for player in results.players if player.opponent_only}
    alphas = {player.slug: player.alpha for player in results.players if player.alpha is not None}
    groups = [group for group in results.groups if group.agent not in others]
    groups.sort(key=lambda group: (group.agent, factor_key(group.factors), alphas.get(group.opponent, -1)))
    standings = [each for each in results.standings if each.agent not in others]
    key = "Brackets hold 95% intervals. (=): exact, with no model or chance."
    if len(groups) > MOST_ROWS:
        note = f"{len(groups):,} rows by opponent are too many to list. --out saves them in results.json."
        return [note, _standings(standings, width), key]
    overall = _standings(standings, width) if len(standings) < len(groups) else ""  # or it repeats them
    return [_groups(groups, width), overall, f"{key} Distinct: how many different games the matches hold."]


def _groups(groups: list[Group], width: int | None) -> str:
    factors = _factors_of(groups)
    rows = [
        {
            "Agent": _name(group.agent, group.simulated),
            "Opponent": group.opponent,
            **_levels(group.factors, factors),
            "Matches": f"{group.matches:,}",
            "Distinct": f"{group.distinct_trajectories:,}",
            **_figures(group.metrics),
        }
        for group in groups
    ]
    return _table(rows, width, headings=["Agent", *factors])


def _standings(standings: list[Standing], width: int | None) -> str:
    factors = _factors_of(standings)
    rows = [
        {
            "Over all opponents": _name(each.agent, each.simulated),
            **_levels(each.factors, factors),
            "Matches": f"{each.matches:,}",
            **_figures(each.metrics),
        }
        for each in standings[:MOST_ROWS]
    ]
    more = f"\n... and {len(standings) - MOST_ROWS:,} more." if len(standings) > MOST_ROWS else ""
    return _table(rows, width, headings=factors) + more


def _shortfalls(reached: PrecisionReached, width: int | None) -> str:
    factors = _factors_of(reached.short)
    rows = [
        {
            "Short of the precision": _name(each.agent, each.simulated),
            "Opponent": each.opponent,
            **_levels(each.factors, factors),
            "Matches": f"{each.matches:,}",
            "Reached": "-" if each.half_width is None else f"±{each.half_width:.3g}",
            "Why": _WHY_SHORT[each.reason],
        }
        for each in reached.short[:MOST_ROWS]
    ]
    more = len(reached.short) - MOST_ROWS
    return _table(rows, width, headings=factors) + f"\n... and {more:,} more." * (more > 0)


def _quality(quality: Quality) -> str:
    parts = [f"{counted(quality.completed, 'match', 'matches')} completed", f"{quality.failed:,} failed"]
    parts += [f"{quality.unfinished:,} unfinished"] * bool(quality.unfinished)
    if quality.models:
        parts.append(f"{counted(quality.reasked, 'move')} re-asked, {quality.cut_off:,} cut off")
        parts.append(f"answered by {', '.join(quality.models)}")
    if quality.refused_parameters:
        parts.append(f"parameters refused: {', '.join(quality.refused_parameters)}")
    if quality.simulated:
        parts.append("personas simulated by their rules, with no model")
    return "; ".join(parts)


def _table(rows: list[dict[str, str]], width: int | None, headings: list[str]) -> str:
    """Where it would be too wide, the columns in `headings` become lines above their rows."""
    lines = _aligned(rows)
    if width is None or not headings or all(cell_len(line) <= width for line in lines):
        return "\n".join(lines)
    header, *lines = _aligned([{name: row[name] for name in row if name not in headings} for row in rows])
    titles = (", ".join(_titled(name, row.get(name, "")) for name in headings) for row in rows)
    folded = [f"  {header}"]
    for title, under in groupby(zip(titles, lines, strict=True), key=lambda pair: pair[0]):
        folded += [one_line(title), *(f"  {line}" for _, line in under)]
    return "\n".join(folded)


def _titled(column: str, cell: str) -> str:
    return cell if column == "Agent" else f"{column} {cell}"


def _aligned(rows: list[dict[str, str]]) -> list[str]:
    if not rows:
        return []
    lines = [list(rows[0]), *([one_line(row.get(name, "")) for name in rows[0]] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    ]


def _name(slug: str, simulated: bool) -> str:
    return f"{slug} (simulated)" if simulated else slug


def _factors_of(subjects: Sequence[Subject]) -> list[str]:
    """Not every row has them all: only an asymmetric game has `seat`."""
    return list(dict.fromkeys(name for each in subjects for name in each.factors))


def _levels(factors: Mapping[str, Any], names: list[str]) -> dict[str, str]:
    return {name: _level(factors[name]) if name in factors else "-" for name in names}


def _level(level: Any) -> str:
    if isinstance(level, dict):
        return "/".join(map(_level, level.values())) or "default"
    if isinstance(level, float):
        return f"{level:g}"
    text = level if isinstance(level, str) else "default" if level is None else json.dumps(level)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _figures(metrics: Mapping[str, Stat]) -> dict[str, str]:
    return {"Cooperation": _stat(metrics.get("cooperation")), "Payoff": _stat(metrics.get("payoff"))}


def _stat(stat: Stat | None) -> str:
    if stat is None or stat.mean is None:
        return "-"
    if stat.ci_low is None or stat.ci_high is None:
        return f"{stat.mean:.3f} (=)"
    return f"{stat.mean:.3f} [{stat.ci_low:.3f}, {stat.ci_high:.3f}]"
