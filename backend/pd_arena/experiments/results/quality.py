"""How far the results can be trusted: counts, and warnings in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pd_arena.analysis import trajectories
from pd_arena.analysis.intervals import figure
from pd_arena.analysis.tally import pooled
from pd_arena.experiments.results.cells import Cell, FactorKey, factor_key
from pd_arena.experiments.results.document import Quality
from pd_arena.experiments.results.pools import Pool
from pd_arena.experiments.results.scoring import WITHOUT_REASKED
from pd_arena.experiments.results.summary import CellSummary, MoveFacts
from pd_arena.game.kinds import payoff_warnings
from pd_arena.llm.parameters import ignored_temperature
from pd_arena.llm.refusals import refusal_warning
from pd_arena.schema import counted


@dataclass(frozen=True, slots=True)
class Doubts:
    """What some conditions add to the quality and the warnings of a whole experiment."""

    statuses: Counter[str]
    planned: int
    facts: MoveFacts
    simulated: set[str]  # names
    repeated: set[int]  # cells
    dependent: bool
    with_subjects: bool
    of_models: list[str]
    of_payoffs: set[str]
    seatings: dict[tuple[FactorKey, str, str], bool]  # where seats are roles: whether seat A can play


def quality_of(pools: Sequence[Pool], *, of_one_agent: bool = True) -> Quality:
    """Count the matches and the doubtful moves. Cooperation is given only for one agent, whose pools share no cell."""
    if not of_one_agent:
        return quality_in_all([doubts_of(pools)])
    statuses, planned = _counted(
        [each for pool in pools for each in zip(pool.cells, pool.summaries, strict=True)]
    )
    facts = sum((pool.side.facts for pool in pools[1:]), pools[0].side.facts)
    simulated = any(pool.agent.simulated or pool.opponent.simulated for pool in pools)
    quality = _quality(statuses, planned, facts, simulated)
    if facts.moves and sum(statuses.values()) > quality.completed + statuses.get("queued", 0):
        quality.cooperation_all_rounds = _in_all_rounds(pools)
    if facts.reasked:
        without_reasked = [pool.side.tally(WITHOUT_REASKED) for pool in pools]
        quality.cooperation_without_reasked = pooled(without_reasked, (0, 1), by_group=True)
    return quality


def doubts_of(pools: Sequence[Pool]) -> Doubts:
    """All that the quality and the warnings need to know of some pools."""
    # A cell whose seats are roles is in two conditions, and counts in that of seat A.
    cells = {
        cell.id: (cell, each)
        for pool in pools
        for cell, each in zip(pool.cells, pool.summaries, strict=True)
        if pool.seat == "a" or not cell.has_roles
    }
    statuses, planned = _counted(list(cells.values()))
    games = {id(cell.game): cell.game for cell, _ in cells.values()}.values()
    by_payoffs = {(game.payoffs, game.payoffs_b): game for game in games}.values()
    models = dict.fromkeys(pool.agent.model for pool in pools if pool.agent.model)
    return Doubts(
        Counter(statuses),
        planned,
        sum((pool.side.facts for pool in pools), MoveFacts()),
        simulated={pool.agent.name for pool in pools if pool.agent.simulated},
        repeated={
            pool.cells[0].id
            for pool in pools
            if pool.side.facts.models and pool.matches > 1 == distinct_of(pool)[0]
        },
        dependent=not all(cell.independent for cell, _ in cells.values()),
        with_subjects=any(each.with_subject for _, each in cells.values()),
        of_models=list(filter(None, map(ignored_temperature, models))),
        of_payoffs={warning for game in by_payoffs for warning in payoff_warnings(game)},
        seatings={
            (factor_key(cell.factors), cell.a.slug, cell.b.slug): cell.a.traits.can_play
            for cell, _ in cells.values()
            if cell.has_roles
        },
    )


def quality_in_all(doubts: Sequence[Doubts]) -> Quality:
    """An experiment's quality, from the doubts of all its parts."""
    return _quality(
        sum((each.statuses for each in doubts), Counter[str]()),
        sum(each.planned for each in doubts),
        sum((each.facts for each in doubts), MoveFacts()),
        any(each.simulated for each in doubts),
    )


