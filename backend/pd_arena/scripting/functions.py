"""Finding the functions that stopped work needs. They are given, or are among the caller's names."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pd_arena.agents.definition import OwnAgent
from pd_arena.agents.own import Function, Implementation, load_function, of_function, split_function
from pd_arena.errors import Invalid

Given = Function | str | Sequence[Function | str] | Mapping[str, Function | str] | None

_HERE = str(Path(__file__).parent)
# By the database, the kind of work and its id: the functions that played it in this process.
_played: dict[tuple[str, str, int], dict[str, Implementation]] = {}


def remember(work: tuple[str, str, int], functions: Mapping[str, Implementation]) -> None:
    """Keep the functions that played, so that this process can go on with their work."""
    if functions:
        _played[work] = dict(functions)


def functions_for(
    work: tuple[str, str, int], needed: Mapping[str, OwnAgent], given: Given = None
) -> dict[str, Implementation]:
    """By slug: the one that is `given`, else the one that the caller has under its name, else the one that played.

    A notebook's cell that defines a function again thus counts as changed code, and is not passed over in silence.
    """
    needed = {slug: agent for slug, agent in needed.items() if agent.source_hash}
    found = {slug: each for slug, each in _played.get(work, {}).items() if slug in needed}
    names = [agent.function for agent in needed.values()]
    for slug, agent in needed.items():
        if names.count(agent.function) == 1 and (visible := _visible(str(agent.function))):
            try:
                now, was = of_function(visible, agent.name), found.get(slug)
            except Invalid:  # what played was made from it: an object of this class, or a partial
                continue
            if was is None or (
                was.definition.source_hash != now.definition.source_hash
                and getattr(was.function, "__qualname__", None) == visible.__qualname__
            ):
                found[slug] = now
    if isinstance(given, Mapping):
        by_slug = {slug: _function(each) for slug, each in given.items()}
    else:
        listed = [] if given is None else [given] if callable(given) or isinstance(given, str) else given
        by_slug = dict(_with_slugs([*map(_function, listed)], needed))
    for slug, function in by_slug.items():
        if slug not in needed:
            raise Invalid(
                f"No function played here as '{slug}'. Those that did: {', '.join(needed) or 'none'}."
            )
        found[slug] = of_function(function, needed[slug].name)
    return found


def _function(given: Function | str) -> Function:
    if callable(given):
        return given
    file, name = split_function(str(given))
    if not name:
        raise Invalid(f"'{given}' is not a function. Give the function itself, or FILE.py:FUNCTION.")
    return load_function(Path(file), name)


def slug_of(work: tuple[str, str, int], played: Mapping[str, OwnAgent], function: Function) -> str:
    """The slug under which a function played."""
    same = (slug for slug, each in _played.get(work, {}).items() if each.function == function)
    return next(same, None) or next(_with_slugs([function], played))[0]


def _with_slugs(
    functions: Sequence[Function], needed: Mapping[str, OwnAgent]
) -> Iterator[tuple[str, Function]]:
    for function in functions:
        name = of_function(function).definition.function
        slugs = [slug for slug, agent in needed.items() if agent.function == name]
        if len(slugs) > 1:
            raise Invalid(
                f"Several functions played here as {name}. Give them by slug, as in {{'{slugs[0]}': ...}}."
            )
        yield slugs[0] if slugs else str(name), function


def _visible(name: str) -> Function | None:
    """The function of that name where our caller stands, if there is one."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_HERE):
        frame = frame.f_back
    for names in (frame.f_locals, frame.f_globals):
        if callable(found := names.get(name)) and getattr(found, "__name__", None) == name:
            function: Function = found
            return function
    return None
