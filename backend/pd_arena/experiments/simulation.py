"""The form of a design that needs no model."""

from dataclasses import dataclass

from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import ModelFactors
from pd_arena.schema import parse

STRATEGY_FREE = "strategy-free"
PERSONAS = ("cooperative", "tit-for-tat", "selfish", "forgiving", "random")


@dataclass(frozen=True, slots=True)
class Simulation:
    design: Design
    changes: list[str]  # as sentences, to be shown wherever it runs


def simulation_of(design: Design) -> Simulation:
    """Rewrite a design to play by rule. What describes a model goes, so that no result carries its name."""
    changes = ["No model plays: each persona follows its rule, so the results say nothing about any model."]
    replaced = STRATEGY_FREE in design.slugs and STRATEGY_FREE not in design.definitions
    if replaced:
        changes.append(f"'{STRATEGY_FREE}' has no rule, so the five default personas play in its place.")
    changes += [
        f"The factor '{name}' is left out." for name in design.factors if name in ModelFactors.model_fields
    ]

    def stand_ins(*slugs: str) -> list[str]:
        found = (PERSONAS if replaced and slug == STRATEGY_FREE else (slug,) for slug in slugs)
        return list(dict.fromkeys(slug for each in found for slug in each))

    pairs = [(a, b) for one, two in design.pairs or [] for a in stand_ins(one) for b in stand_ins(two)]
    factors = {name: each for name, each in design.factors.items() if name not in ModelFactors.model_fields}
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
