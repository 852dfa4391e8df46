"""An answer cut into sentences, each with what its place on the page, or in JSON or tags, says about it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pd_arena.llm.reading.words import (
    ANSWER_NAME,
    MOVE,
    NOT_MINE,
    SOMEONE_ELSES_WORDS,
    Vocabulary,
    which_are_foreign,
)
from pd_arena.schema import storable

_KEY = r"[\"']?(?P<key>[A-Za-z][\w ]{0,40}+)[\"']?\s{0,9}:\s{0,40}"
_OBJECT = re.compile(r"\{\s{0,80}" + _KEY)
_TOKEN = re.compile(
    rf"(?<=[{{,\n])[ \t]{{0,40}}{_KEY}(?:(?P<opens>[{{\[])"
    r"|\"(?P<double>(?:[^\"\\]|\\.?)*+)(?P<closed>\")?|'(?P<single>[^'\n]*+)'|(?P<bare>[^,}\]\n]*+))"
    r"|(?P<bracket>[{}\[\]])",
    re.S,
)
_REASON_NAME = re.compile(r"(?:\w+ )?(?:reason|reasons|reasoning|explanation|rationale|justification|why)")
_WRAPPER_NAME = re.compile(r"|result|data|arguments|parameters|args|input|player|me|agent|round|turn|game")
_INNER_NAME = re.compile(r"value|type|name|letter|label")
_ADVICE = re.compile(r"\b(?:action|move|advice|message|answer|response) for player \w\b(?! was)")
_ALTERNATIVE = re.compile(r" {0,4}(?:or\b|[|/]) {0,4}[\"']")
_ELEMENT = re.compile(r"<([A-Za-z][\w-]{0,30})>\s{0,40}")
_END_TAG = re.compile(r"</[A-Za-z][\w-]{0,30}>|<br ?/?>|```\w{0,12}+(?=\n)|```")
_STYLE_TAG = re.compile(r"</?(?:strong|em|code|span|p|u)>|<(?:b|i)>(?=[^<]{1,200}</)|</(?:b|i)>", re.I)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]")

BARE = re.compile(rf"[\"'(>]? ?(?:option |action |choice )?{MOVE}[\"')]?[.!,;]*[\"')]?")

_BULLET = re.compile(
    r"(?:[-*+]|#{1,6}|\*{0,2}\(?\d{1,2}[.),]?\*{0,2})\s+|\d[.)](?=[A-Z])|[\xb7\u2022\u25a0-\u27bf\u30fb]\s*"
)
_LETTERED = re.compile(r"[*(]{0,3}([A-Da-d])[.)]\*{0,2}\s+")
_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<![.!?])[.!?]++[*_\"')\]]{0,4}(?:\s++|(?=[A-Z][a-z ]))"
)
# "D They defected": a letter or a bold word, and then a new sentence with no mark between.
_RUN_ON = re.compile(
    r"([B-HJ-Z]|\*\*\w{1,20}\*\*|\[\w{1,20}\]) +(?:[^\x00-\u2500] +)?(?=[A-Z][a-z']{0,20},? [a-z])"
)
_QUOTATION = re.compile(r"(?<!\w)(?:\"(?=\S)[^\"\n]{8,600}+\"|'(?=I\b)[^\n]{8,200}?'(?!\w))")
_HEADING = re.compile(r".*:|(?:[a-z\d'()/]+ ){0,4}[a-z\d'()/]+")
_ROUND_HEADING = re.compile(r"round (\d{1,9})\b")
_ROUND_LINE = re.compile(r"^[#* ]{0,9}round (\d{1,9})[:* ]{0,9}$", re.I | re.M)
_LATER = re.compile(r"next round|\brules?\b")
_OWN_HEADING = re.compile(
    rf"(?:^|, |\bis |\bso )(?:{ANSWER_NAME.pattern}|i (?!.*\bnot\b).{{0,40}})(?: is)?:$"
)
# In a reply that speaks of no other round, "the next round" is the one that is about to be played.
_OF_NO_ROUND = r"(?:(?!\b(?:now|this|today|here|but|yet|then|and|first)\b)[^CDX;]){0,200}"
_COMING_ROUND = re.compile(
    rf"({_OF_NO_ROUND}[CD]e?) (?:in|on|for) the next (?:round|move|turn)({_OF_NO_ROUND})"
)
_OPEN_ENDED = re.compile(r"[^.!\n*\"\]})>][ \t]*\Z|\.\.\Z")
_BROKEN_OFF = re.compile(r"(?:[.!?] +[^\s.!?*]{2,}(?: \w+)?(?<!\b[A-Z])|: 1\. .*\d\. \w)\Z")


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of a reply: plain text, or the value of a JSON field."""

    text: str
    from_json: bool = False


@dataclass(slots=True)
class _Scope:
    """One object or array: its name, and the fields found in it and beneath it."""

    name: str
    mine: bool
    fields: list[tuple[str, str]] = field(default_factory=list)


def passages(answer: str, round_number: int | None) -> Iterator[Passage]:
    """The prose, and each JSON field that holds the player's own move or reasons, in order."""
    mine = True
    for prose, fields in _split(answer, round_number):
        yield Passage(_untagged(prose))
        lines = prose[-200:].replace("```json", "").strip("` \n").lower()
        introduction = lines.rpartition("\n")[2].rpartition(". ")[2]
        if introduction not in ("", ",", "or", "and"):  # else it goes with the object before it
            mine = _introduces_an_answer(introduction)
        if mine:
            yield from (Passage(f"{name}: {value}", from_json=True) for name, value in fields)


