"""The strategies that an experiment's moves are fitted to."""

import asyncio
from collections.abc import Mapping, Sequence

from sqlmodel import Session

from pd_arena.agents.definition import Definition, PolicyAgent
from pd_arena.agents.library import OTHER_NAMES, library
from pd_arena.analysis.sfem import candidates_named
from pd_arena.db.rows import get
from pd_arena.db.tables.games import Experiment
from pd_arena.errors import Invalid
from pd_arena.game.policies import POLICIES, Machine
from pd_arena.services.context import Context
from pd_arena.views.agents import all_agents, built_in_agents


async def candidates_for(
    ctx: Context, experiment_id: int, names: Sequence[str], definitions: Mapping[str, Definition]
) -> dict[str, Machine]:
    """A slug means the policy as this experiment has it, or else as the roster or the library now does.

    `definitions` stand in for those of an experiment that was imported without its design.
    """
    others = [name.strip() for name in names if name.strip().upper() not in POLICIES]
    if not others:
        return candidates_named(names)
    own = {slug: each.definition for slug, each in ctx.own_agents.items()}
    agents = {**own, **await ctx.db.read(_known_agents, experiment_id, definitions)}
    for name in others:
        agent = agents.get(name) or agents.get(name.lower())
        if agent and not isinstance(agent, PolicyAgent):
            raise Invalid(
                f"'{name}' {'is played by a model' if agent.needs_model else 'has no known rule'}, "
                "and a candidate must be a policy. Probe it, then use the distilled copy."
            )
    rules = {slug: agent.rule for slug, agent in agents.items() if isinstance(agent, PolicyAgent)}
    return await asyncio.to_thread(candidates_named, names, rules)


def _known_agents(
    session: Session, experiment_id: int, definitions: Mapping[str, Definition]
) -> dict[str, Definition]:
    experiment = get(session, Experiment, experiment_id)
    return {
        **{name: library()[slug] for name, slug in OTHER_NAMES.items()},
        **built_in_agents(),
        **{row.slug: row.definition for row in all_agents(session)},
        **(experiment.design.definitions if experiment.design else definitions),
        **experiment.roster,
    }
