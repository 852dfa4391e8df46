"""A design as the YAML file that runs it again."""

import re
from collections.abc import Mapping

from pd_arena.agents.definition import Definition, OwnAgent
from pd_arena.agents.files import dump_yaml, write_agents
from pd_arena.agents.roster import bundled_agents, default_agents
from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import is_always_set


def write_design(design: Design, played: Mapping[str, Definition], default_llm: str | None) -> str:
    """Write a design as YAML, with every agent that a new database would lack, as that agent played."""
    fields = design.model_dump(mode="json", exclude={"definitions"}, exclude_defaults=True)
    game = design.game.model_dump(mode="json", exclude_defaults=True)
    if "rounds" in design.model_dump(include={"game"})["game"]:  # left out, it would follow the horizon
        game = {"rounds": design.game.rounds, **game}
    else:
        game.pop("rounds", None)
    if design.game.payoffs_b:  # one that is left out would be read as seat A's, and not as the default
        game["payoffs_b"] = design.game.payoffs_b.model_dump()
    fields |= {"replicates": design.replicates, "game": game}
    if design.precision:
        fields["precision"] = design.precision.model_dump()
    ordered = {name: fields[name] for name in Design.model_fields if name in fields}
    budget = {name: ordered.pop(name) for name in list(ordered) if name.startswith("budget_")}
    text = dump_yaml(ordered | budget, compact=True)
    ours = default_agents() | bundled_agents()
    files = {slug: agent for slug, agent in played.items() if not isinstance(agent, OwnAgent)}
    if others := {slug: agent for slug, agent in files.items() if ours.get(slug) != agent}:
        text += "definitions:\n" + re.sub(r"(?m)^(?=.)", "  ", write_agents(others))
    for slug, agent in played.items():
        if (
            isinstance(agent, OwnAgent) and agent.source_hash
        ):  # in a comment, since no saved file may name code
            text += f"# {slug} was the function {' '.join(str(agent.function).split())}, SHA-256 {agent.source_hash}\n"
    chosen = design.simulate or design.llm or is_always_set("llm", design.factors, None)
    without_a_named_model = (played[slug] for slug in design.slugs if slug in played)
    if not chosen and any(agent.needs_model and not agent.own_model for agent in without_a_named_model):
        text = f"# Played with PD_ARENA_DEFAULT_LLM={' '.join(str(default_llm).split())}\n{text}"
    return text
