"""A probe's distilled copy: keeping it in the roster, and testing it against the model in real matches."""

from typing import Annotated

from pydantic import Field
from sqlmodel import Session

from pd_arena.agents.definition import PolicyAgent
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import Conflict
from pd_arena.experiments.design import Budget, Design
from pd_arena.game.rules import Rounds
from pd_arena.llm.prompts import tells_length
from pd_arena.probes.distilling import distilled_agent
from pd_arena.schema import IsNumber, Seed
from pd_arena.services.agents import insert_agents
from pd_arena.services.context import Context
from pd_arena.services.experiments import start_experiment
from pd_arena.services.own_agents import require_present
from pd_arena.views.probes import copy_in_roster, find_probe, findings_of

# Coins reach every history. Against a friendly opponent a copy would be right by never being tried.
_VALIDATION_OPPONENTS = {
    f"random-{percent}": PolicyAgent(name=f"Random({percent / 100})", policy="RANDOM", alpha=percent / 100)
    for percent in (25, 50, 75)
}


class ValidationRequest(Budget):
    rounds: Rounds = Field(25, description="Unless the probe announced a horizon, which is then kept.")
    replicates: Annotated[int, Field(ge=1, le=100), IsNumber] = Field(
        2, description="For each of three opponents."
    )
    seed: Seed | None = None


async def restore_copy(ctx: Context, probe_id: int) -> None:
    """Put a completed probe's copy back in the roster, if it was deleted."""
    script = (await _completed_probe(ctx, probe_id)).script
    findings = await ctx.db.read(findings_of, probe_id)
    await ctx.db.write(keep_copy, probe_id, distilled_agent(probe_id, script, findings))


async def start_validation(ctx: Context, probe_id: int, request: ValidationRequest) -> int:
    """Start an experiment in which the agent plays exactly as it was probed, whatever was edited since."""
    script = (await _completed_probe(ctx, probe_id)).script
    require_present(ctx, script.own_agents)
    game, slug = script.game, script.player.agent_slug
    if not tells_length(game):
        game = game.model_copy(update={"rounds": request.rounds, "stop_probability": 0.0})
    design = Design(
        **request.model_dump(exclude={"rounds"}),
        name=f"Test of probe {probe_id}: {script.player.name[:150]}",
        agents=[script.player.slug],
        opponents=list(_VALIDATION_OPPONENTS),
        definitions={**_VALIDATION_OPPONENTS, **({} if script.own_agents else {slug: script.agent})},
        llm=script.player.model,
        game=game,
    )
    experiment_id = await start_experiment(ctx, design)
    await ctx.db.write(note_validation, probe_id, experiment_id)
    return experiment_id


def keep_copy(session: Session, probe_id: int, copy: PolicyAgent) -> None:
    """Add a probe's copy to the roster, unless it is there."""
    probe = find_probe(session, "probe", probe_id)
    if copy_in_roster(session, probe) is None:
        probe.policy = insert_agents(session, [copy])[0].slug


def note_validation(session: Session, probe_id: int, experiment_id: int) -> None:
    find_probe(session, "probe", probe_id).validation_id = experiment_id


async def _completed_probe(ctx: Context, probe_id: int) -> Probe:
    probe = await ctx.db.read(find_probe, "probe", probe_id)
    if probe.status != "completed":
        raise Conflict(f"Probe {probe_id} is {probe.status}, so it has no copy yet. Let it finish first.")
    return probe
