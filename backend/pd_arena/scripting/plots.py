"""A run's figures. They are the report's own."""

import io
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from pd_arena.experiments.results.document import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plots:
    """Each method gives a matplotlib Figure with 95% intervals.

    `agents` keeps only these, by slug or function. `factors` keeps only the conditions with these levels,
    as in `{"noise": 0.05}`.
    """

    def __init__(self, results: Results, slug_of: Callable[[Any], str]) -> None:
        self._results, self._slug_of = results, slug_of

    def curve(
        self,
        metric: str = "cooperation",
        *,
        agents: Collection[Any] | None = None,
        factors: Mapping[str, Any] | None = None,
    ) -> "Figure":
        """A metric against the opponent's chance of cooperating. It needs Random opponents of two α or more."""
        return self._draw("curve", agents, factors, metric)

    def timeline(
        self, *, agents: Collection[Any] | None = None, factors: Mapping[str, Any] | None = None
    ) -> "Figure":
        """Cooperation over the rounds."""
        return self._draw("timeline", agents, factors)

    def standings(
        self,
        metric: str = "payoff",
        *,
        agents: Collection[Any] | None = None,
        factors: Mapping[str, Any] | None = None,
    ) -> "Figure":
        """The agents in order of a metric."""
        return self._draw("standings", agents, factors, metric)

    def _draw(
        self, name: str, agents: Collection[Any] | None, factors: Mapping[str, Any] | None, *metric: str
    ) -> "Figure":
        from pd_arena.experiments import figures

        listed = [agents] if isinstance(agents, str) or callable(agents) else agents
        slugs = None if listed is None else [*map(self._slug_of, listed)]
        figure: Figure = getattr(figures, name)(self._results, *metric, agents=slugs, factors=factors)
        # A notebook knows how to show a Figure only once pyplot has been used.
        vars(figure)["_repr_png_"] = partial(_as_png, figure)
        return figure


def _as_png(figure: "Figure") -> bytes:
    figure.savefig(image := io.BytesIO(), format="png", dpi=110)
    return image.getvalue()
