"""Evolution among the agents of a round robin, from the payoffs that it measured."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.evolution import even_mixes, fixation, moran, replicator
from pd_arena.analysis.intervals import Stat, figure, with_wilson
from pd_arena.analysis.planes import Floats
from pd_arena.errors import Invalid
from pd_arena.experiments.results.cells import Cell, Factors, factor_key, require_agent, span_of
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.pools import Summaries, pools_of, stat_of
from pd_arena.game.moves import SEATS
from pd_arena.schema import Public, Seed, Strict

MAX_AGENTS = 50
MAX_STEPS = 100_000
MAX_WORK = 200_000_000


class EvolutionQuestion(Strict):
    agents: Annotated[str, Field(max_length=10_000)] = Field(
        "", description="Slugs, with commas. Left out: all."
    )
    condition: Annotated[int, Field(ge=0)] = Field(0, description="An index into the answer's `conditions`.")
    population: Annotated[int, Field(ge=2, le=1000)] = 50
    generations: Annotated[int, Field(ge=1, le=2000)] = 200
    selection: Annotated[float, Field(ge=0, le=20)] = Field(
        5, description="The game's best payoff is e^selection times as fit as its worst. 0 is pure drift."
    )
    runs: Annotated[int, Field(ge=1, le=10_000)] = Field(200, description="Of the Moran process.")
    seed: Seed = 0


class Moran(Public):
    """Which types take over a finite population, by the Moran process."""

    fixation: list[list[float]] = Field(
        description="Exact: the chance that one mutant (row) takes over a population of residents (column)."
    )
    neutral: float = Field(description="That chance without selection: 1 / population.")
    wins: dict[str, Stat] = Field(
        description="The share of runs, from an even mix, that each agent took over."
    )
    undecided: int = Field(description="Runs that were still mixed after the last generation.")
    path: dict[str, list[float]] = Field(
        description="The first run's shares by generation, until it is decided."
    )


class Evolution(Public):
    """How a population of an experiment's agents would change, given their payoffs."""

    settings: EvolutionQuestion
    agents: list[str]
    factors: Factors
    conditions: list[Factors]
    simulated: bool
    payoffs: list[list[float]] = Field(description="Mean points per round of the row against the column.")
    replicator: dict[str, list[float]] = Field(description="Shares by generation from 0, from an even mix.")
    moran: Moran
    warnings: list[str]


def conditions_of(cells: Sequence[Cell]) -> list[Factors]:
    """The conditions of the results, in their order."""
    found = {factor_key(each): each for cell in cells for each in map(cell.factors_in, SEATS)}
    return [found[key] for key in sorted(found)]


def arena_of(question: EvolutionQuestion, cells: Sequence[Cell]) -> list[Cell]:
    """The cells of the question's condition in which its agents meet each other."""
    conditions = conditions_of(cells)
    if question.condition >= len(conditions):
        raise Invalid(f"'condition' counts from 0, and this experiment's last is {len(conditions) - 1}.")
    key = factor_key(conditions[question.condition])
    cells = [cell for cell in cells if any(factor_key(cell.factors_in(seat)) == key for seat in SEATS)]
    if any(cell.has_roles for cell in cells):
        raise Invalid(
            "Evolution needs a symmetric game, since it has one population in which anyone may meet anyone. "
            "Here the seats have different payoffs. Run the round robin without 'payoffs_b'."
        )
    named = {slug.strip() for slug in question.agents.split(",")} - {""}
    for slug in sorted(named):
        require_agent(slug, cells)
    agents = sorted(named or {each.slug for cell in cells for each in (cell.a, cell.b)})
    _check_size(question, len(agents))
    met = {frozenset((cell.a.slug, cell.b.slug)) for cell in cells}
    for pair in ((a, b) for a in agents for b in agents if frozenset((a, b)) not in met):
        raise Invalid(
            f"Evolution needs every pairing, self-play too, and '{pair[0]}' never meets '{pair[1]}' here. "
            "Run a round robin (leave 'opponents' out), or name in 'agents' only those that all met."
        )
    return [cell for cell in cells if cell.a.slug in agents and cell.b.slug in agents]


