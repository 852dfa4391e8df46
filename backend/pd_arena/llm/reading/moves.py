"""Which move a reply states."""

import re

from pd_arena.llm.conversation import Reading


def read_move(
    text: str, *, labels: tuple[str, str] | None = None, round_number: int | None = None, cut_off: bool = False
) -> Reading:
    """The move that `text` states, or no move."""
    words = {"c": "C", "d": "D", "cooperate": "C", "defect": "D"}
    if labels:
        words = {labels[0].lower(): "C", labels[1].lower(): "D"}
    answer = text.rpartition("</think>")[2].partition("<think>")[0].strip()
    first = re.split(r"[\n.]", answer)[0].strip("*[] ")
    if first.lower() in words:
        return Reading(value=words[first.lower()], rule="opens with the move", quote=first)
    return Reading(value=None, rule="states no move", quote=None)


def reasoning_of(text: str) -> str:
    """The text to show as the model's reasoning."""
    return text.partition("\n")[2].strip() or text
