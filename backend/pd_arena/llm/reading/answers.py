"""The answer that a reply gives to a question about the game: a number, a move, or the allowed moves."""

import re
from itertools import takewhile
from typing import Literal

from pd_arena.game.rules import format_points
from pd_arena.llm.conversation import Reading, Reply
from pd_arena.llm.reading.moves import no_move
from pd_arena.llm.reading.words import answer_of, is_a_whole_label, label_pattern, regular

Form = Literal["number", "move", "moves"]

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_LABELLED = re.compile(r"\banswer[*_\" ]{0,3}(?::|is\b:?)[\s*_]{0,9}", re.I)
_NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,12})?(?!\d)")
_TYPESET_MINUS = re.compile("[\u2212\u2013](?=[0-9])")
_ROUND = re.compile(r"\bround (\d+)", re.I)
_SPELT_OUT = {"C": r"|co-?operat\w*", "D": r"|defect\w*"}
_DENIAL = re.compile(r"\b(?:not|never|cannot)\b|n't\b", re.I)


def read_answer(reply: Reply, *, form: Form, labels: tuple[str, str], question: str) -> Reading:
    """A reply's answer to a question: its last "Answer:" line, or else a whole reply that leaves no doubt."""
    text = "" if reply.refusal else answer_of(regular(_TYPESET_MINUS.sub("-", reply.text)))[0].strip()
    labelled = list(_LABELLED.finditer(text))
    stated = _with_its_list(text[labelled[-1].end() :], labels) if labelled else text
    if reply.cut_off and text.endswith(stated) and not (form == "move" and is_a_whole_label(text, labels)):
        return no_move("was cut off before the end of an answer")
    found = _numbers(stated, question) if form == "number" else _labels(stated, labels)
    if not found or (len(found) > 1 and form != "moves") or _DENIAL.search(stated):
        return no_move("states no single answer")
    rule = "gives an answer line" if labelled else "states one answer"
    return Reading(value=", ".join(found), rule=rule, quote=stated[:200])


def _with_its_list(text: str, labels: tuple[str, str]) -> str:
    """The first line, and the lines below it that hold only a number or a label, with any gloss."""
    names = "|".join([*map(label_pattern, labels), "co-?operate", "defect"])
    item = re.compile(
        rf"[\W\d_]*+(?:(?:and|or)\b\W*+)?(?:(?:{names})[*_\"' ]*+(?:[(:=-].*+|,? ?(?:and|or))?)?\W*", re.I
    )
    first, *rest = text.split("\n")
    return "\n".join([first, *takewhile(item.fullmatch, rest)]).strip()


def _numbers(text: str, question: str) -> list[str]:
    for number in _ROUND.findall(question):  # repeating the question's round is no answer
        text = re.sub(rf"\bround {number}\b", "", text, flags=re.I)
    if (word := re.sub(r"points?|rounds?|\W", "", text.lower())) in _WORDS:
        return [str(_WORDS.index(word))]
    numbers = _NUMBER.findall(text.rpartition("=")[2].replace("_", " "))
    return list(dict.fromkeys(format_points(float(each.replace(",", ""))) for each in numbers))


def _labels(text: str, labels: tuple[str, str]) -> list[str]:
    """The longer label is looked for first, because it may hold the shorter."""
    named = set()
    for label in sorted(labels, key=len, reverse=True):
        pattern = f"(?i:{label_pattern(label)}{_SPELT_OUT[label] if labels == ('C', 'D') else ''})"
        if label.upper() in ("A", "I"):  # also a word
            pattern = rf"{label}(?! (?!and\b|or\b)[a-z])"
        text, times = re.subn(rf"(?<![^\W_])(?<!\w'){pattern}(?![^\W_]|'\w)", " ", text)
        named |= {label} if times else set()
    return [label for label in labels if label in named]