def standard_questions(cells: Sequence[Cell], results: Results, most: int) -> list[EvolutionQuestion]:
    """Choose the report's evolutions: default settings, in the first symmetric conditions with every payoff."""
    agents = len(results.players)
    if not 2 <= agents <= MAX_AGENTS:
        return []
    symmetric = {cell.id for cell in cells if not cell.has_roles}
    scored = Counter(
        factor_key(group.factors)
        for group in results.groups
        if group.matches and symmetric.issuperset(group.cells)
    )
    return [
        EvolutionQuestion(condition=index)
        for index, factors in enumerate(conditions_of(cells))
        if scored[factor_key(factors)] == agents**2
    ][:most]


def evolve(
    question: EvolutionQuestion, arena: Sequence[Cell], summaries: Summaries, conditions: list[Factors]
) -> Evolution:
    """Run the replicator dynamics and the Moran process on the payoffs of the cells in `arena`."""
    pools = pools_of(arena, summaries)
    agents = list(dict.fromkeys(pool.agent.slug for pool in pools))
    for pool in (pool for pool in pools if not pool.matches):
        raise Invalid(
            f"No match of '{pool.agent.slug}' against '{pool.opponent.slug}' has completed, so its payoff is "
            "unknown. Wait for it, resume the experiment, or leave one of them out of 'agents'."
        )
    payoffs = np.array([stat_of([pool], BY_NAME["payoff"]).mean for pool in pools]).reshape(len(agents), -1)
    low, high = span_of("payoff", arena)
    scaled = question.selection * (payoffs - low) / (high - low or 1)

    chance = np.random.default_rng(question.seed)
    start = even_mixes(len(agents), question.population, question.runs, chance)
    path, final = moran(scaled, start, question.generations, chance)
    wins = (final == question.population).sum(axis=0).tolist()
    missing = sum(
        cell.planned - summaries[cell.id].statuses.get("completed", 0)
        for cell in arena
        if cell.id in summaries
    )

    def by_agent(shares: Floats) -> dict[str, list[float]]:
        return dict(zip(agents, shares.T.round(6).tolist(), strict=True))

    return Evolution(
        settings=question,
        agents=agents,
        factors=arena[0].factors,
        conditions=conditions,
        simulated=any(pool.agent.simulated for pool in pools),
        payoffs=payoffs.tolist(),
        replicator=by_agent(replicator(scaled, np.full(len(agents), 1 / len(agents)), question.generations)),
        moran=Moran(
            fixation=[[float(f"{p:.9g}") for p in row] for row in fixation(scaled, question.population)],
            neutral=1 / question.population,
            wins={
                agent: with_wilson(Stat(mean=figure(won / question.runs), n=question.runs), question.runs)
                for agent, won in zip(agents, wins, strict=True)
            },
            undecided=question.runs - sum(wins),
            path=by_agent(path / question.population),
        ),
        warnings=[f"The payoffs leave out {missing:,} failed or unfinished matches."] if missing > 0 else [],
    )


def _check_size(question: EvolutionQuestion, agents: int) -> None:
    if not 2 <= agents <= MAX_AGENTS:
        raise Invalid(
            f"Evolution takes 2 to {MAX_AGENTS} agents, not {agents}.",
            field="agents",
            advice="Name some in 'agents'.",
        )
    if question.population < agents:
        raise Invalid(
            f"It should be at least {agents}, the number of agents.",
            field="population",
            message=f"A population of {question.population} cannot hold {agents} agents; raise 'population'.",
        )
    steps = question.population * question.generations
    if steps > MAX_STEPS or steps * question.runs * agents > MAX_WORK:
        raise Invalid(
            f"Population × generations may be at most {MAX_STEPS:,}, and that × runs × agents at most "
            f"{MAX_WORK:,}; lower one of them."
        )