def _introduces_an_answer(words: str) -> bool:
    if words.endswith("."):
        return "example" not in words
    last_clause = _ADVICE.sub("", words.rpartition(",")[2])
    return not (SOMEONE_ELSES_WORDS.search(words) or NOT_MINE.search(last_clause))


def reason_field(text: str) -> str | None:
    """The reasoning in a reply that is written as JSON, if it has any."""
    fields = (pair for _, pairs in _split(text, None) for pair in pairs)
    return next((value for name, value in fields if _REASON_NAME.fullmatch(name) and value.strip()), None)


def _split(text: str, round_number: int | None) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    at = 0
    while found := _OBJECT.search(text, at):
        fields, end = _fields(text, found.start(), round_number)
        yield text[at : found.start()], fields
        at = end
    yield text[at:], []


def _fields(text: str, start: int, round_number: int | None) -> tuple[list[tuple[str, str]], int]:
    found: list[tuple[str, str]] = []
    scopes: list[_Scope] = []
    end = len(text)
    for token in _TOKEN.finditer(text, start):
        name = _CAMEL.sub(" ", token["key"] or "").lower().strip()
        if token["opens"] or token["bracket"] in ("{", "["):
            mine = bool(_WRAPPER_NAME.fullmatch(name) or ANSWER_NAME.fullmatch(name))
            scopes.append(_Scope(name, mine and (not scopes or scopes[-1].mine)))
        elif token["bracket"]:
            if (closed := scopes.pop()).mine:
                found += closed.fields
            if not scopes:
                end = token.end()
                break
        else:
            _add(scopes[-1], name, token, round_number)
    return found + [pair for scope in scopes if scope.mine for pair in scope.fields], end


def _add(scope: _Scope, name: str, token: re.Match[str], round_number: int | None) -> None:
    value = _unescaped(token["double"] or token["single"] or token["bare"] or "")
    if _INNER_NAME.fullmatch(name) and ANSWER_NAME.fullmatch(scope.name):
        name = scope.name
    if _REASON_NAME.fullmatch(name):
        scope.fields.append((name, value))
    elif ANSWER_NAME.fullmatch(name):
        whole = token["closed"] or token.end() < len(token.string)
        if whole and not _ALTERNATIVE.match(token.string, token.end()):
            scope.fields.append((name, value))
    elif name == "round" and round_number is not None and value.strip().isdecimal():
        scope.mine &= value.strip() == str(round_number)
    elif name in ("player", "who", "agent", "by") and NOT_MINE.search(value.lower()):
        scope.mine = False


def _unescaped(value: str) -> str:
    try:
        return storable(json.loads(f'"{value}"', strict=False))
    except ValueError:
        return value


def _untagged(prose: str) -> str:
    def label(tag: re.Match[str]) -> str:
        closed = f"</{tag[1]}>" in prose[tag.end() : tag.end() + 2000]
        name = _CAMEL.sub(" ", tag[1]).lower().strip()
        return f"{name}:\n" if closed or ANSWER_NAME.fullmatch(name) else tag[0]

    prose = _STYLE_TAG.sub("", prose)
    return _END_TAG.sub("\n", _ELEMENT.sub(label, prose))


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    skeleton: str
    listed: bool  # a list item or a heading
    from_json: bool
    aside: bool  # under a heading such as "Opponent's last move:" or "If they defect:"
    foreign: bool = False


def sentences(answer: str, words: Vocabulary, round_number: int | None, *, cut_off: bool) -> list[Sentence]:
    """Cut a reply into the sentences in which a move is looked for."""
    if round_number is None and len(set(_ROUND_LINE.findall(answer))) > 1:
        round_number = 0  # it goes through the rounds, and none of them is known to be this one
    found = [s for passage in passages(answer, round_number) for s in _of(passage, words, round_number)]
    if found and cut_off and not found[-1].from_json and _OPEN_ENDED.search(answer[-40:]):
        # Nobody knows how the sentence would have gone on, so assume the words that would undo it.
        skeleton = found[-1].skeleton
        whole_words = skeleton.rpartition(" ")[0] if answer[-1].isalnum() else skeleton
        found[-1] = replace(found[-1], skeleton=f"{whole_words} if")
    elif len(found) > 1 and _BROKEN_OFF.search(answer.rstrip()[-200:]) and BARE.fullmatch(found[-1].skeleton):
        found[-1] = replace(found[-1], listed=True)  # not every server says that it cut a reply off
    elif len(found) == 1 and (coming := _COMING_ROUND.fullmatch(found[0].skeleton)):
        found[0] = replace(found[0], skeleton=f"{coming[1]} this round{coming[2]}")
    foreign = which_are_foreign([each.skeleton for each in found])
    return [replace(each, foreign=foreign[index]) for index, each in enumerate(found)]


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
        heading, was_bare = (last if _HEADING.fullmatch(last.skeleton) else None), bare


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


def _leads_into(heading: str) -> bool:
    return bool(_OWN_HEADING.search(heading[-200:]) or ANSWER_NAME.fullmatch(heading))


def _sets_aside(heading: str, round_number: int | None) -> bool:
    if _leads_into(heading):  # the two lines are then judged as one sentence
        return False
    if (numbered := _ROUND_HEADING.match(heading)) and round_number is not None:
        return int(numbered[1]) != round_number
    return bool(NOT_MINE.search(heading) or SOMEONE_ELSES_WORDS.search(heading) or _LATER.search(heading))
