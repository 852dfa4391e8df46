"""From a design to its cells."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from pd_arena.agents.definition import Definition, ModelChoice
from pd_arena.agents.entrant import Entrant, Matchup, enter
from pd_arena.errors import Invalid
from pd_arena.experiments.design import MAX_CELLS, MAX_MATCHES, MAX_TOTAL_ROUNDS, Design
from pd_arena.experiments.factors import conditions, level_key
from pd_arena.llm.trial import try_templates


def cell_key(a: Entrant, b: Entrant, factors: Mapping[str, Any]) -> tuple[str, str, str]:
    """What tells a cell from the others of its experiment."""
    return a.slug, b.slug, level_key(factors)


def expand(design: Design, roster: Mapping[str, Definition], default_llm: str) -> list[Matchup]:
    """List a design's cells: every pairing under every condition."""
    cells = design.pairing_count * math.prod(len(levels) for levels in design.factors.values())
    _require_room_for_first_batch(design)
    at_cap = " if every cell reaches its cap" * bool(design.precision)
    _within(f"matches{at_cap}", cells * design.most_replicates, MAX_MATCHES)
    _within("cells (pairings × factor levels)", cells, MAX_CELLS)

    @functools.cache
    def seated(llm: str | ModelChoice | None, temperature: float | None) -> dict[str, Entrant]:
        seat = functools.partial(enter, default_llm=default_llm, simulate=design.simulate)
        return {
            slug: seat(slug, roster[agent], llm=llm, temperature=temperature, literal=slug == agent)
            for slug, agent in design.agent_slugs.items()
        }

    matchups, pairings = [], design.pairings
    for condition in conditions(design.game, design.factors):
        entrants = seated(condition.llm or design.llm, condition.temperature)
        matchups += [
            Matchup(entrants[a], entrants[b], condition.game, condition.factors) for a, b in pairings
        ]
    rounds = round(sum(matchup.game.expected_rounds for matchup in matchups) * design.most_replicates)
    _within(f"rounds{at_cap}", rounds, MAX_TOTAL_ROUNDS)
    try_templates(matchups)
    return matchups


def _require_room_for_first_batch(design: Design) -> None:
    if design.most_replicates < design.replicates:
        raise Invalid(
            f"It should be at least {design.replicates:,}, the replicates that every cell plays.",
            field="precision.max_replicates",
            message=f"'precision.max_replicates' is {design.most_replicates:,}, but every cell is to play "
            f"{design.replicates:,} 'replicates'. Raise it to at least that.",
        )


def _within(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise Invalid(
            f"This design has {f'{size:,}' if size < 10**18 else 'too many'} {what}, and an experiment may have "
            f"{limit:,}. Make it smaller, or split it."
        )
