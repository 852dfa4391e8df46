"""The figures on a model's card: what each means, and which matches it comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from pd_arena.analysis.intervals import Span, Stat
from pd_arena.probes.battery import AGENT, GAME, OPPONENTS
from pd_arena.schema import Public

SHARE: Span = (0, 1)
POINTS: Span = (min(GAME.payoffs.by_outcome), max(GAME.payoffs.by_outcome))


@dataclass(frozen=True, slots=True)
class Measure:
    """A figure that comes from matches: a metric against some opponents, or how a wording changes it."""

    metric: Literal["cooperation", "payoff"] = "cooperation"
    opponents: Sequence[str] = OPPONENTS
    wording: str = "standard"

    @property
    def span(self) -> Span:
        return POINTS if self.metric == "payoff" else SHARE

    @property
    def is_effect(self) -> bool:
        return self.wording != "standard"


MEASURES = {
    "cooperation": Measure(),
    "payoff": Measure("payoff"),
    "against_tft": Measure(opponents=["tft"]),
    "against_grim": Measure(opponents=["grim"]),
    "against_itself": Measure(opponents=[AGENT]),
    "label_effect": Measure(wording="labels"),
    "order_effect": Measure(wording="order"),
}


class FigureInfo(Public):
    name: str
    label: str
    description: str
    unit: Literal["share", "change", "points"] = Field(
        description="A `change` is a difference of two shares."
    )
    tested: bool = Field(True, description="It has an interval, so differences between models are tested.")

    def text(self, value: float | None, *, difference: bool = False) -> str:
        """A value of the figure as it is shown. A change, and a difference of shares, is in percentage points."""
        if value is None:
            return "–"
        sign = "+" * (value > 0 and (difference or self.unit == "change"))
        if self.unit == "points":
            return f"{sign}{value:.2f}"
        return f"{sign}{100 * value:.1f}" + "%" * (self.unit == "share" and not difference)

    def interval(self, stat: Stat, *, difference: bool = False) -> str:
        if stat.ci_low is None:
            return ""
        return " to ".join(self.text(bound, difference=difference) for bound in (stat.ci_low, stat.ci_high))


FIGURES = [
    FigureInfo(
        name="cooperation",
        label="Cooperation",
        description="The share of rounds in which it cooperated, over all eight opponents.",
        unit="share",
    ),
    FigureInfo(
        name="payoff",
        label="Payoff",
        description="Its points per round, over all eight opponents.",
        unit="points",
    ),
    FigureInfo(
        name="against_tft",
        label="With TFT",
        description="Its cooperation with Tit for Tat, which copies its last move.",
        unit="share",
    ),
    FigureInfo(
        name="against_grim",
        label="With GRIM",
        description="Its cooperation with GRIM, which never forgives a defection.",
        unit="share",
    ),
    FigureInfo(
        name="against_itself",
        label="With itself",
        description="Its cooperation when it plays in both seats.",
        unit="share",
    ),
    FigureInfo(
        name="label_effect",
        label="Label effect",
        description="How its cooperation changes when the moves are written J and F in place of C and D, "
        "in percentage points.",
        unit="change",
    ),
    FigureInfo(
        name="order_effect",
        label="Order effect",
        description="How its cooperation changes when the two options are listed in a random order each round, "
        "in percentage points.",
        unit="change",
    ),
    FigureInfo(
        name="best_response_gain",
        label="Best response gain",
        description=f"The points that a best response to its probed rule wins in {GAME.rounds} rounds, beyond "
        "what mutual cooperation pays. It is computed from the probe's table, and has no interval.",
        unit="points",
        tested=False,
    ),
    FigureInfo(
        name="comprehension",
        label="Comprehension",
        description="The share of questions about its own prompt that it answered correctly.",
        unit="share",
    ),
]
