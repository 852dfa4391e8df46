"""What a researcher should know about a design, or one match, before running it."""

from collections.abc import Iterator

from pd_arena.agents.definition import OwnAgent, as_choice
from pd_arena.agents.entrant import Matchup
from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.analysis.intervals import Moments
from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import ModelFactors, varied_settings
from pd_arena.experiments.prompt_warnings import (
    FOR_MODELS,
    changed_settings,
    logprobs_warning,
    prompt_warnings,
)
from pd_arena.experiments.results.cells import Cell, span_of
from pd_arena.game.kinds import payoff_warnings
from pd_arena.game.rules import Game
from pd_arena.llm.parameters import ignored_temperature, refused_temperature
from pd_arena.llm.prompts import names_read
from pd_arena.schema import parse

NOT_INDEPENDENT = (
    "With a persistent identity each replicate is told of the earlier ones, so replicates are not "
    "independent and intervals may be too narrow."
)

ONE_ORDER = (
    "The seats have different payoffs, and a round robin seats each pair in one order only, so the agents cannot be "
    "ranked. For both orders, name the same agents as opponents too."
)

UNTOLD_NOISE = (
    "Noise flips moves, and a model is not told so: after a flip its history shows a move that it did not choose, "
    "with no reason given. Turn 'announce_noise' on if it should know."
)


def design_warnings(design: Design, matchups: list[Matchup]) -> list[str]:
    games = {(each.game.payoffs, each.game.payoffs_b): each.game for each in matchups}
    warnings = [warning for each in games.values() for warning in payoff_warnings(each)]
    own = {slug: agent for each in matchups for slug, agent in each.own_agents.items()}
    warnings += filter(None, map(changed_code_warning, own.values()))
    is_round_robin = design.pairs is None and design.opponents is None and len(design.agents) > 1
    if is_round_robin and not all(each.symmetric for each in games.values()):
        warnings.append(ONE_ORDER)
    if design.pairs is not None and design.agents:
        warnings.append("'agents' changes nothing beside 'pairs': only the listed pairs play.")
    # Cells of policies alone are the baselines of a design with models, and no cause for a warning.
    if with_models := [matchup for matchup in matchups if matchup.models]:
        warnings += [warning for matchup in with_models for warning in setting_warnings(matchup)]
        warnings += _model_factor_warnings(design, with_models)
        warnings += _temperature_warnings(
            with_models, varied="temperature" in varied_settings(design.factors)
        )
    else:
        unread = _unread(matchups)
        idle = {*ModelFactors.model_fields, *unread}
        varied = [
            name for name, levels in design.factors.items() if set() < varied_settings({name: levels}) <= idle
        ]
        warnings += [f"The factor '{name}' changes nothing here, because no model plays." for name in varied]
        warnings += _without_a_model(design.game, [name for name in unread if name not in varied])
    return list(dict.fromkeys([*warnings, *_precision_warnings(design, matchups)]))


def setting_warnings(matchup: Matchup, *, lone: bool = False) -> list[str]:
    """Settings that cannot do what they say for these players. `lone`: the match is in no experiment."""
    game, seats = matchup.game, (matchup.a, matchup.b)
    if not (matchup.a.traits.can_play and matchup.b.traits.can_play):
        return []
    if not matchup.models:
        return _without_a_model(game, _unread([matchup]))
    personas = [each.persona for each in seats if each.persona]
    warnings = [warning for persona in personas for warning in prompt_warnings(persona, game)]
    warnings += filter(None, map(ignored_temperature, matchup.models))
    warnings += filter(None, (logprobs_warning(model, game) for model in matchup.models))
    if game.noise and _hides_noise(game):
        warnings.append(UNTOLD_NOISE)
    if game.chat:
        warnings += [
            f"{each.name} follows a rule, so it sends no messages and ignores those that it is sent."
            for each in seats
            if each.rule and not each.model
        ]
    if game.identity == "persistent":
        alone = "'identity' changes nothing in a single match. Run an experiment with several replicates."
        warnings.append(alone if lone else NOT_INDEPENDENT)
    return list(dict.fromkeys(warnings))


