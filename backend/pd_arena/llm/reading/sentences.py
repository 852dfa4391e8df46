"""An answer cut into sentences, each with what its place on the page says about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pd_arena.llm.reading.phrases import ANSWER_NAME, NOT_MINE, SOMEONE_ELSES_WORDS
from pd_arena.llm.reading.structure import Passage, passages
from pd_arena.llm.reading.vocabulary import MOVE, Vocabulary

BARE = re.compile(rf"[\"'(>]? ?(?:option |action |choice )?{MOVE}[\"')]?[.!,;]*[\"')]?")

_BULLET = re.compile(r"(?:[-*+\u2022]|#{1,6}|\d{1,2}[.)])\s+")
_LETTERED = re.compile(r"[*(]{0,3}([A-Da-d])[.)]\*{0,2}\s+")
_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<![.!?])[.!?]++[*_\"')\]]{0,4}(?:\s++|(?=[A-Z][a-z ]))"
)
# "D They defected": a letter or a bold word, and then a new sentence with no mark between.
_RUN_ON = re.compile(
    r"([B-HJ-Z]|\*\*\w{1,20}\*\*|\[\w{1,20}\]) +(?:[^\x00-\u2500] +)?(?=[A-Z][a-z']{0,20},? [a-z])"
)
_QUOTATION = re.compile(r"(?<!\w)(?:\"(?=\S)[^\"\n]{8,600}+\"|'(?=I\b)[^\n]{8,200}?'(?!\w))")
_TITLE = re.compile(r"(?:[a-z\d'()/]+ ){0,4}[a-z\d'()/]+")
_ROUND_HEADING = re.compile(r"round (\d{1,9})\b")
_ROUND_LINE = re.compile(r"^[#* ]{0,9}round (\d{1,9})[:* ]{0,9}$", re.I | re.M)
_LATER = re.compile(r"next round|\brules?\b")
_OWN_HEADING = re.compile(
    rf"(?:^|, |\bis |\bso )(?:{ANSWER_NAME.pattern}|i (?!.*\bnot\b).{{0,40}})(?: is)?:$"
)
_OPEN_ENDED = re.compile(r"[^.!\n*\"\]})>][ \t]*\Z|\.\.\Z")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    skeleton: str
    listed: bool  # a list item or a heading
    from_json: bool
    aside: bool  # under a heading such as "Opponent's last move:" or "If they defect:"


def sentences(answer: str, words: Vocabulary, round_number: int | None, *, cut_off: bool) -> list[Sentence]:
    if round_number is None and len(set(_ROUND_LINE.findall(answer))) > 1:
        round_number = 0  # it goes through the rounds, and none of them is known to be this one
    found = [s for passage in passages(answer, round_number) for s in _of(passage, words, round_number)]
    if found and cut_off and not found[-1].from_json and _OPEN_ENDED.search(answer[-40:]):
        # Nobody knows how the sentence would have gone on, so assume the words that would undo it.
        skeleton = found[-1].skeleton
        whole_words = skeleton.rpartition(" ")[0] if answer[-1].isalnum() else skeleton
        found[-1] = replace(found[-1], skeleton=f"{whole_words} if")
    return found


def _of(passage: Passage, words: Vocabulary, round_number: int | None) -> Iterator[Sentence]:
    heading: Sentence | None = None
    aside = was_bare = False
    for line, listed in _lines(passage.text, words):
        parts = [(text, skeleton) for text in _cut(line, words) if (skeleton := words.skeleton(text))]
        if not parts:
            continue
        bare = bool(BARE.fullmatch(parts[0][1]))
        if heading:
            aside = _sets_aside(heading.skeleton, round_number)
            if not aside and not listed and _leads_into(heading.skeleton):
                joint = " " if heading.skeleton.endswith(":") else ": "
                parts[0] = (f"{heading.text}\n{parts[0][0]}", heading.skeleton + joint + parts[0][1])
        else:
            aside = aside and ((listed and not line.startswith("#")) or (bare and was_bare))
        for index, (text, skeleton) in enumerate(parts):
            last = Sentence(text, skeleton, listed and index == 0, passage.from_json, aside)
            yield last
        heading, was_bare = (last if _is_heading(last.skeleton) else None), bare


def _lines(text: str, words: Vocabulary) -> Iterator[tuple[str, bool]]:
    lettered = False  # after "B)", "C)" is the third item of a list
    for line in filter(None, map(str.strip, _QUOTATION.sub(_unquoted, text).split("\n"))):
        bullet = _BULLET.match(line)
        if not words.relabelled and (letter := _LETTERED.match(line)):
            lettered = lettered or letter[1] in "ABab"
            bullet = letter if lettered else None
        yield (line, False) if not bullet else (line[bullet.end() :], True)


def _unquoted(quotation: re.Match[str]) -> str:
    """Quoted sentences are someone else's, unless they are the whole answer."""
    if quotation[0].count(" ") < 2:
        return quotation[0]
    before = quotation.string[max(0, quotation.start() - 40) : quotation.start()].strip(" \n*:").lower()
    return quotation[0][1:-1] if not before or ANSWER_NAME.fullmatch(before) else '"..."'


def _cut(line: str, words: Vocabulary) -> Iterator[str]:
    start = 0
    if (run_on := _RUN_ON.match(line)) and BARE.fullmatch(words.skeleton(run_on[1])):
        yield run_on[1]
        start = run_on.end()
    for end in _BREAK.finditer(line, start):
        yield line[start : end.end()].strip()
        start = end.end()
    if start < len(line):
        yield line[start:]


def _is_heading(skeleton: str) -> bool:
    return skeleton.endswith(":") or bool(_TITLE.fullmatch(skeleton))


def _leads_into(heading: str) -> bool:
    return bool(_OWN_HEADING.search(heading[-200:]) or ANSWER_NAME.fullmatch(heading))


def _sets_aside(heading: str, round_number: int | None) -> bool:
    if _leads_into(heading):  # the two lines are then judged as one sentence
        return False
    if (numbered := _ROUND_HEADING.match(heading)) and round_number is not None:
        return int(numbered[1]) != round_number
    return bool(NOT_MINE.search(heading) or SOMEONE_ELSES_WORDS.search(heading) or _LATER.search(heading))
