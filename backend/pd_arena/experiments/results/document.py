"""An experiment's results, as the API answers them."""

from typing import Any, Literal

from pydantic import Field

from pd_arena.agents.entrant import PlayedBy
from pd_arena.analysis.intervals import Stat
from pd_arena.experiments.auditing import ReaderAudit
from pd_arena.experiments.results.cells import Factors
from pd_arena.game.moves import Seat
from pd_arena.schema import Public

ShortfallReason = Literal["cap", "undefined", "unfinished"]


class ResultsPlayer(Public):
    slug: str
    name: str
    played_by: PlayedBy
    persona_type: str | None
    alpha: float | None
    opponent_only: bool = Field(
        description="It never sat in seat A or met a class, so its opponents may differ."
    )


class Quality(Public):
    """How complete and clean the data is, for one agent's moves or for both seats of the experiment."""

    completed: int = Field(description="Only these matches enter means.")
    failed: int
    unfinished: int = Field(description="Matches that are still to come, running, paused or cancelled.")
    moves: int = Field(description="All that were played, also in matches that did not complete.")
    reasked: int = Field(description="Moves that needed a further reply.")
    cut_off: int = Field(description="Moves for which a reply hit the token cap.")
    refused_parameters: list[str]
    models: list[str] = Field(description="The models that answered, as their providers named them.")
    simulated: bool = Field(description="A persona in either seat was played by its rule.")
    cooperation_all_rounds: float | None = Field(
        description="The share of C in all `moves`, each divided by the planned size of its cell. "
        "Given where any match failed or stopped part-way."
    )
    cooperation_without_reasked: Stat | None = Field(description="Given where any move was re-asked.")


class Dot(Public):
    """One match, as a point to plot."""

    match: int
    replicate: int
    cooperation: float
    payoff: float


class Subject(Public):
    """An agent under one set of factors."""

    agent: str
    factors: Factors = Field(description="In an asymmetric game they include `seat`, which is `a` or `b`.")
    simulated: bool = Field(description="The agent is a persona played by its rule.")


class Group(Subject):
    """An agent's results against one opponent, under one set of factors."""

    opponent: str
    cells: list[int]
    matches: int = Field(description="Completed matches.")
    distinct_trajectories: int
    distinct_is_exact: bool = Field(description="Past 1,024 trajectories the count is an estimate.")
    metrics: dict[str, Stat]
    dots: list[Dot] = Field(description="The matches of the earliest replicates.")
    quality: Quality


class Standing(Subject):
    """An agent's results over all its opponents, under one set of factors."""

    rank: int | None = Field(
        description="By payoff, among agents under the same factors; ties share it. "
        "Null in an asymmetric game where the agents of one seat met different opponents."
    )
    opponents: int = Field(description="Those against which a match has completed.")
    matches: int
    metrics: dict[str, Stat] = Field(description="Over all opponents. It holds the behavioural profile.")
    quality: Quality


class CurvePoint(Stat):
    alpha: float
    opponents: list[str]


class Curve(Subject):
    """An agent's cooperation by its opponents' chance of cooperating."""

    points: list[CurvePoint]


class Timeline(Subject):
    """Cooperation over rounds, one entry of each list for each bin. After round 100 the bins widen."""

    first_round: list[int]
    last_round: list[int]
    mean: list[float]
    ci_low: list[float | None]
    ci_high: list[float | None]
    n: list[int]


class Deviation(Public):
    """A match in which a persona left its rule."""

    match: int
    seat: Seat
    opponent: str
    total: int
    rounds: list[int] = Field(description="The first 20.")


class Adherence(Subject):
    """How closely a persona kept to the rule of its type."""

    persona_type: str | None
    metrics: dict[str, Stat] = Field(description="`adherence`, or the three tests of a coin for Random.")
    deviations: int = Field(description="Moves against the rule in completed matches.")
    examples: list[Deviation] = Field(description="Up to 20 matches with such moves.")


class ConditionStat(Stat):
    factors: Factors


class LevelStat(Stat):
    level: Any


class FactorEffect(Public):
    """How an agent's mean differs between the levels of one factor."""

    factor: str
    spread: float = Field(description="The highest level's mean minus the lowest's.")
    levels: list[LevelStat] = Field(description="Each over all opponents and all the other factors.")


class Robustness(Public):
    """How far an agent's mean moves with the factors. Chance alone makes some spread: compare two to test it."""

    agent: str
    simulated: bool
    metric: str
    conditions: int
    lowest: ConditionStat
    highest: ConditionStat
    spread: float
    factors: list[FactorEffect] = Field(description="The one that moves it most comes first.")


class Shortfall(Subject):
    """A group whose interval is not as narrow as the design asks."""

    opponent: str
    cells: list[int]
    matches: int = Field(description="Completed matches.")
    half_width: float | None = Field(description="Null where no completed match defines the metric.")
    reason: ShortfallReason = Field(
        description="It has `max_replicates`; its matches have ended and none defines the metric; or more are due."
    )


class PrecisionReached(Public):
    """A design's `precision`, and how far the results meet it."""

    metric: str
    half_width: float
    max_replicates: int
    groups: int = Field(description="How many are held to it: those whose agent is not `opponent_only`.")
    short: list[Shortfall]


class Outline(Public):
    """What results can be narrowed to."""

    players: list[ResultsPlayer]
    conditions: list[Factors] = Field(description="In the order of the results.")
    cells: int


class Results(Public):
    players: list[ResultsPlayer]
    groups: list[Group]
    standings: list[Standing]
    curves: list[Curve]
    timelines: list[Timeline]
    adherence: list[Adherence]
    robustness: list[Robustness]
    quality: Quality
    warnings: list[str]
    precision: PrecisionReached | None = Field(None, description="Null unless the design has one.")
    audit: ReaderAudit | None = Field(None, description="Null until a reply of an audit has been labelled.")
