"""What an experiment will take, worked out from its cells."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from pydantic import Field

from pd_arena.agents.definition import LlmAgent, ModelChoice, Opponent
from pd_arena.agents.entrant import Matchup
from pd_arena.experiments.design import Budget
from pd_arena.experiments.forecast import Demand, Forecast, Habits, forecast
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.players import View
from pd_arena.game.rules import Game, Treatments
from pd_arena.llm.prompts import round_prompt, system_prompt
from pd_arena.llm.variables import NO_OPPONENT, as_opponent
from pd_arena.schema import Public
from pd_arena.settings import Settings

# The order of magnitude at which the batch engine plays and stores matches.
BATCH_ROUNDS_A_SECOND = 5_000_000
BATCH_MATCHES_A_SECOND = 50_000
LIVE_ROUND_SECONDS = 0.01  # assumed of a round that a worker plays without a model

# What treatments add to a prompt that cannot be rendered beforehand.
TALK_CHARACTERS_A_ROUND = 300
TOOL_CHARACTERS = 800

LONGEST_RENDERED = 120

WILL_PAUSE = "so the run is likely to pause before its end. You can then raise the budget and resume."
UNKNOWN_EFFORT = (
    "Whatever time or money your own agents take is not in this estimate, nor held by budget_usd."
)

_WORDING = attrgetter(*Treatments.model_fields)
Lengths = dict[tuple[object, ...], tuple[int, int]]  # of a prompt, and of a line of its history


class Ceiling(Public):
    """What a design with a precision takes if every cell that can vary is played to its cap."""

    matches: int
    rounds: int
    calls: int
    cost_usd: float | None
    max_cost_usd: float | None = Field(description="The cost if every reply also ran to its token cap.")
    hours: float


class Estimate(Forecast):
    """What a design will take to play.

    With a precision, these figures are the least that a design takes, and `most` has the most.
    """

    matches: int
    rounds: int = Field(description="The expected number, where matches can stop by chance.")
    unfinished_matches: int = Field(
        0, description="Of an extension's `matches`, those that the experiment has already and are not new."
    )
    most: Ceiling | None = Field(None, description="Null unless a precision may add to the other figures.")


@dataclass(frozen=True, slots=True)
class Load:
    """What is still to be played in one cell."""

    matchup: Matchup
    matches: int
    rounds_played: int = 0  # in those of them that have begun

    @property
    def rounds(self) -> float:
        game = self.matchup.game
        # A game that stops by chance is no nearer its end for having lasted.
        return self.matches * game.expected_rounds - (0 if game.stop_probability else self.rounds_played)


class Seated(NamedTuple):
    """Whose prompts are measured. The standard round prompt is the same for all, and is measured without an agent."""

    game: Game
    seat: Seat = "a"
    agent: LlmAgent | None = None
    opponent: Opponent = NO_OPPONENT
    slug: str = ""


def estimate(
    settings: Settings, loads: Sequence[Load], habits: Mapping[ModelChoice, Habits], matches_at_once: int
) -> Estimate:
    """Forecast the matches, calls, money and time that these loads will take."""
    loads = [load for load in loads if load.matches]
    live = [load for load in loads if not load.matchup.runs_in_batch]
    batch = [load for load in loads if load.matchup.runs_in_batch]
    batch_seconds = sum(
        load.rounds / BATCH_ROUNDS_A_SECOND + load.matches / BATCH_MATCHES_A_SECOND for load in batch
    )
    seconds = max(batch_seconds, _seconds_in_turn(live, habits, matches_at_once))
    expected = Estimate(
        matches=sum(load.matches for load in loads),
        rounds=round(sum(load.rounds for load in loads)),
        **dict(forecast(settings, _demands(live), habits, seconds)),
    )
    own = [(load, each) for load in loads for each in (load.matchup.a, load.matchup.b) if each.own]
    expected.calls += round(sum(load.rounds for load, each in own if each.traits.makes_calls))
    expected.warnings += [UNKNOWN_EFFORT] * bool(own)
    return expected


def budget_warnings(expected: Forecast, left: Budget, advice: str = WILL_PAUSE) -> list[str]:
    """Warn where the forecast exceeds `left`, the budget less what has been spent."""
    warnings = []
    if left.budget_usd is not None and (expected.cost_usd or 0) > left.budget_usd:
        warnings.append(f"The estimate is above the ${left.budget_usd:g} that the budget leaves, {advice}")
    if left.budget_calls is not None and expected.calls > left.budget_calls:
        warnings.append(
            f"The estimate is above the {left.budget_calls:,} calls that the budget leaves, {advice}"
        )
    return warnings


def ceiling_warnings(least: Forecast, most: Ceiling, left: Budget) -> list[str]:
    """Warn where `left` covers the least that a precision takes, but not the most."""
    if budget_warnings(least, left):
        return []
    limits = []
    if left.budget_usd is not None and (most.cost_usd or 0) > left.budget_usd:
        limits.append(f"${left.budget_usd:g}")
    if left.budget_calls is not None and most.calls > left.budget_calls:
        limits.append(f"{left.budget_calls:,} calls")
    return [
        f"The budget leaves {' and '.join(limits)}, which is less than the most that this precision can take. "
        "The run may pause before every cell has reached it. You can then raise the budget and resume."
    ] * bool(limits)


def _demands(loads: Sequence[Load]) -> list[Demand]:
    games = dict.fromkeys(load.matchup.game for load in loads)
    points, known = 20 if len(games) <= 50 else 1, Lengths()
    standard = {game: _mean_prompt(Seated(game), points, known) for game in games if not game.templates.given}
    calls: defaultdict[tuple[ModelChoice, float], float] = defaultdict(float)
    for load in loads:
        game, a, b = load.matchup.game, load.matchup.a, load.matchup.b
        for seat, entrant, other in zip(SEATS, (a, b), (b, a), strict=True):
            if entrant.model and entrant.persona:
                if game in standard:
                    characters = len(system_prompt(entrant.persona, game)) + standard[game]
                else:
                    seated = Seated(game, seat, entrant.persona, as_opponent(other), entrant.slug)
                    characters = _mean_prompt(seated, points, known)
                calls[entrant.model, characters] += load.rounds * game.calls_per_move
    return [Demand(model, number, characters) for (model, characters), number in calls.items()]


def _mean_prompt(seated: Seated, points: int, known: Lengths) -> float:
    """The length of the real prompt, averaged over evenly spaced quantiles of the rounds played."""
    game = seated.game
    histories = [_rounds_before(game, (index + 0.5) / points) for index in range(points)]
    length = sum(_prompt_length(seated, past, known) for past in histories)
    remembered = sum(min(past, game.rounds_remembered) + 1 for past in histories)
    return (length + game.chat * remembered * TALK_CHARACTERS_A_ROUND) / points + game.tools * TOOL_CHARACTERS


def _prompt_length(seated: Seated, past: int, known: Lengths) -> int:
    """A long history is not rendered: each further round that is shown adds one more line."""
    game = seated.game
    rendered, shown = min(past, LONGEST_RENDERED), past if seated.agent else min(past, game.rounds_remembered)
    # Prompts that agree in these differ by a few characters at most, so one of them is rendered for all.
    digits = len(str(rendered)), *(len(str(points)) for points in game.payoffs.by_outcome)
    whose = (seated.slug, seated.seat, game.window) if seated.agent else None
    alike = (_WORDING(game), game.stop_probability > 0, min(shown, rendered), digits, whose)
    if alike not in known:
        length = _rendered_length(seated, rendered)
        line = length - _rendered_length(seated, rendered - 1) if shown >= LONGEST_RENDERED else 0
        known[alike] = length, max(line, 0)
    length, line = known[alike]
    return length + max(shown - rendered, 0) * line


def _rendered_length(seated: Seated, past: int) -> int:
    game, agent, opponent = seated.game, seated.agent, seated.opponent
    view = View(game, 0, seated.seat, "C" * past, "C" * past)
    system = system_prompt(agent, game, view, opponent) if agent else ""
    return len(system) + len(round_prompt(view, agent, opponent))


def _rounds_before(game: Game, quantile: float) -> int:
    stop = game.stop_probability
    if not 1e-12 < stop < 1:
        return int(quantile * game.expected_rounds)
    return int(math.log1p(-quantile * stop * game.expected_rounds) / math.log1p(-stop))


def _seconds_in_turn(loads: Sequence[Load], habits: Mapping[ModelChoice, Habits], at_once: int) -> float:
    """A match plays one round after another, and only so many matches are under way at once."""
    if not loads:
        return 0
    seconds = [load.rounds * _round_seconds(load.matchup, habits) for load in loads]
    matches = sum(load.matches for load in loads)
    longest = max(
        total if load.matchup.game.identity == "persistent" else total / load.matches
        for total, load in zip(seconds, loads, strict=True)
    )
    return max(longest, math.ceil(matches / at_once) * sum(seconds) / matches)


def _round_seconds(matchup: Matchup, habits: Mapping[ModelChoice, Habits]) -> float:
    """The seats speak in turn, and then choose at the same time."""
    game, seconds = matchup.game, [habits[model].seconds for model in matchup.models]
    if not seconds:
        return LIVE_ROUND_SECONDS
    return game.chat * sum(seconds) + (game.calls_per_move - game.chat) * max(seconds)
