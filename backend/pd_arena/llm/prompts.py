"""The system prompt and the round prompt, assembled from the game's treatments."""

import re
from collections.abc import Mapping

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.players import View
from pd_arena.game.rules import Game, format_points
from pd_arena.game.templates import BRACES, placeholders_in
from pd_arena.llm import chat
from pd_arena.llm.prompt_parts import GOALS, earlier_matches, history, horizon, intro, options, payoff_lines

PERSONA = "You are {role}. {backstory}"
GOAL = "Your goal: {goal}."

INSTRUCTION = """\
Choose your action: respond with EXACTLY one {unit}, either {options}.
Then briefly explain your reasoning."""
REASK = "Your reply did not state one move for round {round}.\n\n{instruction}"
MOVE_ALONE = "Reply with your move alone: {options}."

_WINDOW = "HISTORY (last {window} rounds):\n{history}"
_SCORES = "SCORES: You: {score} | Opponent: {opponent_score}"
_PAST = {
    "window": (_WINDOW, _SCORES),
    "summary": (_WINDOW, _SCORES),
    "full": ("HISTORY (all rounds):\n{history}", _SCORES),
    "none": (),
}
_OPENING = ("{intro}", "{horizon}", "{earlier_matches}", "PAYOFF MATRIX:\n{payoffs}")
_CLOSING = ("{messages}", "{instruction}")
_HIDDEN = "(not shown)"


def system_prompt(agent: LlmAgent, game: Game | None = None) -> str:
    assigned = GOALS[game.goal] if game and game.goal else None
    if agent.system_prompt_override:
        persona, goal = agent.system_prompt_override, assigned
    else:
        persona, goal = PERSONA.format(role=agent.role, backstory=agent.backstory), assigned or agent.goal
    return f"{persona}\n\n{GOAL.format(goal=goal.removesuffix('.'))}" if goal else persona


def round_prompt(view: View) -> str:
    return _render(view, _instruction(view))


def prompt_asking(view: View, question: str) -> str:
    """The round prompt, asking for something other than a move."""
    prompt, template = _render(view, question), view.game.prompt
    return f"{prompt}\n\n{question}" if template and not placeholders_in(template)["instruction"] else prompt


def chat_prompt(view: View) -> str:
    return prompt_asking(view, chat.instruction(view))


def reask_prompt(view: View) -> str:
    """What asks again for a move. It repeats the standard instruction, because another format can change the move.

    A custom prompt may bring a language or a format that cannot be read, so there it asks for the move alone.
    """
    alone = MOVE_ALONE.format(options=options(view))
    return REASK.format(round=view.round, instruction=alone if view.game.prompt else _instruction(view))


def _instruction(view: View) -> str:
    labels = "".join(view.game.move_labels)
    unit = "character" if len(labels) == 2 else "option" if " " in labels else "word"
    return INSTRUCTION.format(unit=unit, options=options(view))


def template_of(game: Game) -> str:
    return game.prompt or "\n\n".join((*_OPENING, *_PAST[game.memory], *_CLOSING))


def _render(view: View, instruction: str) -> str:
    return fill(template_of(view.game), _values(view) | {"instruction": instruction})


def _values(view: View) -> dict[str, str]:
    game, payoffs = view.game, view.game.payoffs
    past = {
        "history": history(view),
        "last_move": game.label(view.own[-1]) if view.own else "none",
        "opponent_last_move": game.label(view.other[-1]) if view.other else "none",
        "score": format_points(payoffs.score(view.own, view.other)),
        "opponent_score": format_points(payoffs.score(view.other, view.own)),
    }
    return {
        **(dict.fromkeys(past, _HIDDEN) if game.memory == "none" else past),
        **{name: format_points(points) for name, points in payoffs},
        "intro": intro(view),
        "round": str(view.round),
        "horizon": horizon(game),
        "earlier_matches": earlier_matches(view),
        "payoffs": payoff_lines(view),
        "window": str(game.window),
        "messages": chat.messages(view) if view.speeches else "",
        "cooperate": game.label("C"),
        "defect": game.label("D"),
        "options": options(view),
    }


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill in a template in one pass, so that a value's braces stay. A paragraph that comes out empty is dropped."""

    def value(found: re.Match[str]) -> str:
        return values[found["name"]] if found["name"] else found[0][0]

    filled = ((paragraph, BRACES.sub(value, paragraph)) for paragraph in template.split("\n\n"))
    return "\n\n".join(text for paragraph, text in filled if text or not paragraph)
