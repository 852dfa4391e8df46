"""The best response to a machine, exactly, by backward induction.

A machine steps on the moves played, so its opponent always knows its state, even where its moves are random.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pd_arena.analysis.planes import Floats
from pd_arena.errors import Invalid
from pd_arena.game.policies import MAX_STATES, Machine, State
from pd_arena.game.rules import Game

_SEEN_BY_OTHER = [0, 2, 1, 3]
_MAX_SITUATIONS = 200_000
_HARDLY_EVER = 1e-4

Step = tuple[bool, tuple[int, ...]]  # whether to defect, and the next step after each outcome
# The opposing machine's next state, by the move chosen, its state and the outcome.
LeadsTo = list[list[list[int]]]


@dataclass(frozen=True, slots=True)
class Plan:
    """A best response, with its expected total scores. Outcomes have the responder's move first."""

    score: float
    agent_score: float
    defects: NDArray[np.bool_]  # by round and the machine's state
    odds: Floats  # by the move chosen, outcome and state
    targets: NDArray[np.intp]  # by outcome and state
    endless: bool  # the game hardly ever lasts until its cap changes a move


def best_response(machine: Machine, game: Game) -> Plan:
    """Find the plan that scores most in seat A. Of equal moves it takes the one better for the machine, and then C."""
    meant = np.array([state.cooperate for state in machine.states])
    theirs = meant * (1 - game.noise) + (1 - meant) * game.noise
    odds = np.array(
        [
            [ours * theirs, ours * (1 - theirs), (1 - ours) * theirs, (1 - ours) * (1 - theirs)]
            for ours in (1 - game.noise, game.noise)
        ]
    )
    targets = np.array([state.next for state in machine.states], np.intp).T[_SEEN_BY_OTHER]
    points = np.array([game.payoffs.by_outcome, np.take(game.payoffs_of("b").by_outcome, _SEEN_BY_OTHER)])
    now = np.einsum("mos,po->mps", odds, points)
    later = odds * (1 - game.stop_probability)

    values = np.zeros((2, len(meant)))  # the responder's and the machine's, from this round on
    defects = np.empty((game.rounds, len(meant)), np.bool_)
    largest = np.abs(points).max(axis=1)
    for left in range(1, game.rounds + 1):
        after_c, after_d = now + np.einsum("mos,pos->mps", later, values.take(targets, axis=1))
        (gain, theirs_gain), (tie, theirs_tie) = after_d - after_c, 1e-13 * largest * left
        defects[-left] = (gain > tie) | ((gain >= -tie) & (theirs_gain > theirs_tie))
        values = np.where(defects[-left], after_d, after_c)
    steady_rounds = np.logical_and.accumulate((defects == defects[0]).all(axis=1)).sum()
    endless = bool((1 - game.stop_probability) ** steady_rounds < _HARDLY_EVER)
    return Plan(float(values[0, 0]), float(values[1, 0]), defects, odds, targets, endless)


def likeliest_play(plan: Plan) -> tuple[str, str]:
    """The responder's moves and the machine's, if each round has its likeliest outcome."""
    likeliest, state, outcomes = plan.odds.argmax(axis=1), 0, []
    for defects in plan.defects:
        outcomes.append(likeliest[int(defects[state]), state])
        state = plan.targets[outcomes[-1], state]
    return "".join("CCDD"[each] for each in outcomes), "".join("CDCD"[each] for each in outcomes)


def as_machine(plan: Plan, *, surprises: bool) -> Machine:
    """Turn a plan into a machine. With `surprises`, it also follows moves that the opponent would never make."""
    possible = plan.odds > 0
    if surprises:
        possible = possible | possible[:, [1, 0, 3, 2]]
    # An outcome that cannot happen is treated as the likeliest, which adds no state.
    outcomes = np.where(possible, np.arange(4)[:, None], plan.odds.argmax(axis=1)[:, None])
    leads_to = plan.targets[outcomes, np.arange(plan.targets.shape[1])].transpose(0, 2, 1).tolist()

    steps = _steady_steps(plan, leads_to) if plan.endless else _counting_steps(plan, leads_to)
    places = {number: place for place, number in enumerate(steps)}
    return Machine(
        states=tuple(
            State(
                name=f"step {place + 1}",
                cooperate=0 if defect else 1,
                next=[places[each] for each in targets],
            )
            for place, (defect, targets) in enumerate(steps.values())
        )
    )


def _step(defects: NDArray[np.bool_], leads_to: LeadsTo, state: int) -> Step:
    return bool(defects[state]), tuple(leads_to[int(defects[state])][state])


def _steady_steps(plan: Plan, leads_to: LeadsTo) -> dict[int, Step]:
    """With no end in sight, it need only follow the opposing machine's state. The first step opens."""
    steps: dict[int, Step] = {}
    waiting = [0]
    while waiting:
        if (state := waiting.pop()) not in steps:
            steps[state] = _step(plan.defects[0], leads_to, state)
            waiting += steps[state][1]
    return steps


def _counting_steps(plan: Plan, leads_to: LeadsTo) -> dict[int, Step]:
    """It follows the round too. The first step opens."""
    rounds: list[dict[int, Step]] = []
    states, situations = [0], 0
    for defects in plan.defects:
        rounds.append({state: _step(defects, leads_to, state) for state in states})
        states = sorted({target for _, targets in rounds[-1].values() for target in targets})
        if (situations := situations + len(states)) > _MAX_SITUATIONS:
            raise _too_large()

    # No move after the last round is played, so it may be whichever saves more states.
    steps = min((_merged(rounds, states, defect) for defect in (True, False)), key=len)
    if len(steps) > MAX_STATES:
        raise _too_large()
    return steps


def _merged(rounds: list[dict[int, Step]], last_states: list[int], ends_defecting: bool) -> dict[int, Step]:
    """From the last round back, situations with the same future become one state. Number 0 is never left."""
    numbers: dict[Step, int] = {(ends_defecting, (0, 0, 0, 0)): 0}
    later = dict.fromkeys(last_states, 0)
    for steps in reversed(rounds):
        later = {
            state: numbers.setdefault((defect, tuple(later[target] for target in targets)), len(numbers))
            for state, (defect, targets) in steps.items()
        }
    order = sorted(numbers, key=lambda step: (numbers[step] != later[0], -numbers[step]))
    return {numbers[step]: step for step in order}


def _too_large() -> Invalid:
    return Invalid(
        f"This best response has to count rounds in more than {MAX_STATES:,} states, which is more than a policy "
        "may have. Play fewer rounds."
    )
