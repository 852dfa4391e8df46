"""The strategies of the Axelrod library as agents. It is an extra, and importing it takes seconds."""

import functools
import importlib.metadata
import importlib.util
import math
import threading
from typing import Any

from pd_arena.agents.definition import OwnAgent
from pd_arena.agents.own import Function, Implementation
from pd_arena.errors import Invalid
from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import Seat
from pd_arena.game.observation import Observation
from pd_arena.game.rules import Game
from pd_arena.schema import storable, suggest

PREFIX = "axelrod:"
NOT_INSTALLED = "Axelrod's strategies need that library. Install it with: pip install 'pd-arena[axelrod]'"
# Making a Meta strategy parses its team's source, and Python 3.11's parser fails in two threads at once.
_MAKING = threading.Lock()


def is_installed() -> bool:
    return importlib.util.find_spec("axelrod") is not None


@functools.cache
def of_strategy(slug: str) -> Implementation:
    """The strategy that `axelrod:Gradual` names. Only that library's own list is looked in."""
    if not is_installed():
        raise Invalid(NOT_INSTALLED)
    import axelrod

    name, classes = slug.removeprefix(PREFIX), {each.__name__: each for each in axelrod.all_strategies}
    if name not in classes:
        lower = {each.lower(): each for each in classes}
        near = suggest(name, lower).partition("'")[2].rpartition("'")[0]
        hint = f"Did you mean '{PREFIX}{lower[near]}'?" if near else "Give a class's name, such as TitForTat."
        raise Invalid(f"Axelrod has no strategy '{storable(name[:100])}'. {hint}")
    with _MAKING:
        is_fair = axelrod.Classifiers.obey_axelrod(classes[name]())
    if not is_fair:
        raise Invalid(
            f"Axelrod's {name} does not play fair: it reads or changes its opponent. Choose another."
        )
    definition = OwnAgent(
        name=f"{name} (Axelrod)",
        kind="axelrod",
        function=name,
        description=f"The strategy {name} of Axelrod {importlib.metadata.version('axelrod')}.",
    )
    return Implementation(definition, functools.partial(_start, classes[name]))


def _start(strategy: Any, game: Game, seed: int, seat: Seat) -> Function:
    """A strategy's state is in its object, so after a resume a new one is taken through the finished rounds."""
    import axelrod

    opponent, payoffs = axelrod.Player(), game.payoffs_of(seat)
    is_known = game.announce_horizon and not game.stop_probability
    length = game.rounds if is_known else math.inf  # as Axelrod has it for a match that ends by chance
    matrix = axelrod.Game(r=payoffs.reward, s=payoffs.sucker, t=payoffs.temptation, p=payoffs.punishment)
    with _MAKING:
        player = strategy()
        player.reset()
        player.set_match_attributes(length=length, game=matrix, noise=game.noise)
        player.set_seed(int(draw(seed, 0, seat, Purpose.MOVE) * 2**32))
    actions, asked = {"C": axelrod.Action.C, "D": axelrod.Action.D}, 0

    def choose(view: Observation) -> str:
        nonlocal asked
        for past in range(asked, view.round):
            if past:
                own, other = actions[view.own[past - 1]], actions[view.other[past - 1]]
                player.update_history(own, other)
                opponent.update_history(other, own)
            action = player.strategy(opponent)
        asked = view.round
        return str(action)

    return choose
