"""How far the results can be trusted: counts, and warnings in words."""

from collections import Counter
from collections.abc import Sequence

from pd_arena.analysis import trajectories
from pd_arena.analysis.intervals import figure
from pd_arena.analysis.tally import pooled
from pd_arena.experiments.results.cells import Cell, factor_key
from pd_arena.experiments.results.document import Quality
from pd_arena.experiments.results.pools import Pool
from pd_arena.experiments.results.scoring import WITHOUT_REASKED
from pd_arena.experiments.results.summary import MoveFacts
from pd_arena.game.kinds import payoff_warnings
from pd_arena.llm.parameters import ignored_temperature
from pd_arena.llm.refusals import refusal_warning


def quality_of(pools: Sequence[Pool], *, of_one_agent: bool = True) -> Quality:
    """Count the matches and the doubtful moves. Cooperation is given only for one agent."""
    cells = {
        cell.id: (cell, each) for pool in pools for cell, each in zip(pool.cells, pool.summaries, strict=True)
    }
    statuses: Counter[str] = Counter()
    for _, summary in cells.values():
        statuses.update(summary.statuses)
    total = sum(max(cell.planned, sum(summary.statuses.values())) for cell, summary in cells.values())
    completed, failed = statuses["completed"], statuses["failed"]
    facts = sum((pool.side.facts for pool in pools), MoveFacts())
    cut_short = statuses.total() > completed + statuses["queued"]
    without_reasked = [pool.side.tally(WITHOUT_REASKED) for pool in pools]
    return Quality(
        completed=completed,
        failed=failed,
        unfinished=total - completed - failed,
        moves=facts.moves,
        reasked=facts.reasked,
        cut_off=facts.cut_off,
        refused_parameters=facts.refused_parameters,
        models=facts.models,
        simulated=any(pool.agent.simulated or pool.opponent.simulated for pool in pools),
        cooperation_all_rounds=_in_all_rounds(pools) if of_one_agent and cut_short and facts.moves else None,
        cooperation_without_reasked=(
            pooled(without_reasked, (0, 1), by_group=True) if of_one_agent and facts.reasked else None
        ),
    )


def distinct_of(pool: Pool) -> tuple[int, bool]:
    """Count a pool's different games, and say whether the count is exact."""
    return trajectories.distinct(
        trajectories.join(each.trajectories for each in pool.summaries), pool.matches
    )


def warnings_of(pools: Sequence[Pool], quality: Quality) -> list[str]:
    total = quality.completed + quality.failed + quality.unfinished
    simulated = sorted({pool.agent.name for pool in pools if pool.agent.simulated})
    repeated = {
        pool.cells[0].id
        for pool in pools
        if pool.side.facts.models and pool.matches > 1 == distinct_of(pool)[0]
    }
    cells = [cell for pool in pools for cell in pool.cells]
    after_failures = (
        "The rest may not be typical: check cooperation over all rounds played, or resume to retry them."
        if quality.completed
        else "Open one to see why, then resume to retry them."
    )
    warnings = [
        (
            simulated,
            f"Simulated by rule, with no model: {', '.join(simulated)}. "
            "Their results describe the rules and say nothing about any model.",
        ),
        (
            quality.failed,
            f"{quality.failed:,} of {total:,} matches failed, and count in no result. {after_failures}",
        ),
        (
            quality.unfinished,
            f"{quality.unfinished:,} of {total:,} matches are unfinished, and count in no result.",
        ),
        (
            quality.reasked,
            f"A reply stated no move and was asked for again in {_some(quality.reasked, 'move')}. "
            "Cooperation is also given without such moves.",
        ),
        (
            quality.cut_off,
            f"A reply hit the token cap in {_some(quality.cut_off, 'move')}; "
            "raise max_output_tokens to see such replies whole.",
        ),
        (
            repeated,
            f"In {_some(len(repeated), 'pairing')} a model played the same game in every replicate, "
            "so its intervals there only allow for games not yet seen. "
            "Play varies more with a higher temperature, or with noise.",
        ),
        (
            not all(cell.independent for cell in cells),
            "Later replicates were told about earlier ones, so they are not independent "
            "and the intervals may be too narrow.",
        ),
        (
            any(each.with_subject for pool in pools for each in pool.summaries),
            "Intervals take each match as a unit. Where a subject played several, they may be too narrow; "
            "strategy estimates take the subject as the unit.",
        ),
    ]
    games = {(cell.game.payoffs, cell.game.payoffs_b): cell.game for cell in cells}
    of_payoffs = sorted({warning for game in games.values() for warning in payoff_warnings(game)})
    models = dict.fromkeys(pool.agent.model for pool in pools if pool.agent.model)
    of_models = [refusal_warning("A model", name) for name in quality.refused_parameters]
    of_models += dict.fromkeys(filter(None, map(ignored_temperature, models)))
    return [text for applies, text in warnings if applies] + of_models + of_payoffs + _of_seats(cells)


def _of_seats(cells: Sequence[Cell]) -> list[str]:
    uneven = [cell for cell in cells if cell.has_roles]
    if not uneven:
        return []
    warnings = [
        "The seats have different payoffs, so an agent's payoff depends on its seat. Results are given for each "
        "seat, as the factor 'seat'; only a mean over all other factors covers both."
    ]
    seatings = {(factor_key(cell.factors), cell.a.slug, cell.b.slug) for cell in uneven}
    if any((key, b, a) not in seatings for key, a, b in seatings):
        advice = (
            " A round robin seats each pair once. For both orders, list them in 'pairs', or name the same "
            "agents in 'agents' and 'opponents'."
        )
        warnings.append(
            "Some pairs played in one order only. Agents that met different opponents from one seat are not "
            f"ranked.{advice * uneven[0].a.traits.can_play}"
        )
    return warnings


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _in_all_rounds(pools: Sequence[Pool]) -> float:
    """The share of C in every round played. An opponent weighs no more for having had more matches planned."""
    weighed = [(pool.side.facts, 1 / max(1, *(cell.planned for cell in pool.cells))) for pool in pools]
    defections = sum(weight * facts.defections for facts, weight in weighed)
    return figure(1 - defections / sum(weight * facts.moves for facts, weight in weighed))
