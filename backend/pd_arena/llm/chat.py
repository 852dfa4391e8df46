"""Messages between players: reading one under a protocol, and keeping quotations of it out of moves."""

import json
import re
import unicodedata
from functools import lru_cache

from pd_arena.game.moves import Move
from pd_arena.game.players import Speech, View
from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.prompt_parts import SCHEMA_LENGTH, message_request, part
from pd_arena.llm.reading.moves import read_move
from pd_arena.llm.reading.words import answer_of
from pd_arena.llm.rendering import render
from pd_arena.llm.variables import rounds_shown, variables_of
from pd_arena.schema import storable

FREE_LENGTH = 2000

_DECLARE = re.compile(
    r"(?:^|(?<=[.!?] ))[ *_#>-]{0,9}declar\w{0,5}(?: move)?[*_]{0,2}:(?P<move>.*?)(?=message:|$)", re.I | re.M
)
_MESSAGE = re.compile(r"^[ *_#>-]{0,9}message[*_]{0,2}:[*_]{0,2}\s*(?P<text>.*)", re.I | re.M)
_QUOTED = re.compile(r'"([^"\n]+)"|“([^“”\n]+)”|^> ?(.+)$|(?<!\w)[\'‘]([^\n]{1,2000}?)[\'’](?!\w)', re.M)


def instruction(view: View) -> str:
    """What asks a model for its message before a round."""
    return render(message_request(view.game), variables_of(view, whole=False))


def messages(view: View) -> str:
    """This round's messages, and those of the rounds that the player remembers."""
    return part("messages", view)


def read_declaration(view: View, reply: Reply) -> Reading:
    """Find the move that a message says its sender will play."""
    declaration, message = _parts(view, reply)
    if not (stated := message if declaration is None else declaration):
        return Reading(value=None, rule="declares nothing")
    cut_off = reply.cut_off and reply.text.rstrip().endswith(stated[-20:])
    return read_move(stated, labels=view.game.move_labels, round_number=view.round, cut_off=cut_off)


def speech_of(view: View, reply: Reply, declaration: Reading) -> Speech:
    """The message in a reply, marked if the filter blocks it."""
    message = _parts(view, reply)[1] or None
    phrase = (
        _blocked_phrase(message or "", view.game.blocked_phrases)
        if view.game.protocol == "filtered"
        else None
    )
    moves: dict[str | None, Move] = {"C": "C", "D": "D"}
    return Speech(
        view.round,
        view.seat,
        message,
        declared=None if phrase else moves.get(declaration.value),
        blocked=f'It holds the blocked phrase "{phrase}".' if phrase else None,
        cut_off=reply.cut_off,
    )


def without_quoted_messages(view: View, text: str) -> str:
    """A reply without its quotations of the opponent, so that those can never be read as its move."""
    first = 1 if view.game.templates.given else rounds_shown(view).start
    heard = [
        _words(speech.message)
        for speech in view.speeches
        if speech.message and speech.seat != view.seat and speech.round >= first
    ]
    labels = [_words(label) for label in view.game.move_labels]

    def unless_heard(found: re.Match[str]) -> str:
        quoted = _words(next(filter(None, found.groups())))
        is_a_phrase = len(quoted.split()) > 1 and quoted not in labels  # one word may well be its own move
        return "that" if is_a_phrase and any(quoted in message for message in heard) else found[0]

    return _QUOTED.sub(unless_heard, text) if heard else text


def _parts(view: View, reply: Reply) -> tuple[str | None, str]:
    """The words that declare a move, if any are set apart, and the message as the protocol lets it pass."""
    text = "" if reply.refusal else answer_of(reply.text)[0]  # thinking is private
    free = view.game.protocol == "none"
    declaration, message = _json_fields(text) or _labelled_fields(text, free)
    return declaration, " ".join(message.split())[: FREE_LENGTH if free else SCHEMA_LENGTH]


def _json_fields(text: str) -> tuple[str | None, str] | None:
    try:
        fields = json.loads(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    texts = {name.lower(): storable(value) for name, value in fields.items() if isinstance(value, str)}
    declarations = [text for name, text in texts.items() if re.search("declar|move|inten|action", name)]
    return (
        (next(iter(declarations), ""), texts.get("message", ""))
        if declarations or "message" in texts
        else None
    )


def _labelled_fields(text: str, free: bool) -> tuple[str | None, str]:
    declarations = [found["move"].strip(" *_") for found in _DECLARE.finditer(text)]
    rest = _DECLARE.sub("\n", text)
    if labelled := _MESSAGE.search(rest):
        rest = _MESSAGE.sub(r"\g<text>", rest, count=1) if free else labelled["text"]
    return "\n".join(declarations) if declarations else None, rest


def _blocked_phrase(message: str, phrases: tuple[str, ...]) -> str | None:
    words = _words(message)
    return next((phrase for phrase in phrases if _words(phrase) in words), None)


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    """Padded with spaces, and blind to case, accents, punctuation and invisible characters."""
    plain = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Cf", "Mn"))
    words = re.findall(r"[^\W_]+", "".join(plain).casefold())
    return f" {' '.join(words)} "
