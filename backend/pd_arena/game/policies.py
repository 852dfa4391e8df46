"""Policies as state machines that step on the moves played, after noise: the classic ones, and the personas' rules."""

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
    """A policy as a state machine. Play starts in the first state."""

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


def random_policy(alpha: float) -> Machine:
    """The policy that cooperates with the chance `alpha`, whatever has happened."""
    return machine(toss=(alpha, "toss toss toss toss"))


ALLC = machine(cooperate=(1, "cooperate cooperate cooperate cooperate"))
ALLD = machine(defect=(0, "defect defect defect defect"))
TFT = machine(calm=(1, "calm angry calm angry"), angry=(0, "calm angry calm angry"))
STFT = machine(angry=(0, "calm angry calm angry"), calm=(1, "calm angry calm angry"))
GTFT = machine(calm=(1, "calm wronged calm wronged"), wronged=(1 / 3, "calm wronged calm wronged"))
GRIM = machine(calm=(1, "calm grim calm grim"), grim=(0, "grim grim grim grim"))
GRIM_EITHER = machine(calm=(1, "calm grim grim grim"), grim=(0, "grim grim grim grim"))
WSLS = machine(
    cooperate=(1, "cooperate defect defect cooperate"), defect=(0, "cooperate defect defect cooperate")
)
TF2T = machine(
    calm=(1, "calm wary calm wary"), wary=(1, "calm angry calm angry"), angry=(0, "calm angry calm angry")
)
TF3T = machine(
    calm=(1, "calm wary calm wary"),
    wary=(1, "calm warier calm warier"),
    warier=(1, "calm angry calm angry"),
    angry=(0, "calm angry calm angry"),
)
T2 = machine(
    calm=(1, "calm first first first"),
    first=(0, "second second second second"),
    second=(0, "calm calm calm calm"),
)

POLICIES: dict[str, Machine] = {
    "ALLC": ALLC,
    "ALLD": ALLD,
    "TFT": TFT,
    "GRIM": GRIM,
    "GTFT": GTFT,
    "WSLS": WSLS,
    "RANDOM": random_policy(0.5),
    "STFT": STFT,
    "TF2T": TF2T,
    "GRIM_EITHER": GRIM_EITHER,
    "T2": T2,
}

# By `persona_type`. A `custom` persona has no rule.
PERSONA_RULES: dict[str, Machine] = {
    "cooperative": TF3T,
    "tit_for_tat": TFT,
    "selfish": ALLD,
    "forgiving": TF2T,
    "random": POLICIES["RANDOM"],
}
