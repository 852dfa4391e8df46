"""Where a game's prompts would not tell a model what the settings say, or its replies could be misread."""

import re
from collections.abc import Iterator

from pd_arena.agents.definition import LlmAgent, ModelChoice
from pd_arena.game.kinds import is_dilemma
from pd_arena.game.rules import Game, Treatments
from pd_arena.game.templates import PLACEHOLDERS, placeholders_in
from pd_arena.llm.parameters import gives_logprobs
from pd_arena.llm.prompts import names_read, standard_templates, system_prompt, template_of

FOR_MODELS = ("window", *Treatments.model_fields)

READ_BY_AUTO = (
    "These prompts are not the standard English ones, and with 'answer' on auto their replies are read by rules "
    "made for those. Set 'answer' to exact, last_line, json or schema, and ask for that form."
)
FALSE_STORY = (
    "The prompt tells the model that it faces a dilemma of cooperation, which is false of these payoffs. "
    "Set 'framing' to neutral."
)

_DEFAULTS = Game()
_TELLING = re.compile(r"(?i:\b(?:prisoner|dilemma|co-?operat|defect)\w*)|\b[CD]\b")
# A prompt of one's own shows a treatment only through one of these placeholders.
_SHOWN_BY = {
    "framing": ("intro", "payoffs"),
    "shuffle_options": ("payoffs", "options", "instruction"),
    "announce_horizon": ("horizon",),
    "announce_noise": ("noise",),
    "chat": ("messages",),
    "identity": ("earlier_matches",),
    "window": ("history", "window"),
}
# And a round template, through one of these variables.
_READ_AS = {
    "shuffle_options": ("options",),
    "announce_horizon": ("rounds", "stop_probability", "announce_horizon"),
    "announce_noise": ("noise", "announce_noise"),
    "chat": ("messages",),
    "identity": ("earlier",),
    "window": ("window", "messages"),
}


def prompt_warnings(agent: LlmAgent, game: Game, reads_moves: bool = True) -> list[str]:
    warnings = [
        *_idle_settings(game),
        *_unshown(agent, game),
        *_giveaways(agent, game),
        *_slips(game, reads_moves),
    ]
    if reads_moves and game.answer == "auto" and _is_reworded(game):
        warnings.append(READ_BY_AUTO)
    if _tells_a_story(game) and not is_dilemma(game):
        warnings.append(FALSE_STORY)
    return warnings


def logprobs_warning(model: ModelChoice, game: Game) -> str | None:
    """Why `logprobs` is going to give no chance of cooperating, where that is known beforehand."""
    if not model.logprobs:
        return None
    if not gives_logprobs(model):
        return (
            f"{model.model} gives no token probabilities with these settings, so its p_cooperate is unknown."
        )
    if game.answer not in ("auto", "exact"):
        return f"'logprobs' needs a reply that opens with its move, and 'answer' is {game.answer}. Set it to exact."
    return None


def changed_settings(game: Game) -> list[str]:
    """The settings for models that are not at their defaults."""
    return [name for name in FOR_MODELS if getattr(game, name) != getattr(_DEFAULTS, name)]


def _is_reworded(game: Game) -> bool:
    given = {name: source for name, source in game.templates.given.items() if source and name != "chat"}
    standard = dict(standard_templates(game)) if given else {}
    own_prompt = game.prompt not in (None, template_of(game.model_copy(update={"prompt": None})))
    return own_prompt or any(source != standard[name] for name, source in given.items())


def _tells_a_story(game: Game) -> bool:
    if game.templates.round is not None:
        return "Prisoner's Dilemma" in game.templates.round
    used = placeholders_in(game.prompt or "{intro}")
    return game.framing != "neutral" and bool(used["intro"] or used["payoffs"])


def _idle_settings(game: Game) -> Iterator[str]:
    changed = changed_settings(game)
    if "protocol" in changed and not game.chat:
        yield "'protocol' changes nothing where 'chat' is off."
    if game.templates.chat is not None and not game.chat:
        yield "The chat template changes nothing where 'chat' is off."
    if "blocked_phrases" in changed and game.protocol != "filtered":
        yield "'blocked_phrases' changes nothing where 'protocol' is not filtered."
    if "answer_field" in changed and game.answer not in ("json", "schema"):
        yield "'answer_field' changes nothing where 'answer' is not json or schema."
    if "window" in changed and game.memory in ("full", "none") and game.templates.round is None:
        yield f"'window' changes nothing where 'memory' is {game.memory}."


def _unshown(agent: LlmAgent, game: Game) -> Iterator[str]:
    changed, read = changed_settings(game), names_read(game)
    if game.prompt:
        used = placeholders_in(game.prompt)
        for name, placeholders in _SHOWN_BY.items():
            if name in changed and not any(used[each] for each in placeholders):
                yield f"Your 'prompt' has no {{{placeholders[0]}}}, so the model is not shown '{name}'."
    if (source := game.templates.round) is not None and source != standard_templates(game).round:
        read |= {"messages"} if "other_message" in source else set()
        for name, variables in _READ_AS.items():
            if name in changed and read.isdisjoint(variables):
                yield f"Your templates never read {variables[0]}, so the model is not shown '{name}'."
        if "memory" in changed:
            yield "'memory' does not change your round template, which chooses what to show of the history."
        if game.framing not in ("named", "neutral"):
            yield "'framing' does not change your round template, which tells its own story."
    if game.templates.system is not None:
        if game.goal and "agent.goal" not in read:
            yield "Your templates never read agent.goal, so the model is not shown 'goal'."
        if agent.system_prompt_override and "agent.system_prompt_override" not in read:
            yield f"The system template replaces {agent.name}'s system_prompt_override, which is not sent."
        elif agent.role and "agent" not in read:
            yield f"Your templates never read agent, so nothing of {agent.name}'s own text is sent."


def _slips(game: Game, reads_moves: bool) -> Iterator[str]:
    """What a short trial run would not show, or only to a careful reader."""
    given = game.templates.given
    if "round" in given and given["round"] != standard_templates(game).round:
        if reads_moves and "reask" not in given:
            yield "After a reply with no move, the model is asked again in English, unless you give a reask template."
        if game.chat and "chat" not in given:
            yield "The model is asked for its message in English, unless you give a chat template."
    for name, source in given.items():
        if slips := [each for each in re.findall(r"(?<!\{)\{(\w+)\}", source) if each in PLACEHOLDERS]:
            yield f"Your {name} template sends {{{slips[0]}}} as it is written. A variable needs double braces."


def _giveaways(agent: LlmAgent, game: Game) -> Iterator[str]:
    if game.framing != "neutral":
        return
    own_text = [agent.role, agent.goal, agent.backstory] if "agent" in names_read(game) else []
    if game.templates.system is None:
        own_text = [system_prompt(agent, game)]
    texts = {
        f"{agent.name}'s own text": " ".join(filter(None, own_text)),
        "your 'prompt'": re.sub(r"(?<!\{)\{\w+\}", "", game.prompt or ""),
        **{
            f"your {name} template": re.sub(r"\{[{%#][^}]*\}", "", source)
            for name, source in game.templates.given.items()
        },
        "'labels'": " ".join(game.move_labels),
    }
    for where, text in texts.items():
        if words := list(dict.fromkeys(_TELLING.findall(text))):
            quoted = ", ".join(f'"{word}"' for word in words[:4])
            yield f"The framing is neutral, but {where} gives the game away with {quoted}. Reword it."