def _counted(cells: Sequence[tuple[Cell, CellSummary]]) -> tuple[dict[str, int], int]:
    """The matches by status, and how many there are to be."""
    statuses: dict[str, int] = {}
    for _, summary in cells:
        for status, matches in summary.statuses.items():
            statuses[status] = statuses.get(status, 0) + matches
    return statuses, sum(max(cell.planned, sum(summary.statuses.values())) for cell, summary in cells)


def _quality(statuses: dict[str, int], planned: int, facts: MoveFacts, simulated: bool) -> Quality:
    completed, failed = statuses.get("completed", 0), statuses.get("failed", 0)
    return Quality(
        completed=completed,
        failed=failed,
        unfinished=planned - completed - failed,
        moves=facts.moves,
        reasked=facts.reasked,
        cut_off=facts.cut_off,
        refused_parameters=facts.refused_parameters,
        models=facts.models,
        simulated=simulated,
        cooperation_all_rounds=None,
        cooperation_without_reasked=None,
    )


def distinct_of(pool: Pool) -> tuple[int, bool]:
    """Count a pool's different games, and say whether the count is exact."""
    return trajectories.distinct(
        trajectories.join(each.trajectories for each in pool.summaries), pool.matches
    )


def warnings_of(pools: Sequence[Pool], quality: Quality) -> list[str]:
    return warnings_in_all([doubts_of(pools)], quality)


def warnings_in_all(doubts: Sequence[Doubts], quality: Quality) -> list[str]:
    """An experiment's warnings, from the doubts of all its parts."""
    total = quality.completed + quality.failed + quality.unfinished
    simulated = sorted({name for each in doubts for name in each.simulated})
    repeated = {cell for each in doubts for cell in each.repeated}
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
            f"A reply stated no move and was asked for again in {counted(quality.reasked, 'move')}. "
            "Cooperation is also given without such moves.",
        ),
        (
            quality.cut_off,
            f"A reply hit the token cap in {counted(quality.cut_off, 'move')}; "
            "raise max_output_tokens to see such replies whole.",
        ),
        (
            repeated,
            f"In {counted(len(repeated), 'pairing')} a model played the same game in every replicate, "
            "so its intervals there only allow for games not yet seen. "
            "Play varies more with a higher temperature, or with noise.",
        ),
        (
            any(each.dependent for each in doubts),
            "Later replicates were told about earlier ones, so they are not independent "
            "and the intervals may be too narrow.",
        ),
        (
            any(each.with_subjects for each in doubts),
            "Intervals take each match as a unit. Where a subject played several, they may be too narrow; "
            "strategy estimates take the subject as the unit.",
        ),
    ]
    of_payoffs = sorted({warning for each in doubts for warning in each.of_payoffs})
    of_models = [refusal_warning("A model", name) for name in quality.refused_parameters]
    of_models += dict.fromkeys(warning for each in doubts for warning in each.of_models)
    return [text for applies, text in warnings if applies] + of_models + of_payoffs + _of_seats(doubts)


def _of_seats(doubts: Sequence[Doubts]) -> list[str]:
    seatings = {seating: can_play for each in doubts for seating, can_play in each.seatings.items()}
    if not seatings:
        return []
    warnings = [
        "The seats have different payoffs, so an agent's payoff depends on its seat. Results are given for each "
        "seat, as the factor 'seat'; only a mean over all other factors covers both."
    ]
    if any((key, b, a) not in seatings for key, a, b in seatings):
        advice = (
            " A round robin seats each pair once. For both orders, list them in 'pairs', or name the same "
            "agents in 'agents' and 'opponents'."
        )
        warnings.append(
            "Some pairs played in one order only. Agents that met different opponents from one seat are not "
            f"ranked.{advice * next(iter(seatings.values()))}"
        )
    return warnings


def _in_all_rounds(pools: Sequence[Pool]) -> float:
    """The share of C in every round played. An opponent weighs no more for having had more matches planned."""
    weighed = [(pool.side.facts, 1 / max(1, *(cell.planned for cell in pool.cells))) for pool in pools]
    defections = sum(weight * facts.defections for facts, weight in weighed)
    return figure(1 - defections / sum(weight * facts.moves for facts, weight in weighed))
