"""The one reader of users' YAML.

It builds values straight from the parser's events. No tag can construct an object, every limit is checked
before the work that it bounds, and a scalar stays text: `No` is "No", and the schema finds the numbers. For values
that no schema describes, a mapping also has them `typed`.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from yaml.reader import Reader

from pd_arena.agents.decoding import decode_text
from pd_arena.errors import Invalid, TooLarge
from pd_arena.schema import storable

MAX_YAML_BYTES = 2**20
MAX_LEVELS = 20
MAX_NODES = 10_000

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = {"", "~", "null", "Null", "NULL"}
# Pasted from a chat. The line breaks stay, so that errors name the true line.
_FENCED = re.compile(r"(?P<blank>\n*)```\w*(?P<body>\n.*\n)```", re.DOTALL)
_BOOLEANS = {
    written: text == "true" for text in ("true", "false") for written in (text, text.title(), text.upper())
}
# Only what every reader and writer of YAML takes for a number, so that 007 and 12:30 stay text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,3999})(?P<fraction>\.[0-9]+([eE][-+][0-9]+)?)?")
_CORE = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_CORE + name for name in ("str", "int", "float", "bool", "null", "map", "seq"))}


class YamlMapping(dict[str, Any]):
    """A dict that knows where it was written. Its own keys come before those merged in with `<<`."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}
        self.typed: dict[str, Any] = {}  # the same, with numbers, true and false where they are unquoted
        self.merged: set[str] = set()
        self.anchored: set[str] = set()  # keys whose values carry an anchor, for use elsewhere


def load_yaml(data: bytes) -> Any:
    """A file's one document, as dicts, lists, strings and None."""
    first, *others = load_yaml_documents(data)
    if others:
        raise Invalid("The file holds several YAML documents, divided by '---'; keep one.")
    return first


def load_yaml_documents(data: bytes) -> list[Any]:
    """Every document that is not empty: at least one."""
    if len(data) > MAX_YAML_BYTES:
        raise TooLarge("The YAML file is larger than the limit of 1 MB; split it or shorten it.")
    text = re.sub(r"\r+\n?", "\n", decode_text(data))
    if fenced := _FENCED.fullmatch(text.rstrip()):
        text = fenced["blank"] + fenced["body"]
    if found := Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise Invalid(
            f"The YAML holds the control character U+{ord(found[0]):04X} on line {line}; remove it."
        )
    try:
        documents = _Builder(yaml.parse(text, _PARSER)).documents()
    except yaml.MarkedYAMLError as error:
        raise Invalid(_describe(error, text)) from None
    except UnicodeDecodeError:
        raise Invalid("The YAML holds a tag with a broken %-escape; remove the tag.") from None
    if not documents:
        raise Invalid("The YAML file is empty; write its settings as lines of 'key: value'.")
    return documents


def quoted(text: str) -> str:
    """A user's key or name, fit for a message."""
    return f"'{storable(text if len(text) <= 60 else text[:60] + '...')}'"


def repeated_key(key: str, first: int, again: int) -> Invalid:
    return Invalid(
        f"The key {quoted(key)} on line {again} is repeated from line {first}; keep one of the two."
    )


def _too_deep(line: int) -> str:
    return f"The YAML is nested deeper than the limit of {MAX_LEVELS} levels on line {line}; flatten it."


def _describe(error: yaml.MarkedYAMLError, text: str) -> str:
    """The parser's own message would quote the line, which may hold a secret."""
    lines = text.rstrip("\n").split("\n")
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    cause = f"{error.problem}"
    if "nesting depth" in cause:  # libyaml looks ahead, so its own far higher limit can come first
        return _too_deep(line)
    if error.context and error.context_mark:
        cause += f" {error.context} that starts on line {min(error.context_mark.line + 1, len(lines))}"
    if re.match(" *\t", lines[line - 1]):
        fix = "Indent with spaces, not tabs."
    elif any("\xa0" in near for near in lines[max(line - 2, 0) : line]):
        fix = "Replace the no-break spaces (U+00A0) there with ordinary ones."
    elif "quoted scalar" in cause:
        fix = "Close the quotation marks, and write a backslash inside double ones as two."
    else:
        fix = "Check the indentation, and put quotes around text that holds ': ' or starts with a symbol."
    return storable(f"The YAML is broken on line {line}: {cause}. {fix}")


class _Node(NamedTuple):
    value: Any
    typed: Any
    levels: int = 0


