"""Growing a design without changing what it already holds."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator

from pd_arena.agents.definition import PERSONA_FIELDS, Agent, Definition
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget, Design, Pairs, Slugs, completed_definitions, is_bare
from pd_arena.experiments.factors import Factors, describe_level, is_always_set, level_key, read_levels
from pd_arena.experiments.precision import Precision
from pd_arena.schema import IsNumber, Name, parse


class Extension(Budget):
    """Additions: what the experiment already has is passed over. A budget, if given, replaces its own."""

    replicates: Annotated[int, Field(ge=0), IsNumber] = Field(
        0, description="How many more, in every cell. With a precision, how many more in the first batch."
    )
    precision: Precision | None = Field(
        None, description="A new target. A setting that is left out stays as it is, and the cap cannot fall."
    )
    agents: Slugs = []
    opponents: Slugs = []
    pairs: Pairs = []
    factors: Factors = Field({}, description="More levels of factors that it already has.")
    definitions: dict[Name, Agent] = {}

    @field_validator("definitions", mode="before")
    @classmethod
    def _complete_personas(cls, definitions: Any) -> Any:
        """Whether the experiment has a system template is known only in `extended`."""
        return completed_definitions(definitions, has_system_template=True)


def extended(design: Design, more: Extension, played: Mapping[str, Definition]) -> Design:
    """Return the design with the additions. `played` are its agents as they were at its start."""
    if design.pairs is not None and (more.agents or more.opponents):
        raise Invalid("This experiment lists its pairs, so extend it with 'pairs'.")
    if design.pairs is None and more.pairs:
        raise Invalid("This experiment has no list of pairs, so extend it with 'agents' or 'opponents'.")
    if design.opponents is None and more.opponents:
        raise Invalid("This experiment is a round robin, so add newcomers to 'agents'.")
    if new := [name for name in more.factors if name not in design.factors]:
        raise Invalid(f"'{new[0]}' is not a factor of this experiment. To vary it, duplicate the experiment.")
    if changed := [slug for slug, agent in more.definitions.items() if played.get(slug, agent) != agent]:
        raise Invalid(
            f"'{changed[0]}' has played in this experiment under another definition. "
            "Restore that, or give the changed agent a name of its own."
        )
    changes = {
        "replicates": design.replicates + more.replicates,
        "precision": _precision(design.precision, more.precision),
        "agents": _distinct([*design.agents, *more.agents]),
        "opponents": design.opponents and _distinct([*design.opponents, *more.opponents]),
        "pairs": design.pairs and _distinct([*design.pairs, *more.pairs]),
        "factors": {name: _levels(name, design, more) for name in design.factors},
        "definitions": {**design.definitions, **more.definitions},
        **more.model_dump(include=set(Budget.model_fields), exclude_unset=True),
    }
    whole = parse(Design, {**design.model_dump(), **changes})
    if not is_always_set("templates.system", whole.factors, whole.game.templates.system):
        _require_whole_personas(
            {slug: agent for slug, agent in more.definitions.items() if slug not in design.definitions}
        )
    return whole


def _precision(old: Precision | None, new: Precision | None) -> Precision | dict[str, Any] | None:
    if old is None or new is None:
        return new or old
    settings = old.model_dump() | new.model_dump(exclude_unset=True)
    if settings["max_replicates"] < old.max_replicates:
        raise Invalid(
            f"It should be at least {old.max_replicates:,}, as it was, because a cell never shrinks.",
            field="precision.max_replicates",
            message=f"An extension cannot lower 'precision.max_replicates' from {old.max_replicates:,}, because a "
            "cell never shrinks. To spend less, raise 'half_width' or set a budget.",
        )
    return settings


def _require_whole_personas(definitions: Mapping[str, Definition]) -> None:
    for slug, agent in definitions.items():
        if is_bare(fields := dict(agent)) and not fields["vars"]:
            missing = next(field for field in PERSONA_FIELDS if fields[field] is None)
            raise Invalid(f"'definitions.{slug}.{missing}' is missing; add it.")


def _levels(name: str, design: Design, more: Extension) -> list[Any] | dict[str, Any]:
    """A factor's levels with those that are added."""
    old = design.factors[name]
    if not more.factors.get(name):
        return old
    if not isinstance(old, dict):
        return _distinct([*old, *read_levels(name, more.factors, design.game)])
    if not isinstance(more.factors[name], dict):
        raise Invalid(
            f"The levels of '{name}' have names, so give each with its settings, as in {{new: {{...}}}}."
        )
    new = dict(read_levels(name, more.factors, design.game))
    if changed := [level for level, bundle in new.items() if old.get(level, bundle) != bundle]:
        raise Invalid(
            f"{describe_level(name, changed[0])} is already in this experiment with other settings. "
            "Restore those, or give the changed level a name of its own."
        )
    return old | new


def difference(old: Design, new: Design) -> Extension:
    """What a file describing the whole larger experiment adds to the stored one."""
    fixed = ["game", "simulate", "llm", *(["seed"] if new.seed is not None else [])]
    before, after = old.model_dump(), new.model_dump()
    if changed := [name for name in fixed if before[name] != after[name]]:
        raise Invalid(f"An extension cannot change '{changed[0]}'. Run the file as a new experiment.")
    if new.replicates < old.replicates:
        raise Invalid(
            f"The experiment already has {old.replicates} replicates. In the file, give the total that you want."
        )
    if (old.pairs is None, old.opponents is None) != (new.pairs is None, new.opponents is None):
        form = "'pairs'" if old.pairs else "'agents' and 'opponents'" if old.opponents else "'agents' alone"
        raise Invalid(f"The experiment gives {form}, so the file must too. Or run it as a new experiment.")
    if lacking := _lacking(old, new):
        raise Invalid(f"The file lacks {lacking[0]}, and an extension only adds. Put it back.")
    return Extension(
        **new.model_dump(include=set(Budget.model_fields), exclude_none=True),  # silence never lifts a limit
        replicates=new.replicates - old.replicates,
        precision=new.precision and Precision(**new.precision.model_dump()),  # a file's defaults count too
        agents=new.agents if new.pairs is None else [],
        opponents=new.opponents or [],
        pairs=new.pairs or [],
        factors=new.factors,
        definitions=new.definitions,
    )


def _lacking(old: Design, new: Design) -> list[str]:
    lists: list[tuple[str, Any, Any]] = [
        ("the agent", old.agents if old.pairs is None else [], new.agents),
        ("the opponent", old.opponents, new.opponents),
        ("the pair", old.pairs, new.pairs),
        *((f"the {name} level", levels, new.factors.get(name)) for name, levels in old.factors.items()),
    ]
    return [
        f"{what} {item!r}"
        for what, before, after in lists
        for kept in [set(map(level_key, after or []))]
        for item in before or []
        if level_key(item) not in kept
    ]


def _distinct(items: list[Any]) -> list[Any]:
    return list({level_key(item): item for item in items}.values())
