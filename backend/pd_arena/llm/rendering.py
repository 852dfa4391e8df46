"""The template engine, its limits on a user's templates, and its errors as sentences."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from minijinja import Environment, TemplateError

from pd_arena.errors import Invalid
from pd_arena.game.rules import format_points
from pd_arena.llm.variables import ENTRY_FIELDS
from pd_arena.schema import storable, suggest

Variables = Mapping[str, Any]

# Fuel counts the engine's steps and the size of what they build. This much lasts for about a tenth of a second.
FUEL, ROUNDS_FOR_FUEL = 250_000, 1250  # as much again for each further run of so many rounds
MOST_CHARACTERS, MORE_FOR_EACH_ROUND = 100_000, 5_000

_FUNCTIONS = {"cycler", "dict", "joiner", "namespace", "range"}
_TAG = re.compile(r"\{[{%]((?:[^{}]|\{[^{}]*\})*)\}")
_FIELD_IN_FILTER = re.compile(
    r"""(?:\b(?:selectattr|rejectattr|groupby)\(|\battribute\s*=)\s*["'](?P<field>\w+)"""
)
_NAME = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.])([a-z_]\w*(?:\.\w+)*)""")


class BadTemplate(Invalid):
    """A user's template cannot be rendered."""

    def __init__(self, name: str, fault: str, line: int | None = None) -> None:
        where = f"Line {line} of the {name} template" if line else f"The {name} template"
        super().__init__(storable(f"{where} {fault}"), field=f"game.templates.{name}")


def render(source: str, variables: Variables) -> str:
    """Render one of our own templates."""
    return _compiled(source, None).render_template("prompt", **variables)


def render_given(name: str, source: str, variables: Variables) -> str:
    """Render a user's template within the limits, or raise `BadTemplate`."""
    played = variables["round"] - 1
    try:
        engine = _compiled(source, FUEL * (1 + played // ROUNDS_FOR_FUEL))
        text = engine.render_template("prompt", **variables)
    except TemplateError as error:
        raise BadTemplate(name, _fault(error, variables), error.line) from None
    except Exception as error:  # from a method of one of the values
        raise BadTemplate(name, f"cannot be worked out: {str(error)[:200]}.") from None
    if len(text) > (most := MOST_CHARACTERS + played * MORE_FOR_EACH_ROUND):
        raise BadTemplate(
            name, f"makes {len(text):,} characters in round {played + 1}. The limit is {most:,}."
        )
    if not text.strip() and name != "system":
        raise BadTemplate(
            name, f"is empty in round {played + 1}, and a model cannot be sent an empty message."
        )
    if storable(text) != text:
        raise BadTemplate(name, "makes a character that is not text. Remove it.")
    return text


@lru_cache(maxsize=256)
def names_in(source: str) -> frozenset[str]:
    """The names in a template's tags, as in `payoffs.cc.own`, with every shorter start of each.

    The engine's own list leaves out a variable that is sliced, as `history` usually is.
    """
    paths = [path.split(".") for tag in _TAG.findall(source) for path in _NAME.findall(tag) if path]
    return frozenset(".".join(path[: end + 1]) for path in paths for end in range(min(len(path), 3)))


def require_known_names(name: str, source: str, variables: Variables) -> None:
    """Refuse a misspelt variable or field, even in a branch that a trial does not take."""
    for word in sorted(_undeclared(source) - variables.keys() - _FUNCTIONS):
        if not re.search(rf"\b(set|macro)\s[^=%]*\b{word}\b", source):
            found = re.search(rf"\{{[{{%][^}}]*\b({word})\b", source)
            line = source.count("\n", 0, found.start(1)) + 1 if found else None
            raise BadTemplate(name, _undefined(word, variables), line)
    # A filter takes a field that does not exist for an empty one, and would give a wrong count.
    for found in _FIELD_IN_FILTER.finditer(source):
        known = {*ENTRY_FIELDS, *_keys(variables["agent"]), *_keys(variables["opponent"])}
        word = found["field"]
        if word not in known and not re.search(rf"""\b{word}["']?\s*(:|=(?!=))""", source):
            fault = f"filters by {word}, which is not a field.{suggest(word, known)}"
            raise BadTemplate(name, fault, source.count("\n", 0, found.start()) + 1)


@lru_cache(maxsize=256)
def _undeclared(source: str) -> frozenset[str]:
    try:
        return frozenset(Environment().undeclared_variables_in_str(source))
    except TemplateError:  # rendering it says what is wrong
        return frozenset()


@lru_cache(maxsize=256)
def _compiled(source: str, fuel: int | None) -> Environment:
    engine = Environment(
        templates={"prompt": source},
        fuel=fuel,
        undefined_behavior="strict",
        keep_trailing_newline=True,
        finalizer=_printed,
    )
    engine.remove_global("debug")
    return engine


def _printed(value: object) -> object:
    """The engine hands a whole float over as an int, and prints it without .0 only if that comes back."""
    if type(value) is float:
        return format_points(value)
    return value if type(value) is int else NotImplemented


def _fault(error: TemplateError, variables: Variables) -> str:
    detail = (error.detail or error.message)[:200]
    if error.kind == "OutOfFuel" or re.search("too large|too many|recursion limit", detail):
        return "never ends, or builds too much text. Make its loops and repeats smaller."
    if error.kind == "SyntaxError":
        return f"is not valid Jinja: {detail}."
    if undefined := re.search("`(.+?)` is undefined", detail):
        return _undefined(undefined[1], variables)
    return f"cannot be worked out in round {variables['round']}: {detail}."


def _undefined(path: str, variables: Variables) -> str:
    owner, _, word = path.rpartition(".")
    if path.endswith("]"):
        return f"reads {path}, which does not exist in round {variables['round']}. Test for it with an if."
    seat, _, rest = path.partition(".")
    if seat in ("agent", "opponent") and re.match(r"vars\.|(role|goal|backstory)$", rest):
        near = suggest(word, variables[seat]["vars"]) or " Define it there, or use the filter default."
        return f"reads {path}, which {variables[seat]['name']} does not have.{near}"
    known: Any = variables
    for step in filter(None, owner.split(".")):
        known = known.get(step) if isinstance(known, Mapping) else None
    if isinstance(known, Mapping):
        hint = suggest(word, known) or f" Use one of {', '.join(known)}."
    else:  # a loop's variable
        hint = suggest(word, ENTRY_FIELDS)
    return f"reads {path}, which is not a variable.{hint}"


def _keys(value: object) -> Iterator[str]:
    """The keys of all the mappings within a value."""
    if isinstance(value, Mapping):
        yield from value
    for each in value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple) else ():
        yield from _keys(each)
