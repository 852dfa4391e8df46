import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.analysis.best_response import as_machine, best_response, likeliest_play
from pd_arena.errors import Invalid
from pd_arena.game.policies import POLICIES, Machine
from pd_arena.game.rules import Game


@st.composite
def machines(draw, chances):
    size = draw(st.integers(1, 5))
    targets = st.tuples(*[st.integers(0, size - 1)] * 4)
    return Machine(
        states=[
            {"name": f"s{n}", "cooperate": draw(st.sampled_from(chances)), "next": draw(targets)}
            for n in range(size)
        ]
    )


PAYOFFS = st.fixed_dictionaries(
    {name: st.integers(-5, 9) for name in ("temptation", "reward", "punishment", "sucker")}
)


def chance_of_c(machine, own, other):
    return machine.states[machine.state_after(own, other)].cooperate


def searched(machine, game, responder=None, ours="", theirs=""):
    """Both expected scores over the whole tree of histories: at best, or as `responder` plays."""
    if len(ours) == game.rounds:
        return np.zeros(2)

    def odds(meant):
        chance = meant * (1 - game.noise) + (1 - meant) * game.noise
        return {"C": chance, "D": 1 - chance}

    after = {
        (x, y): np.array([game.payoffs.payoff(x, y), game.payoffs_of("b").payoff(y, x)])
        + (1 - game.stop_probability) * searched(machine, game, responder, ours + x, theirs + y)
        for x, y in itertools.product("CD", repeat=2)
    }
    other = odds(chance_of_c(machine, theirs, ours))
    choices = [chance_of_c(responder, ours, theirs)] if responder else [1, 0]
    values = [sum(odds(meant)[x] * other[y] * value for (x, y), value in after.items()) for meant in choices]
    return max(values, key=lambda value: tuple(value.round(9)))


@pytest.mark.parametrize(
    ("policy", "scores", "moves"),
    [
        ("ALLC", (500, 0), "D" * 100),
        ("TFT", (302, 297), "C" * 99 + "D"),
        ("TF2T", (402, 147), "DC" * 49 + "DD"),
        ("ALLD", (100, 100), "D" * 100),
        ("RANDOM", (300, 50), "D" * 100),
    ],
)
def test_the_known_best_responses(policy, scores, moves):
    plan = best_response(POLICIES[policy], Game())
    assert (plan.score, plan.agent_score, likeliest_play(plan)[0]) == (*scores, moves)


@given(machines([0, 1]), PAYOFFS, st.none() | PAYOFFS, st.integers(1, 7))
def test_no_sequence_of_moves_does_better(machine, payoffs, payoffs_b, rounds):
    game = Game(rounds=rounds, payoffs=payoffs, payoffs_b=payoffs_b)

    def score(ours):
        theirs = ""
        for number in range(rounds):
            theirs += "C" if chance_of_c(machine, theirs, ours[:number]) else "D"
        return game.scores(ours, theirs)

    plan = best_response(machine, game)
    best = max(score("".join(moves)) for moves in itertools.product("CD", repeat=rounds))
    assert (plan.score, plan.agent_score) == best == game.scores(*likeliest_play(plan))


@given(
    machines([0, 0.25, 0.9, 1]),
    PAYOFFS,
    st.none() | PAYOFFS,
    st.sampled_from([0, 0.1]),
    st.sampled_from([0, 0.3]),
    st.booleans(),
)
def test_under_chance_it_equals_a_search_of_every_history(
    machine, payoffs, payoffs_b, noise, stop, surprises
):
    game = Game(rounds=4, payoffs=payoffs, payoffs_b=payoffs_b, noise=noise, stop_probability=stop)
    plan = best_response(machine, game)
    assert [plan.score, plan.agent_score] == pytest.approx(searched(machine, game), abs=1e-9)
    played = searched(machine, game, as_machine(plan, surprises=surprises))
    assert [plan.score, plan.agent_score] == pytest.approx(played, abs=1e-9)


def test_a_responder_that_need_not_count_is_small_and_one_that_must_may_be_refused():
    game = Game(rounds=5_000)
    assert len(as_machine(best_response(POLICIES["ALLC"], game), surprises=True).states) == 1
    with pytest.raises(Invalid, match="Play fewer rounds"):
        as_machine(best_response(POLICIES["TFT"], game), surprises=False)
    stag_hunt = Game(rounds=5_000, payoffs={"temptation": 2})
    (state,) = as_machine(best_response(POLICIES["TFT"], stag_hunt), surprises=False).states
    assert state.cooperate == 1


@pytest.mark.parametrize(
    ("policy", "stop", "moves"), [("TFT", 0.001, "CCCC"), ("TF2T", 0.1, "DCDC"), ("GRIM", 0.9, "DDDD")]
)
def test_an_open_ended_game_needs_no_counting(policy, stop, moves):
    machine = POLICIES[policy]
    responder = as_machine(best_response(machine, Game(stop_probability=stop)), surprises=True)
    assert len(responder.states) <= len(machine.states)
    ours = theirs = ""
    for _ in moves:
        chances = chance_of_c(responder, ours, theirs), chance_of_c(machine, theirs, ours)
        ours, theirs = ours + "DC"[int(chances[0])], theirs + "DC"[int(chances[1])]
    assert ours == moves
