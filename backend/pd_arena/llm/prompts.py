"""Each text that a model is sent: from the game's own template, or else from the standard one."""

import re
from collections.abc import Mapping
from functools import lru_cache

from pd_arena.agents.definition import PERSONA_FIELDS, LlmAgent, Opponent
from pd_arena.errors import Invalid
from pd_arena.game.players import View
from pd_arena.game.rules import Game, Templates
from pd_arena.game.templates import BRACES, placeholders_in
from pd_arena.llm import chat
from pd_arena.llm.prompt_parts import (
    CONDITIONS,
    MOVE_ALONE,
    REASK,
    message_request,
    move_request,
    parts_of,
    system_template,
    when,
)
from pd_arena.llm.rendering import names_in, render, render_given
from pd_arena.llm.variables import NO_OPPONENT, agent_variables, variables_of
from pd_arena.schema import Public

_WINDOW = "HISTORY (last {window} rounds):\n{history}"
_SCORES = "SCORES: You: {score} | Opponent: {opponent_score}"
_PAST = {
    "window": (_WINDOW, _SCORES),
    "summary": (_WINDOW, _SCORES),
    "full": ("HISTORY (all rounds):\n{history}", _SCORES),
    "none": (),
}
_OPENING = ("{intro}", "{horizon}", "{noise}", "{earlier_matches}", "PAYOFF MATRIX:\n{payoffs}")
_CLOSING = ("{messages}", "{instruction}")


class StandardTemplates(Public):
    """The templates that a game with these settings has unless it gives its own, as Jinja to start from."""

    system: str
    round: str
    reask: str
    chat: str


def system_prompt(
    agent: LlmAgent, game: Game | None = None, view: View | None = None, opponent: Opponent = NO_OPPONENT
) -> str:
    """The system message, which is empty if none is sent. Without a `view`, it is that of the first round."""
    if game and (given := game.templates.system) is not None:
        return render_given("system", given, variables_of(view or View(game, 0, "a"), agent, opponent))
    lacks = [name for name in PERSONA_FIELDS if not getattr(agent, name)]
    if lacks and not agent.system_prompt_override:
        raise Invalid(
            f"{agent.name} has no {lacks[0]}, which the standard system prompt needs. "
            "Give it one, or give the game a system template."
        )
    return render(system_template(game), {"agent": agent_variables(agent, game)})


def round_prompt(view: View, agent: LlmAgent | None = None, opponent: Opponent = NO_OPPONENT) -> str:
    if (given := view.game.templates.round) is not None:
        return render_given("round", given, variables_of(view, agent, opponent))
    return render(_round_template(view.game), variables_of(view, whole=False))


def prompt_asking(
    view: View, question: str, agent: LlmAgent | None = None, opponent: Opponent = NO_OPPONENT
) -> str:
    """The round prompt, asking for something other than a move."""
    if view.game.templates.round is not None:
        return f"{round_prompt(view, agent, opponent)}\n\n{question}"
    variables = variables_of(view, whole=False) | {"question": question}
    return render(_round_template(view.game, "{{ question }}"), variables)


def chat_prompt(view: View, agent: LlmAgent | None = None, opponent: Opponent = NO_OPPONENT) -> str:
    if (given := view.game.templates.chat) is not None:
        return render_given("chat", given, variables_of(view, agent, opponent))
    return prompt_asking(view, chat.instruction(view), agent, opponent)


def reask_prompt(view: View, agent: LlmAgent | None = None, opponent: Opponent = NO_OPPONENT) -> str:
    """What asks again for a move."""
    if (given := view.game.templates.reask) is not None:
        return render_given("reask", given, variables_of(view, agent, opponent))
    return render(_reask_template(view.game), variables_of(view, whole=False))


def standard_templates(game: Game) -> StandardTemplates:
    game = game.model_copy(update={"templates": Templates()})
    unused = ["messages"] * (not game.chat) + ["earlier_matches"] * (game.identity == "fresh")
    return StandardTemplates(
        system=system_template(game),
        round=_round_template(game, None, *unused),
        reask=_reask_template(game),
        chat=_round_template(game, message_request(game), *unused),
    )


def names_read(game: Game) -> set[str]:
    """The variables that a game's own templates read."""
    return {name for source in game.templates.given.values() for name in names_in(source)}


def tells_length(game: Game) -> bool:
    """Whether a model is told how long the match is, or how likely to stop."""
    return game.announce_horizon or not names_read(game).isdisjoint(("rounds", "stop_probability"))


def template_of(game: Game) -> str:
    """The round prompt in the form with {placeholders}."""
    return game.prompt or "\n\n".join((*_OPENING, *_PAST[game.memory], *_CLOSING))


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill in {placeholders}. A value's braces stay, and a paragraph that comes out empty is dropped."""
    parts = {name: f"{{{{ texts[{n}] }}}}" * bool(text) for n, (name, text) in enumerate(values.items())}
    return render(_as_jinja(template, parts), {"texts": tuple(values.values())})


def _reask_template(game: Game) -> str:
    """It repeats the request, because another format can change the move.

    A prompt of one's own may bring a language or a format that `auto` cannot read, so there it asks for the move alone.
    """
    alone = game.answer == "auto" and (game.prompt or game.templates.round is not None)
    return REASK + (MOVE_ALONE if alone else move_request(game))


@lru_cache(maxsize=256)
def _round_template(game: Game, question: str | None = None, *unused: str) -> str:
    """`template_of` as Jinja. A `question` stands in for the request for a move, or else comes last."""
    template = template_of(game)
    parts = parts_of(game) | dict.fromkeys(unused, "") | ({"instruction": question} if question else {})
    source = _as_jinja(template, parts, CONDITIONS)
    return f"{source}\n\n{question}" if question and not placeholders_in(template)["instruction"] else source


def _as_jinja(template: str, parts: Mapping[str, str], conditions: Mapping[str, str] | None = None) -> str:
    """Put `parts` in the place of {placeholders}. Those with `conditions` are empty unless these hold."""
    conditions = {name: condition for name, condition in (conditions or {}).items() if parts[name]}

    def part(found: re.Match[str]) -> str:
        if (name := found["name"]) in conditions:
            return when(conditions[name], parts[name])
        return parts[name] if name else "{{ '{' }}" if found[0][0] == "{" else "}"

    source, any_before, maybe_before = "", False, list[str]()
    for paragraph in template.split("\n\n"):
        text = BRACES.sub(part, paragraph)
        gap = "\n\n" if any_before else when(" or ".join(maybe_before), "\n\n") if maybe_before else ""
        always = BRACES.sub(lambda found: "" if found["name"] in conditions else part(found), paragraph)
        if always or not paragraph:
            source, any_before = source + gap + text, True
        elif text:
            needs = [conditions[name] for name in placeholders_in(paragraph) if name in conditions]
            only = parts.get(paragraph[1:-1], text)  # a lone part needs no second test
            source, maybe_before = source + when(" or ".join(needs), gap + only), maybe_before + needs
    return source
