"""Whether chance has any part in a match between two machines."""

from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game


def meets_chance(game: Game, a: Machine, b: Machine) -> bool:
    """Tell whether chance has a part, by following the play: GTFT never reaches its coin against TFT."""
    rounds = 1 if game.stop_probability == 1 else game.rounds
    if 0 < game.noise < 1 or (game.stop_probability > 0 and rounds > 1):
        return True
    if a.deterministic and b.deterministic:
        return False
    places, seen = (0, 0), set[tuple[int, int]]()
    while places not in seen and len(seen) < rounds:
        seen.add(places)
        own, other = a.states[places[0]], b.states[places[1]]
        if 0 < own.cooperate < 1 or 0 < other.cooperate < 1:
            return True
        x, y = (int(state.cooperate == game.noise) for state in (own, other))  # 1 for D, as played
        places = own.next[2 * x + y], other.next[2 * y + x]
    return False
