import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.game.draws import ROUNDS_A_BLOCK, Purpose, block_of_draws, draw
from pd_arena.game.moves import Record
from pd_arena.game.observation import RoundRandom
from pd_arena.game.own_players import AgentFailed, FunctionPlayer, Memory
from pd_arena.game.quick import QuickPolicy, play_for
from pd_arena.game.rules import Game
from tests.support.machines import chances, machines, play_live, seeds

games = st.builds(
    Game,
    rounds=st.sampled_from([1, 7, ROUNDS_A_BLOCK + 9]),
    noise=chances,
    stop_probability=st.sampled_from([0, 0.01, 0.3]),
)


def player(function, game=Game(), seed=1, seat="a", memory=None):  # noqa: B008
    return FunctionPlayer("mine", function, game, seed, 7, seat, memory or Memory())


def following(machine):
    """A function that keeps a machine's state in its memory, and draws as a policy does."""

    def agent(view):
        state = view.memory.get("state", 0)
        view.memory["state"] = state = machine.state_after(view.own[-1:], view.other[-1:], state)
        return "C" if view.rng.random() < machine.states[state].cooperate else "D"

    return agent


def quickly(game, seed, a, b, record=Record(), is_stopped=bool):  # noqa: B008
    return play_for(1000, game, seed, a, b, record, is_stopped)


@given(seeds, st.integers(0, 39), st.sampled_from("ab"), st.sampled_from(Purpose))
def test_a_block_holds_the_draws_of_its_rounds(seed, block, seat, purpose):
    rounds = range(block * ROUNDS_A_BLOCK + 1, (block + 1) * ROUNDS_A_BLOCK + 1)
    assert block_of_draws(seed, block, seat, purpose) == tuple(draw(seed, n, seat, purpose) for n in rounds)


@given(games, machines(), machines(), seeds, st.integers(0, 300))
def test_the_quick_loop_plays_the_live_loops_match_from_any_round(game, a, b, seed, past):
    live = play_live(game, a, b, seed)
    begun = live.first(min(past, len(live) - 1))
    policy = QuickPolicy(b, seed, "b", begun.moves_b, begun.moves_a)
    assert quickly(game, seed, player(following(a), game, seed), policy, begun) == (live, None)


@given(seeds, st.sampled_from([(5, 3, 1, 0), (0.7, 0.3, 0.1, -0.2)]))
def test_a_view_shows_the_finished_rounds_from_its_own_seat(seed, points):
    names = ("temptation", "reward", "punishment", "sucker")
    game, seen = Game(rounds=30, noise=0.3, payoffs=dict(zip(names, points, strict=True))), []
    watcher = player(lambda view: seen.append(view) or "CD"[view.round % 3 == 0], game, seed, "b")
    record, _ = quickly(game, seed, player(lambda _: "C", game, seed), watcher)
    assert [view.round for view in seen] == list(range(1, 31))
    for past, view in enumerate(seen):
        own, other = record.moves_b[:past], record.moves_a[:past]
        assert view[:6] == (7, "b", past + 1, own, other, record.chosen_b[:past])
        assert (view.score, view.other_score) == (
            game.payoffs.score(own, other),
            game.payoffs.score(other, own),
        )
        assert (
            view.payoffs == dict(game.payoffs) and view.payoffs.sucker == view.payoffs["sucker"] == points[3]
        )


def test_a_rounds_random_numbers_depend_on_nothing_that_was_drawn_before():
    def drawn(rng, number):
        rng.round = number
        return rng.gauss(0, 1), rng.random(), rng.choice(range(10**6)), rng.sample(range(50), 3)

    used = RoundRandom(3, "a")
    earlier = [drawn(used, number) for number in (1, 2, 300)]
    assert isinstance(used, random.Random) and len({each[0] for each in earlier}) == 3
    assert drawn(RoundRandom(3, "a"), 300) == earlier[2]
    assert drawn(RoundRandom(3, "b"), 300) != earlier[2] != drawn(RoundRandom(4, "a"), 300)


@pytest.mark.parametrize(
    "answer", [None, "", "c", "Cooperate", "CD", 1, True, ["C"], ("C", 1), ("x", "why"), {}]
)
def test_what_is_no_move_never_becomes_one(answer):
    with pytest.raises(AgentFailed, match=r"In round 1, mine returned .*, which is no move"):
        player(lambda _: answer).choose("", "", "")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({1, 2}, "not JSON"),
        (float("nan"), "not JSON"),
        ([{1: 2}], "key 1 is not text"),
        ("x" * 2**20, "1 MB"),
    ],
    ids=["set", "nan", "number as key", "huge"],
)
def test_a_memory_that_could_not_be_resumed_fails_in_its_round(value, cause):
    with pytest.raises(AgentFailed, match=cause):
        player(lambda view: view.memory.update(kept=value) or "C").choose("", "", "")


def test_a_round_that_one_seat_fails_leaves_both_memories_as_they_were():
    def counting(view):
        view.memory["rounds"] = (view.round,)
        return "C" if view.round < 4 or view.seat == "a" else 1 / 0

    a, b = player(counting), player(counting, seat="b")
    record, raised = quickly(Game(), 1, a, b)
    assert len(record) == 3
    assert [json.loads(each.memory.after(3)) for each in (a, b)] == [{"rounds": [3]}] * 2
    trace = str(raised).partition("Traceback")[2]
    assert "in counting" in trace and "ZeroDivisionError" in trace and trace.count("File ") == 1
