"""Reading a reply in a format that the game has fixed. Whatever departs from the format is no move."""

import json
import unicodedata
from typing import Any

from pd_arena.game.rules import Game
from pd_arena.llm.conversation import Reading
from pd_arena.llm.reading.moves import MAX_QUOTE, no_move
from pd_arena.llm.reading.words import answer_of

_FULL_STOPS = (".", "。", "\uff0e", "।")


def read_formatted(text: str, game: Game, *, cut_off: bool) -> Reading:
    """The move in a reply, by the game's `answer`. A <think> block is no part of the reply."""
    answer = answer_of(text)[0].strip()
    if not answer:
        return no_move("has only thinking" if text.strip() else "is empty")
    if game.answer == "exact":
        return _as_label(answer, game, cut_off, "is exactly a label", "is not exactly a label")
    if game.answer == "last_line":
        last = answer.splitlines()[-1]
        return _as_label(
            last, game, cut_off, "ends with a label", "has a last line that is not exactly a label"
        )
    fields = _one_object(answer)
    if cut_off and not answer.rstrip("` \n").endswith("}"):
        return no_move("was cut off outside its JSON object")
    if fields is None:
        return no_move("is not one JSON object")
    stated = [value for name, value in fields if name == game.answer_field]
    if len(stated) != 1 or type(stated[0]) not in (str, int):
        return no_move("lacks one label in the JSON field for the move")
    return _as_label(str(stated[0]), game, False, "gives the JSON field", "has no label in the JSON field")


def reply_schema(game: Game) -> dict[str, Any]:
    """What a provider holds a reply to. The reasoning comes first, so that the move can follow from it."""
    properties = {
        "reasoning": {"type": "string"},
        game.answer_field: {"type": "string", "enum": list(game.move_labels)},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _as_label(text: str, game: Game, cut_off: bool, rule: str, otherwise: str) -> Reading:
    said = _plain(text)
    stopped = said.endswith(_FULL_STOPS)
    said = said[:-1] if stopped else said
    labels = dict(zip("CD", map(_plain, game.move_labels), strict=True))
    # At the token cap, a label may have been the start of the other one.
    fitting = [
        move
        for move in labels
        if labels[move] == said or (cut_off and not stopped and labels[move].startswith(said))
    ]
    if len(fitting) != 1 or labels[fitting[0]] != said:
        return no_move(otherwise)
    return Reading(value=fitting[0], rule=rule, quote=text.strip()[:MAX_QUOTE])


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def _one_object(text: str) -> list[tuple[str, Any]] | None:
    """The fields of the object, repeats included. Prose or a code fence may surround it, but no other brace."""
    start, end = text.find("{"), text.rfind("}") + 1
    if start < 0 or "{" in text[end:]:
        return None
    try:
        fields: list[tuple[str, Any]] = json.loads(text[start:end], object_pairs_hook=list, strict=False)
    except (ValueError, RecursionError):
        return None
    return fields
