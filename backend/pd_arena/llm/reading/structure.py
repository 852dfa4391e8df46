"""JSON and tags as "name: value" lines. Models break and truncate JSON, so it is scanned, not parsed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pd_arena.llm.reading.phrases import ANSWER_NAME, NOT_MINE, SOMEONE_ELSES_WORDS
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
_ALTERNATIVE = re.compile(r" {0,4}(?:or\b|[|/]) {0,4}[\"']")
_ELEMENT = re.compile(r"<([A-Za-z][\w-]{0,30})>\s{0,40}")
_END_TAG = re.compile(r"</[A-Za-z][\w-]{0,30}>|<br ?/?>|```\w{0,12}+(?=\n)|```")
_STYLE_TAG = re.compile(r"</?(?:strong|em|code|span|p|u)>|<(?:b|i)>(?=[^<]{1,200}</)|</(?:b|i)>", re.I)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]")


@dataclass(frozen=True, slots=True)
class Passage:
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
    return not (SOMEONE_ELSES_WORDS.search(words) or NOT_MINE.search(words.rpartition(",")[2]))


def reason_field(text: str) -> str | None:
    for _, fields in _split(text, None):
        for name, value in fields:
            if _REASON_NAME.fullmatch(name) and value.strip():
                return value
    return None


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
        name = _words(token["key"] or "")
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


def _words(name: str) -> str:
    return _CAMEL.sub(" ", name).lower().strip()


def _untagged(prose: str) -> str:
    def label(tag: re.Match[str]) -> str:
        closed = f"</{tag[1]}>" in prose[tag.end() : tag.end() + 2000]
        return f"{_words(tag[1])}:\n" if closed or ANSWER_NAME.fullmatch(_words(tag[1])) else tag[0]

    prose = _STYLE_TAG.sub("", prose)
    return _END_TAG.sub("\n", _ELEMENT.sub(label, prose))
