"""What a researcher should know about a design, or one match, before running it."""

import re
from collections.abc import Iterator

from pd_arena.agents.definition import LlmAgent, OwnAgent
from pd_arena.agents.entrant import Matchup
from pd_arena.experiments.design import Design
from pd_arena.experiments.factors import ModelFactors
from pd_arena.game.rules import Game, Treatments
from pd_arena.game.templates import placeholders_in
from pd_arena.llm.parameters import ignored_temperature, refused_temperature
from pd_arena.llm.prompts import system_prompt

NOT_INDEPENDENT = (
    "With a persistent identity each replicate is told of the earlier ones, so replicates are not "
    "independent and intervals may be too narrow."
)

UNTOLD_NOISE = (
    "Noise flips moves, and a model is not told so: after a flip its history shows a move that it did not choose, "
    "with no reason given. Say so in the agent's backstory if it should know."
)

_DEFAULTS = Game()
_FOR_MODELS = ("window", *Treatments.model_fields)
_TELLING = re.compile(r"(?i:\b(?:prisoner|dilemma|co-?operat|defect)\w*)|\b[CD]\b")
# A prompt of one's own shows a treatment only through one of these placeholders.
_SHOWN_BY = {
    "framing": ("intro", "payoffs"),
    "shuffle_options": ("payoffs", "options", "instruction"),
    "announce_horizon": ("horizon",),
    "chat": ("messages",),
    "identity": ("earlier_matches",),
    "window": ("history", "window"),
}


def design_warnings(design: Design, matchups: list[Matchup]) -> list[str]:
    payoffs = dict.fromkeys(each.game.payoffs for each in matchups)
    warnings = [warning for each in payoffs for warning in each.warnings()]
    own = {slug: agent for each in matchups for slug, agent in each.own_agents.items()}
    warnings += filter(None, map(changed_code_warning, own.values()))
    if design.pairs is not None and design.agents:
        warnings.append("'agents' changes nothing beside 'pairs': only the listed pairs play.")
    # Cells of policies alone are the baselines of a design with models, and no cause for a warning.
    if with_models := [matchup for matchup in matchups if matchup.models]:
        warnings += [warning for matchup in with_models for warning in setting_warnings(matchup)]
        warnings += _temperature_warnings(with_models, varied="temperature" in design.factors)
    else:
        unread = _unread(matchups)
        varied = [name for name in design.factors if name in (*ModelFactors.model_fields, *unread)]
        warnings += [f"The factor '{name}' changes nothing here, because no model plays." for name in varied]
        warnings += _without_a_model(design.game, [name for name in unread if name not in varied])
    return list(dict.fromkeys(warnings))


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
    if game.noise and game.memory != "none":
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


def prompt_warnings(agent: LlmAgent, game: Game) -> list[str]:
    return [*_idle_settings(game), *_giveaways(agent, game)]


def _temperature_warnings(matchups: list[Matchup], *, varied: bool) -> Iterator[str]:
    """Before the run, where it matters: 0 is only the default, and a match reports what was really refused."""
    for model in dict.fromkeys(model for matchup in matchups for model in matchup.models):
        if (varied or model.temperature) and (warning := refused_temperature(model)):
            yield warning


def _changed(game: Game) -> list[str]:
    return [name for name in _FOR_MODELS if getattr(game, name) != getattr(_DEFAULTS, name)]


def _unread(matchups: list[Matchup]) -> list[str]:
    """The settings that reach none of these players, where no model is among them."""
    told = any(each.traits.reads_horizon for matchup in matchups for each in (matchup.a, matchup.b))
    return [name for name in _FOR_MODELS if not (told and name == "announce_horizon")]


def _without_a_model(game: Game, unread: list[str]) -> list[str]:
    idle = [name for name in _changed(game) if name in unread]
    return [f"'{name}' changes nothing here, because no model plays." for name in idle]


def _idle_settings(game: Game) -> Iterator[str]:
    changed = _changed(game)
    if "protocol" in changed and not game.chat:
        yield "'protocol' changes nothing where 'chat' is off."
    if "blocked_phrases" in changed and game.protocol != "filtered":
        yield "'blocked_phrases' changes nothing where 'protocol' is not filtered."
    if "window" in changed and game.memory in ("full", "none"):
        yield f"'window' changes nothing where 'memory' is {game.memory}."
    if game.prompt:
        used = placeholders_in(game.prompt)
        for name, placeholders in _SHOWN_BY.items():
            if name in changed and not any(used[each] for each in placeholders):
                yield f"Your 'prompt' has no {{{placeholders[0]}}}, so the model is not shown '{name}'."


def _giveaways(agent: LlmAgent, game: Game) -> Iterator[str]:
    if game.framing != "neutral":
        return
    texts = {
        f"{agent.name}'s own text": system_prompt(agent, game),
        "your 'prompt'": re.sub(r"(?<!\{)\{\w+\}", "", game.prompt or ""),
        "'labels'": " ".join(game.move_labels),
    }
    for where, text in texts.items():
        if words := list(dict.fromkeys(_TELLING.findall(text))):
            quoted = ", ".join(f'"{word}"' for word in words[:4])
            yield f"The framing is neutral, but {where} gives the game away with {quoted}. Reword it."
