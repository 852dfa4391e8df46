"""Three ways to define a policy with no code. Each becomes a state machine."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.policies import MAX_STATES, Machine, State
from pd_arena.schema import Name, Probability, Strict, suggest

_ARROW = "->"


def _read_chance(value: Any) -> Any:
    """Besides a number: C, D, a fraction such as 8/9, or a decimal comma."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if fraction := re.fullmatch(r"([0-9]{1,9}) ?/ ?([1-9][0-9]{0,8})", text):
        return int(fraction[1]) / int(fraction[2])
    return {"c": 1, "cooperate": 1, "d": 0, "defect": 0}.get(text, text.replace(",", "."))


def _lower_keys(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    lowered = {str(key).strip().lower(): item for key, item in value.items()}
    if len(lowered) < len(value):
        raise ValueError("has the same key twice, in different letter case; keep one")
    return lowered


Chance = Annotated[Probability, BeforeValidator(_read_chance)]
AnyCase = BeforeValidator(_lower_keys)


class MemoryOne(Strict):
    """The chance of C in the first round, and after each outcome, own move first."""

    opening: Chance = 1.0
    cc: Chance
    cd: Chance
    dc: Chance
    dd: Chance

    def machine(self) -> Machine:
        names = ["start", *(f"after {outcome}" for outcome in OUTCOMES)]
        chances = (self.opening, self.cc, self.cd, self.dc, self.dd)
        states = [State(name=n, cooperate=c, next=(1, 2, 3, 4)) for n, c in zip(names, chances, strict=True)]
        return Machine(states=tuple(states))


class NamedState(Strict):
    """One state of a policy as a user writes it, with the next states by name."""

    name: Name
    cooperate: Chance = Field(description="The chance of playing C in this state.")
    next: tuple[Name, Name, Name, Name] = Field(
        description="The name of the next state after CC, CD, DC, DD, own move first."
    )

    @field_validator("next", mode="before")
    @classmethod
    def _four_names(cls, names: Any) -> Any:
        names = _lower_keys(names)
        if isinstance(names, dict) and names.keys() == {outcome.lower() for outcome in OUTCOMES}:
            return [names[outcome.lower()] for outcome in OUTCOMES]
        if isinstance(names, str):
            names = names.split(",") if "," in names else [names] * 4
        if not isinstance(names, list | tuple) or len(names) != 4:
            raise ValueError("should name four states, those after CC, CD, DC and DD, or one for all four")
        return names


def _read_states(states: Any) -> Any:
    """Besides a list: a mapping by name, whose values may be lines such as `C -> calm, angry, calm, angry`."""
    if isinstance(states, dict | list | tuple) and not 1 <= len(states) <= MAX_STATES:
        raise ValueError(f"should have from 1 state to the limit of {MAX_STATES:,} states")
    return [_read_state(*entry) for entry in states.items()] if isinstance(states, dict) else states


def _read_state(name: str, state: Any) -> dict[str, Any]:
    if isinstance(state, str) and _ARROW in state:
        chance, _, targets = state.partition(_ARROW)
        state = {"cooperate": chance, "next": targets}
    if not isinstance(state, dict):
        raise ValueError(f"the state {quoted(name)} should read like 'C -> calm, angry, calm, angry'")
    return {**state, "name": name}


States = Annotated[tuple[Annotated[NamedState, AnyCase], ...], BeforeValidator(_read_states)]


def state_lines(states: Sequence[NamedState]) -> dict[str, str] | None:
    """One line for each state, which keeps the largest machine within a YAML file's limit on nodes."""
    if any("," in state.name for state in states):
        return None
    words = {0.0: "D", 1.0: "C"}
    return {s.name: f"{words.get(s.cooperate, s.cooperate)} {_ARROW} {', '.join(s.next)}" for s in states}


def machine_of(states: Sequence[NamedState]) -> Machine:
    """The machine that named states describe. It starts in the first."""
    numbers: dict[str, int] = {}
    for number, state in enumerate(states):
        if numbers.setdefault(state.name, number) != number:
            raise Invalid(f"Two states are named {quoted(state.name)}; rename one.")
    numbered = []
    for state in states:
        for target in state.next:
            if target not in numbers:
                hint = suggest(target, numbers) or " Add it, or name another."
                raise Invalid(
                    f"State {quoted(state.name)} leads to {quoted(target)}, which does not exist.{hint}"
                )
        numbered.append({**dict(state), "next": [numbers[target] for target in state.next]})
    return Machine.model_validate({"states": numbered})


def states_of(machine: Machine) -> tuple[NamedState, ...]:
    """A machine as a policy's `states`."""
    return tuple(
        NamedState.model_validate({**dict(state), "next": [machine.states[n].name for n in state.next]})
        for state in machine.states
    )
