"""The parts of a prompt that treatments change: the story, the payoffs, the options, and what is remembered."""

from typing import NamedTuple

from pd_arena.game.draws import Purpose, draw
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.players import Counts, View, count_outcomes, seen_from
from pd_arena.game.rules import MAX_ROUNDS, Game, format_points, total_points

_CHOOSE = ("choose {label}", "chooses {label}")

GOALS = {
    "joint": "Maximize the sum of your points and your opponent's points",
    "own": "Maximize your own points, whatever your opponent scores",
    "gap": "Maximize your points minus your opponent's points",
}

PAYOFF_LINE = "- {who} ({own},{other}): You get {points}, opponent gets {opponent_points}"
FIXED_HORIZON = "The game ends after round {rounds}."
OPEN_HORIZON = "After each round, there is a {percent}% chance that the game ends."
CAP = " It ends after round {rounds} at the latest."

HISTORY_LINE = "Round {number}: {outcome}"
OUTCOME = "You={own}, Opponent={other} → You got {points}, Opponent got {opponent_points}"
NO_HISTORY = "No rounds played yet."
SUMMARY = "Whole match so far: {counts}"
COUNTS = "Rounds: {rounds}. You chose {own}. Opponent chose {other}."
EARLIER = "You have met this same opponent before. Earlier matches: {matches}."
EARLIER_LINE = "{which}: {counts} You scored {score}, opponent scored {opponent_score}."


class Story(NamedTuple):
    intro: str
    cooperate: tuple[str, str]  # after "you", and after "opponent"
    defect: tuple[str, str]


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


def rounds_shown(view: View) -> range:
    """The numbers of the finished rounds that the prompt holds."""
    return range(max(view.round - view.game.rounds_remembered, 1), view.round)


def history(view: View) -> str:
    game = view.game
    outcomes = {own + other: _outcome(game, own, other) for own, other in map(tuple, OUTCOMES)}
    lines = [
        HISTORY_LINE.format(number=number, outcome=outcomes[view.own[number - 1] + view.other[number - 1]])
        for number in rounds_shown(view)
    ]
    if lines and game.memory == "summary":
        lines.append(SUMMARY.format(counts=_counts(game, count_outcomes(view.own, view.other))))
    return "\n".join(lines) or NO_HISTORY


def earlier_matches(view: View) -> str:
    known = view.acquaintance
    if known is None or not known.matches:
        return ""
    numbered = enumerate(known.recent, known.matches - len(known.recent) + 1)
    rows = [(f"Match {number}", counts) for number, counts in numbered]
    rows += [("All together", known.total)] * (known.matches > 1)
    lines = [_earlier_line(view.game, which, seen_from(view.seat, counts)) for which, counts in rows]
    return "\n".join([EARLIER.format(matches=known.matches), *lines])


def _outcome(game: Game, own: str, other: str) -> str:
    return OUTCOME.format(
        own=game.label(own),
        other=game.label(other),
        points=format_points(game.payoffs.payoff(own, other)),
        opponent_points=format_points(game.payoffs.payoff(other, own)),
    )


def _counts(game: Game, counts: Counts) -> str:
    (cc, cd, dc, dd), (c, d) = counts, game.move_labels
    return COUNTS.format(
        rounds=sum(counts),
        own=f"{c} in {cc + cd} and {d} in {dc + dd}",
        other=f"{c} in {cc + dc} and {d} in {cd + dd}",
    )


def _earlier_line(game: Game, which: str, counts: Counts) -> str:
    def score(own_first: Counts) -> str:
        return format_points(total_points(own_first, game.payoffs.by_outcome))

    return EARLIER_LINE.format(
        which=which,
        counts=_counts(game, counts),
        score=score(counts),
        opponent_score=score(seen_from("b", counts)),
    )
