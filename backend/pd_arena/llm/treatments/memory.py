"""What a model is told of this match so far, and of earlier matches."""

from pd_arena.game.acquaintance import Counts, count_outcomes, seen_from
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.payoffs import format_points
from pd_arena.game.players import View
from pd_arena.game.rules import Game

HISTORY_LINE = "Round {number}: {outcome}"
OUTCOME = "You={own}, Opponent={other} → You got {points}, Opponent got {opponent_points}"
NO_HISTORY = "No rounds played yet."
SUMMARY = "Whole match so far: {counts}"
COUNTS = "Rounds: {rounds}. You chose {own}. Opponent chose {other}."
EARLIER = "You have met this same opponent before. Earlier matches: {matches}."
EARLIER_LINE = "{which}: {counts} You scored {score}, opponent scored {opponent_score}."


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
        return format_points(sum(n * pay for n, pay in zip(own_first, game.payoffs.by_outcome, strict=True)))

    return EARLIER_LINE.format(
        which=which,
        counts=_counts(game, counts),
        score=score(counts),
        opponent_score=score(seen_from("b", counts)),
    )
