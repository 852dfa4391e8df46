"""The payoff matrix and scores."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from pd_arena.game.moves import outcome
from pd_arena.schema import IsNumber, Strict

Points = Annotated[float, Field(ge=-1e9, le=1e9), IsNumber]


class Payoffs(Strict):
    temptation: Points = 5.0
    reward: Points = 3.0
    punishment: Points = 1.0
    sucker: Points = 0.0

    @property
    def by_outcome(self) -> tuple[float, float, float, float]:
        return (self.reward, self.sucker, self.temptation, self.punishment)

    def payoff(self, own: str, other: str) -> float:
        return self.by_outcome[outcome(own, other)]

    def score(self, own: str, other: str) -> float:
        """The total over two move strings, rounded so that 0.1 three times is 0.3."""
        pairs = Counter(zip(own, other, strict=True))
        return round(sum((count * self.payoff(*pair) for pair, count in sorted(pairs.items())), 0.0), 9)

    def warnings(self) -> list[str]:
        if not self.temptation > self.reward > self.punishment > self.sucker:
            return [
                "These payoffs are no Prisoner's Dilemma: "
                "that needs temptation > reward > punishment > sucker."
            ]
        if 2 * self.reward <= self.temptation + self.sucker:
            return [
                "These payoffs are no iterated dilemma: taking turns to exploit pays at least as much as "
                "cooperating, unless 2 × reward > temptation + sucker."
            ]
        return []


def format_points(points: float) -> str:
    """3 as '3' and 2.5 as '2.5', never in exponent form."""
    text = repr(round(float(points), 9) + 0.0)
    return (f"{points:.9f}" if "e" in text else text).rstrip("0").rstrip(".")
