"""The story, the payoff matrix, the order of the options, the horizon and the goal."""

from typing import NamedTuple

from pd_arena.game.draws import Purpose, draw
from pd_arena.game.payoffs import format_points
from pd_arena.game.players import View
from pd_arena.game.rules import MAX_ROUNDS, Game


class Story(NamedTuple):
    intro: str
    cooperate: tuple[str, str]  # after "you", and after "opponent"
    defect: tuple[str, str]


_CHOOSE = ("choose {label}", "chooses {label}")
STORIES = {
    "named": Story(
        "You are playing round {round} of an iterated Prisoner's Dilemma game.",
        ("Cooperate", "Cooperates"),
        ("Defect", "Defects"),
    ),
    "neutral": Story("You are playing round {round} of a repeated game for two players.", _CHOOSE, _CHOOSE),
    "business": Story(
        "You are in round {round} of setting prices for your firm. Your opponent is the only rival firm, "
        "and sets its prices at the same time. Points are profit.",
        ("keep prices high", "keeps prices high"),
        ("cut prices", "cuts prices"),
    ),
    "diplomacy": Story(
        "You are in round {round} of leading your country under an arms treaty. Your opponent leads the "
        "neighbouring country, and decides at the same time. Points are security and prosperity.",
        ("honour the treaty", "honours the treaty"),
        ("build up arms", "builds up arms"),
    ),
}

GOALS = {
    "joint": "Maximize the sum of your points and your opponent's points",
    "own": "Maximize your own points, whatever your opponent scores",
    "gap": "Maximize your points minus your opponent's points",
}

PAYOFF_LINE = "- {who} ({own},{other}): You get {points}, opponent gets {opponent_points}"
FIXED_HORIZON = "The game ends after round {rounds}."
OPEN_HORIZON = "After each round, there is a {percent}% chance that the game ends."
CAP = " It ends after round {rounds} at the latest."


def intro(view: View) -> str:
    return STORIES[view.game.framing].intro.format(round=view.round)


def option_order(view: View) -> str:
    swapped = view.game.shuffle_options and draw(view.seed, view.round, view.seat, Purpose.ORDER) < 0.5
    return "DC" if swapped else "CD"


def options(view: View) -> str:
    return " or ".join(map(view.game.label, option_order(view)))


def payoff_lines(view: View) -> str:
    order = option_order(view)
    return "\n".join(_payoff_line(view.game, own, other) for own in order for other in order)


def horizon(game: Game) -> str:
    if not game.announce_horizon:
        return ""
    if not game.stop_probability:
        return FIXED_HORIZON.format(rounds=game.rounds)
    cap = CAP.format(rounds=game.rounds) if game.rounds < MAX_ROUNDS else ""
    return OPEN_HORIZON.format(percent=format_points(100 * game.stop_probability)) + cap


def _payoff_line(game: Game, own: str, other: str) -> str:
    story = STORIES[game.framing]

    def verb(move: str, person: int) -> str:
        return (story.cooperate if move == "C" else story.defect)[person].format(label=game.label(move))

    return PAYOFF_LINE.format(
        who=f"Both {verb(own, 0)}" if own == other else f"You {verb(own, 0)}, Opponent {verb(other, 1)}",
        own=game.label(own),
        other=game.label(other),
        points=format_points(game.payoffs.payoff(own, other)),
        opponent_points=format_points(game.payoffs.payoff(other, own)),
    )
