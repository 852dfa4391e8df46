"""The user's own agents as one process holds them: a function, an Axelrod strategy, or a server's address."""

import functools
import hashlib
import importlib.util
import inspect
import linecache
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from pd_arena.agents.definition import OwnAgent
from pd_arena.agents.imports import require_own_imports
from pd_arena.errors import Invalid
from pd_arena.game.moves import Seat
from pd_arena.game.observation import Observation
from pd_arena.game.rules import Game
from pd_arena.schema import storable, suggest
from pd_arena.settings import RegisteredAgent

Function = Callable[[Observation], Any]


@dataclass(frozen=True, slots=True)
class Implementation:
    """What makes an own agent's moves. Only the definition is ever stored, so no data can name code or an address."""

    definition: OwnAgent
    start: Callable[[Game, int, Seat], Function] | None = None  # gives the function for one seat of one match
    function: Function | None = None  # as the user gave it


def of_function(function: Function, name: str | None = None) -> Implementation:
    """A function, or any other callable, as an agent."""
    source = _source_of(function)
    own_name = storable(getattr(source, "__name__", "agent"))[:200]
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise Invalid(
            f"{own_name} should take one argument, the view, as in: def {own_name}(view)."
        ) from None
    except ValueError:  # compiled code may have no signature to look at
        pass
    if inspect.isclass(function):
        raise Invalid(
            f"{own_name} is a class. Give a function, or an object that can be called with the view."
        )
    summary = (inspect.getdoc(source) or "").partition("\n\n")[0]
    text = _text_of(source) + _bound_arguments(function)
    definition = OwnAgent(
        name=name or own_name.strip("<>"),
        kind="function",
        function=own_name,
        source_hash=hashlib.sha256(text.encode(errors="replace")).hexdigest(),
        description=storable(" ".join(summary.split()))[:500] or None,
    )
    return Implementation(definition, lambda *_: function, function)


def of_registered(slug: str, registered: RegisteredAgent) -> Implementation:
    """An entry of PD_ARENA_AGENTS as an agent. One with `python` has its file run now."""
    if registered.python is None:
        return Implementation(OwnAgent(name=slug, kind="remote"))
    try:
        file, name = split_function(registered.python)
        return of_function(load_function(Path(file), name), slug)
    except Invalid as error:
        raise Invalid(f"The agent '{slug}' in PD_ARENA_AGENTS cannot be loaded. {error}") from error.__cause__


def split_function(word: str) -> tuple[str, str]:
    """The file and the function in `mine.py:patient`. Any other word is all file."""
    file, _, name = word.rpartition(":")
    return (file, name.strip()) if file.lower().endswith(".py") else (word, "")


def load_function(file: Path, name: str) -> Function:
    """Run a Python file, and give one of its functions. Never call this for a request."""
    if not name:
        raise Invalid(f"Name the function after its file, as in {file}:my_agent.")
    if not (path := file.expanduser().resolve()).is_file():
        raise Invalid(f"There is no file {file}. Check the path.")
    try:
        module = _run_file(path, path.read_bytes())
    except (Exception, SystemExit) as error:
        raise Invalid(f"Running {file} raised {type(error).__name__}: {error}") from error
    if not callable(found := getattr(module, name, None)):
        functions = [each for each, value in vars(module).items() if inspect.isfunction(value)]
        raise Invalid(f"{file} has no function '{name}'.{suggest(name, functions)}")
    function: Function = found
    return function


@functools.cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    """Once for each content, and as a script would be: it can import the files beside it."""
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    linecache.checkcache(str(path))  # so that its hash and its tracebacks are of this content
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    require_own_imports(path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def _source_of(function: Any) -> Any:
    """The function or class whose text stands for a callable."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if inspect.isroutine(function) or inspect.isclass(function) else type(function)


def _bound_arguments(function: Any) -> str:
    """What a `functools.partial` passes. Anything but a constant may change in play, and so counts by its type."""
    if not isinstance(function, functools.partial):
        return ""
    named = [*enumerate(function.args), *sorted(function.keywords.items())]
    return repr([(name, _constant(value)) for name, value in named]) + _bound_arguments(function.func)


def _constant(value: Any) -> Any:
    if isinstance(value, tuple):
        return [*map(_constant, value)]
    return value if isinstance(value, str | int | float | None) else type(value).__qualname__


def _text_of(source: Any) -> str:
    try:
        return inspect.cleandoc("\n" + inspect.getsource(source))
    except (OSError, TypeError):  # typed at a prompt, or a class in a notebook
        code = getattr(source.__call__ if inspect.isclass(source) else source, "__code__", None)
        return _compiled(code) if code else str(source.__qualname__)


def _compiled(code: CodeType) -> str:
    """Without its place in a file, and with sets in order, so that every process gives the same text."""
    constants = [
        _compiled(each)
        if isinstance(each, CodeType)
        else sorted(map(repr, each))
        if isinstance(each, frozenset)
        else each
        for each in code.co_consts
    ]
    return repr((code.co_code, code.co_names, constants))
