"""Playing machines round by round, and Hypothesis strategies for games."""

import asyncio
from contextlib import closing

from hypothesis import strategies as st

from pd_arena.game.moves import Record
from pd_arena.game.play import play
from pd_arena.game.players import PolicyPlayer, View
from pd_arena.game.policies import Machine, State
from pd_arena.game.rules import Game
from pd_arena.schema import MAX_SEED

seeds = st.integers(0, MAX_SEED)
chances = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)


@st.composite
def machines(draw):
    size = draw(st.integers(1, 5))
    targets = st.tuples(*[st.integers(0, size - 1)] * 4)
    return Machine(
        states=[State(name=f"s{n}", cooperate=draw(chances), next=draw(targets)) for n in range(size)]
    )


@st.composite
def records(draw):
    rounds = draw(st.integers(0, 21))
    return Record(*(draw(st.text("CD", min_size=rounds, max_size=rounds)) for _ in range(4)))


def decide(player, view):
    """A policy never waits, so its coroutine needs no event loop."""
    try:
        player.decide(view).send(None)
    except StopIteration as done:
        return done.value.move
    raise AssertionError("a policy waited")


def answer(machine, opponent_moves, seed=0):
    """The machine's moves against a fixed sequence."""
    player, game, own = PolicyPlayer(machine), Game(), ""
    for played in range(len(opponent_moves)):
        own += decide(player, View(game, seed, "a", own, opponent_moves[:played]))
    return own


def play_live(game, a, b, seed, record=Record()):  # noqa: B008
    """The loop that a worker runs."""

    async def to_the_end():
        rounds = play(game, seed, {"a": PolicyPlayer(a), "b": PolicyPlayer(b)}, record)
        return [record, *[played.record async for played in rounds]][-1]

    with closing(asyncio.new_event_loop()) as loop:
        return loop.run_until_complete(to_the_end())
