"""A user's round prompt: text with named placeholders. `llm.prompts` fills them in."""

import re
from collections import Counter

from pd_arena.schema import suggest

PLACEHOLDERS = {
    "intro": "The framing's opening sentence, with the round's number.",
    "round": "This round's number.",
    "horizon": "When the game ends, if that is announced.",
    "noise": "The chance of a flip, if that is announced.",
    "earlier_matches": "What a persistent identity knows of earlier matches.",
    "payoffs": "The four rows of the payoff matrix.",
    "temptation": "The payoff for defecting against cooperation.",
    "reward": "The payoff when both cooperate.",
    "punishment": "The payoff when both defect.",
    "sucker": "The payoff for cooperating against defection.",
    "history": "One line for each remembered round.",
    "window": "How many rounds the window holds.",
    "last_move": "The agent's last move.",
    "opponent_last_move": "The opponent's last move.",
    "score": "The agent's points so far.",
    "opponent_score": "The opponent's points so far.",
    "messages": "The chat, quoted.",
    "cooperate": "The label for cooperating.",
    "defect": "The label for defecting.",
    "options": "Both labels in this round's order, as in C or D.",
    "instruction": "The closing request for a move.",
}
_UNBOUNDED = ("history", "messages")  # they grow with the match

BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}]*)\}|[{}]")
_ESCAPES = ("{{", "}}")


def placeholders_in(template: str) -> Counter[str]:
    return Counter(found["name"] for found in BRACES.finditer(template) if found["name"])


def check_template(template: str) -> str:
    for found in BRACES.finditer(template):
        if found[0] not in _ESCAPES and found["name"] not in PLACEHOLDERS:
            hint = suggest(found["name"] or "", PLACEHOLDERS) or f" Use one of {', '.join(PLACEHOLDERS)}."
            line = template.count("\n", 0, found.start()) + 1
            raise ValueError(
                f"line {line} has {found[0][:40]}, which is not a placeholder.{hint} "
                "For a literal brace, write it twice."
            )
    if repeated := [name for name in _UNBOUNDED if placeholders_in(template)[name] > 1]:
        raise ValueError(f"has {{{repeated[0]}}} more than once; keep one")
    return template
