"""The form of a design that needs no model."""

from dataclasses import dataclass

from pd_arena.agents.definition import LlmAgent
from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import Levels, ModelFactors, varied_settings
from pd_arena.schema import parse

STRATEGY_FREE = "strategy-free"
PERSONAS = ("cooperative", "tit-for-tat", "selfish", "forgiving", "random")


@dataclass(frozen=True, slots=True)
class Simulation:
    """A design as it is played without models, and what had to be changed for that."""

    design: Design
    changes: list[str]  # as sentences, to be shown wherever it runs


def _without_models(levels: Levels) -> Levels:
    if not isinstance(levels, dict):
        return levels
    return {
        level: {name: value for name, value in bundle.items() if name not in ModelFactors.model_fields}
        for level, bundle in levels.items()
    }


def _is_only_a_model(slug: str, design: Design) -> bool:
    """Whether an agent is there to show what a model does of its own accord, and has no character to simulate."""
    if (agent := design.definitions.get(slug)) is None:
        return slug == STRATEGY_FREE
    return isinstance(agent, LlmAgent) and not (agent.role or agent.backstory or agent.vars or agent.rule())


def simulation_of(design: Design) -> Simulation:
    """Rewrite a design to play by rule. What describes a model goes, so that no result carries its name."""
    changes = ["No model plays: each persona follows its rule, so the results say nothing about any model."]
    agents = design.agent_slugs
    replaced = [slug for slug in dict.fromkeys(agents.values()) if _is_only_a_model(slug, design)]
    changes += [f"'{slug}' has no rule, so the five default personas play in its place." for slug in replaced]
    if any(slug != agent for slug, agent in agents.items()):
        changes.append("The models named after @ are left out.")
    factors = {}
    for name, levels in design.factors.items():
        varied = varied_settings({name: levels})
        if varied and varied <= ModelFactors.model_fields.keys():
            changes.append(f"The factor '{name}' is left out.")
            continue
        if varied & ModelFactors.model_fields.keys():
            changes.append(f"The levels of '{name}' keep only their game settings.")
        factors[name] = _without_models(levels)

    def stand_ins(*slugs: str) -> list[str]:
        found = (PERSONAS if agents[slug] in replaced else (agents[slug],) for slug in slugs)
        return list(dict.fromkeys(slug for each in found for slug in each))

    pairs = [(a, b) for one, two in design.pairs or [] for a in stand_ins(one) for b in stand_ins(two)]
    fields = {
        "simulate": True,
        "llm": None,
        "description": None if replaced else design.description,
        "agents": stand_ins(*design.agents),
        "opponents": design.opponents and stand_ins(*design.opponents),
        "pairs": design.pairs and list(dict.fromkeys(pairs)),
        "factors": factors,
    }
    return Simulation(parse(Design, {**design.model_dump(), **fields}), changes)
