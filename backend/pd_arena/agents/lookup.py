"""A policy as a table from the last few rounds to the chance of cooperating."""

import functools
import itertools
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from pd_arena.agents.custom_policies import Chance
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.policies import MAX_STATES, Machine

MAX_DEPTH = 5  # every history of up to six rounds would pass the limit on states
START, DEFAULT = "start", "default"

History = tuple[str, ...]


def _read_keys(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    if len(table) > MAX_STATES:
        raise ValueError(f"has more entries than the limit of {MAX_STATES:,}; use x to cover both moves")
    tidy = {}
    for written, chance in table.items():
        if (key := _read_key(str(written))) in tidy:
            raise ValueError(f"has {quoted(key)} twice; keep one")
        tidy[key] = chance
    return tidy


def _read_key(written: str) -> str:
    key = re.sub(r"[\s,]+", " ", written).strip().lower()
    if key in (START, DEFAULT):
        return key
    if not re.fullmatch("[cdx]{2}( [cdx]{2})*", key):
        raise ValueError(
            f"{quoted(written)} should be '{START}', '{DEFAULT}', or rounds such as 'CD xD': oldest first, "
            "own move first, x for either move"
        )
    if key.count(" ") >= MAX_DEPTH:
        raise ValueError(
            f"{quoted(written)} looks back more than {MAX_DEPTH} rounds, which would pass the limit of "
            f"{MAX_STATES:,} states; shorten it, or use 'states'"
        )
    return key.upper().replace("X", "x")


Lookup = Annotated[dict[str, Chance], BeforeValidator(_read_keys)]


def lookup_machine(table: Mapping[str, float]) -> Machine:
    """A table as a state machine. The longest entry that fits applies, and of those the one with the fewest x."""
    return _compile(tuple(table.items()))


@functools.lru_cache(64)
def _compile(entries: tuple[tuple[str, float], ...]) -> Machine:
    table = dict(entries)
    fitting = _fitting_keys(table)
    depth = max(map(len, fitting), default=1)
    histories = [past for n in range(depth + 1) for past in itertools.product(OUTCOMES, repeat=n)]
    numbers = {past: number for number, past in enumerate(histories)}
    chances = [_chance(table, fitting, past) for past in histories]
    targets = [[numbers[(*past, outcome)[-depth:]] for outcome in OUTCOMES] for past in histories]
    return merged_machine(
        [f"after {' '.join(past)}" if past else START for past in histories], chances, targets
    )


def _fitting_keys(table: Mapping[str, float]) -> dict[History, list[str]]:
    """For each run of rounds, the most exact keys that spell it."""
    fitting: dict[History, list[str]] = {}
    for key in sorted(table.keys() - {START, DEFAULT}, key=lambda key: (key.count("x"), key)):
        rounds = [[o for o in OUTCOMES if re.match(each.replace("x", "."), o)] for each in key.split()]
        for past in itertools.product(*rounds):
            keys = fitting.setdefault(past, [key])
            if keys[0].count("x") == key.count("x") and table[keys[0]] != table[key]:
                keys.append(key)
    return fitting


def _chance(table: Mapping[str, float], fitting: Mapping[History, list[str]], past: History) -> float:
    keys = next((fitting[past[n:]] for n in range(len(past)) if past[n:] in fitting), [DEFAULT])
    key = START if not past and START in table else keys[0]
    if len(keys) > 1:
        raise Invalid(
            f"In 'lookup', '{keys[0]}' and '{keys[1]}' disagree about '{' '.join(past)}'; give that its own entry."
        )
    if key not in table:
        raise Invalid(f"'lookup' has no entry for '{' '.join(past) or START}'; add one, or a '{DEFAULT}'.")
    return table[key]


def merged_machine(names: list[str], chances: list[float], targets: list[list[int]]) -> Machine:
    """Make one state of those that no future can tell apart, so that the diagram is readable."""
    groups: list[int] = []
    finer = _numbered(chances)
    while finer != groups:
        groups = finer
        finer = _numbered([(groups[n], *(groups[t] for t in row)) for n, row in enumerate(targets)])
    firsts = {group: number for number, group in reversed(list(enumerate(groups)))}
    states = [
        {"name": names[n], "cooperate": chances[n], "next": [groups[target] for target in targets[n]]}
        for n in sorted(firsts.values())
    ]
    return Machine.model_validate({"states": states})


def _numbered(values: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]