def _typed(event: Any) -> Any:
    text = event.value
    if not event.implicit[0] and event.tag not in (f"{_CORE}int", f"{_CORE}float", f"{_CORE}bool"):
        return text
    if not (number := _NUMBER.fullmatch(text)):
        return _BOOLEANS.get(text, text)
    if not number["fraction"]:
        return int(text)
    return float(text) if math.isfinite(float(text)) else text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._nodes = 0
        # Each anchor's value and its number of nodes; None while it is still being read.
        self._anchors: dict[str, tuple[_Node, int] | None] = {}

    def documents(self) -> list[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        return [value for event in starts if (value := self._node(event, 0).value) is not None]

    def _node(self, event: Any, depth: int) -> _Node:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in _TAGS:
            tag = quoted(event.tag.replace(_CORE, "!!"))
            raise Invalid(f"The YAML tag {tag} on line {_line(event)} is not allowed; remove or quote it.")
        before = self._nodes
        self._admit(event, 1, depth + (not isinstance(event, yaml.ScalarEvent)))
        if event.anchor:
            self._anchors[event.anchor] = None
        if isinstance(event, yaml.ScalarEvent):
            is_null = event.tag == f"{_CORE}null" or (event.implicit[0] and event.value in _NULLS)
            node = _Node(None, None) if is_null else _Node(event.value, _typed(event))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self._node(child, depth + 1) for child in self._children()]
            levels = 1 + max((item.levels for item in items), default=0)
            node = _Node([item.value for item in items], [item.typed for item in items], levels)
        else:
            node = self._mapping(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._nodes - before)
        return node

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: Any, depth: int) -> _Node:
        alias = f"The alias {quoted('*' + event.anchor)} on line {_line(event)}"
        if event.anchor not in self._anchors:
            raise Invalid(f"{alias} has no anchor above it; add one, or put the text in quotes.")
        if (anchored := self._anchors[event.anchor]) is None:
            raise Invalid(f"{alias} is recursive: it is inside the value that it names. Remove it.")
        node, size = anchored
        self._admit(event, size, depth + node.levels)
        return node

    def _admit(self, event: Any, nodes: int, levels: int) -> None:
        self._nodes += nodes
        if levels > MAX_LEVELS:
            raise Invalid(_too_deep(_line(event)))
        if self._nodes > MAX_NODES:
            raise Invalid(
                f"The YAML passes the limit of {MAX_NODES:,} nodes, once aliases are expanded, on line "
                f"{_line(event)}; split the file or use fewer aliases."
            )

    def _mapping(self, start: Any, depth: int) -> _Node:
        mapping = YamlMapping(_line(start))
        sources: list[YamlMapping] = []
        levels = 0
        previous: tuple[str, Any] | None = None
        for key_event in self._children():
            key = self._key(key_event, depth)
            value_event = next(self._events)
            value, typed, below = self._node(value_event, depth + 1)
            levels = max(levels, below)
            if start.flow_style and _has_no_colon(key_event, value_event):
                if previous and _is_decimal_comma(previous[1], key_event):
                    mapping[previous[0]] += f",{key}"  # {temperature: 0,7} is one number, not two entries
                    mapping.typed[previous[0]] = mapping[previous[0]]
                    continue
                if previous is None:
                    text = self._braced_text(key, key_event)
                    return _Node(text, text)
            previous = (key, value_event)
            if key == "<<" and not getattr(key_event, "style", None):
                sources += _merge_sources(value, _line(key_event))
            elif key in mapping:
                raise repeated_key(key, mapping.lines[key], _line(key_event))
            else:
                mapping[key], mapping.typed[key], mapping.lines[key] = value, typed, _line(key_event)
                if value_event.anchor and not isinstance(value_event, yaml.AliasEvent):
                    mapping.anchored.add(key)
        for source in sources:
            for key in [key for key in source if key not in mapping]:
                mapping[key], mapping.lines[key] = source[key], source.lines[key]
                mapping.typed[key] = source.typed[key]
                mapping.merged.add(key)
        return _Node(mapping, mapping.typed, levels + 1)

    def _key(self, event: Any, depth: int) -> str:
        value = self._node(event, depth + 1).value
        key = event.value if isinstance(event, yaml.ScalarEvent) else value
        if not isinstance(key, str):
            raise Invalid(f"The key on line {_line(event)} is not text; write it as a plain word.")
        return key

    def _braced_text(self, word: str, event: Any) -> str:
        """`role: {topic}` is a CrewAI placeholder, which YAML alone would take for a mapping."""
        if not isinstance(next(self._events), yaml.MappingEndEvent):
            raise Invalid(
                f"The braces on line {_line(event)} hold an entry without a value; write 'key: value', "
                "or put quotes around text."
            )
        return f"{{{word}}}"


def _has_no_colon(key: Any, value: Any) -> bool:
    """The parser makes up an empty value for a bare word in braces, and places it right after the word."""
    if not isinstance(value, yaml.ScalarEvent) or value.value or value.style:
        return False
    return bool(value.start_mark and value.start_mark.column == key.end_mark.column)


def _is_decimal_comma(whole: Any, fraction: Any) -> bool:
    parts = (whole, fraction)
    return all(
        isinstance(part, yaml.ScalarEvent) and part.value.isdigit() and not part.style for part in parts
    ) and (fraction.start_mark.line, fraction.start_mark.column - 1) == (
        whole.end_mark.line,
        whole.end_mark.column,
    )


def _merge_sources(value: Any, line: int) -> list[YamlMapping]:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, YamlMapping) for source in sources):
        raise Invalid(f"The merge '<<' on line {line} needs a mapping or a list of them, such as *defaults.")
    return sources
