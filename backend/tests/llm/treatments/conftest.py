import pytest

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import enter
from pd_arena.game.play import talk
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.player import ModelPlayer

AGENT = LlmAgent(name="Ada", role="a player", goal="Earn points", backstory="You are new here.")


@pytest.fixture
def play(ask, request):
    """One round of seat A after a history, over HTTP. With chat, a second model sits in seat B."""
    model = request.getfixturevalue("llm") if "llm" in request.fixturenames else "gpt-6-luna"

    async def one_round(own="CD", other="DD", *, agent=AGENT, seed=1, known=None, speeches=(), **settings):
        ask.log.clear()
        game, player = Game(**settings), ModelPlayer(enter("ada", agent, default_llm=model), ask)
        views = {
            "a": View(game, seed, "a", own, other, speeches, known),
            "b": View(game, seed, "b", other, own, speeches, known),
        }
        return await player.decide((await talk({"a": player, "b": player}, views))["a"])

    return one_round