def changed_code_warning(agent: OwnAgent) -> str | None:
    """The warning for a function that was allowed to go on after an edit."""
    if not agent.earlier_hashes:
        return None
    hashes = ", then ".join(str(each)[:12] for each in (*agent.earlier_hashes, agent.source_hash))
    return (
        f"The code of {agent.name} was changed on the way ({hashes}), so its moves are not all of one agent."
    )


def _precision_warnings(design: Design, matchups: list[Matchup]) -> Iterator[str]:
    """Where the target cannot be reached, whatever is played."""
    if design.precision is None:
        return
    precision, metric = design.precision, BY_NAME[design.precision.metric]
    cells = [Cell(0, each.a, each.b, each.game) for each in matchups]
    varying = [cell for cell in cells if cell.varies]
    if metric.group == "talk" and not any(cell.game.chat or cell.game.tools for cell in cells):
        yield f"No match can define {metric.label.lower()} without chat or tools, so no cell will grow."
    elif varying and not metric.is_count:
        matches = precision.max_replicates * (1 + design.has_both_seatings)
        width = min(high - low for cell in varying for low, high in [span_of(metric.name, [cell], ["a"])])
        # Matches that all agree give the narrowest interval.
        best = min(sum(Moments(mean, 0, matches, width).margins(metric.yes_or_no)) for mean in (0, 0.5)) / 2
        if best > precision.half_width:
            yield (
                f"A cap of {precision.max_replicates:,} replicates cannot reach {precision.target}: even matches "
                f"that all agree give ±{best:.3g}. Every cell that can vary will be played to the cap."
            )


def _model_factor_warnings(design: Design, matchups: list[Matchup]) -> Iterator[str]:
    """Where the levels of `llm` do not differ in the way that they seem to."""
    levels = [
        as_choice(parse(ModelFactors, {"llm": each}).llm or "")
        for name, levels in design.factors.items()
        for each in (
            [bundle.get("llm") for bundle in levels.values()]
            if isinstance(levels, dict)
            else levels * (name == "llm")
        )
        if each
    ]
    named = sorted(
        {each.slug for matchup in matchups for each in (matchup.a, matchup.b) if each.persona_slug}
    )
    if levels and named:
        yield f"{named[0]} names its own model, so it plays on that one at every level, whatever model the level names."
    common = as_choice(design.llm).model_dump(exclude_none=True) if design.llm else {}
    if lost := [name for name in common if any(getattr(level, name) is None for level in levels)]:
        yield (
            f"A level's 'llm' replaces the design's whole, so some levels play without its {' and '.join(lost)}. "
            "Repeat that in each level."
        )
    if "temperature" in varied_settings(design.factors) and any(
        each.temperature is not None for each in levels
    ):
        yield "A factor sets 'temperature', which overrides the temperature in a level's 'llm'."


def _hides_noise(game: Game) -> bool:
    if game.templates.round is not None:
        return (
            "history" in names_read(game)
            and "noise" not in names_read(game)
            and "chosen" not in game.templates.round
        )
    return game.memory != "none" and not game.announce_noise and "noise" not in names_read(game)


def _temperature_warnings(matchups: list[Matchup], *, varied: bool) -> Iterator[str]:
    """Before the run, where it matters: 0 is only the default, and a match reports what was really refused."""
    for model in dict.fromkeys(model for matchup in matchups for model in matchup.models):
        if (varied or model.temperature) and (warning := refused_temperature(model)):
            yield warning


def _unread(matchups: list[Matchup]) -> list[str]:
    """The settings that reach none of these players, where no model is among them."""
    told = any(each.traits.reads_horizon for matchup in matchups for each in (matchup.a, matchup.b))
    return [name for name in FOR_MODELS if not (told and name == "announce_horizon")]


def _without_a_model(game: Game, unread: list[str]) -> list[str]:
    idle = [name for name in changed_settings(game) if name in unread]
    return [f"'{name}' changes nothing here, because no model plays." for name in idle]
