"""A policy as data: a state machine that steps on the moves played, after noise."""

from typing import Self

from pydantic import Field, model_validator

from pd_arena.game.moves import outcome
from pd_arena.schema import Name, Probability, Strict

MAX_STATES = 4096


class State(Strict):
    name: Name
    cooperate: Probability = Field(description="The chance of playing C in this state.")
    next: tuple[int, int, int, int] = Field(
        description="The next state after CC, CD, DC, DD, own move first."
    )


class Machine(Strict):
    """Play starts in the first state."""

    states: tuple[State, ...] = Field(min_length=1, max_length=MAX_STATES)

    @model_validator(mode="after")
    def _targets_exist(self) -> Self:
        for state in self.states:
            if not all(0 <= target < len(self.states) for target in state.next):
                raise ValueError(f"State '{state.name}' leads to a state that does not exist.")
        return self

    @property
    def deterministic(self) -> bool:
        return all(state.cooperate in (0, 1) for state in self.states)

    def state_after(self, own: str, other: str, start: int = 0) -> int:
        state = start
        for pair in zip(own, other, strict=True):
            state = self.states[state].next[outcome(*pair)]
        return state


def machine(**states: tuple[float, str]) -> Machine:
    """Shorthand: each state is (chance of C, the names of the states after CC, CD, DC and DD)."""
    index = {name: number for number, name in enumerate(states)}
    return Machine.model_validate(
        {
            "states": [
                {"name": name, "cooperate": chance, "next": [index[target] for target in targets.split()]}
                for name, (chance, targets) in states.items()
            ]
        }
    )
