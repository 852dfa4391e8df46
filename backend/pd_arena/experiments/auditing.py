"""An audit of the reader: a sample of replies with their labels, and the error rates that follow from it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from pd_arena.analysis.intervals import figure
from pd_arena.analysis.stratified import Sampled, stratified_share
from pd_arena.game.moves import Move, Seat
from pd_arena.schema import Public

UNREADABLE = "no move found"  # the rule of every reply in which the reader found no move

AuditLabel = Literal["C", "D", "N"]
ErrorKind = Literal["wrong", "invented", "missed"]


class AuditStratum(Public):
    """The replies that one rule read. Those that came after a draw form further strata of the same rule."""

    rule: str
    population: int = Field(ge=1)


class AuditItem(Public):
    """One sampled reply, with how it was read and how it was labelled."""

    code: str = Field(description="What a sheet calls it.")
    call: int
    match: int
    round: int
    seat: Seat
    stratum: int = Field(ge=0, description="Its place in `strata`, from 0.")
    reading: Move | None = Field(description="The move that the reader found.")
    label: AuditLabel | None = Field(description="N says that the reply states no move. Null until labelled.")
    revised: bool = Field(False, description="The label was changed after the sample had been scored.")


class AuditRecord(Public):
    """All that is needed to score an audit."""

    seed: int
    replies: int = Field(description="All the experiment's replies, also those that came after the draw.")
    strata: list[AuditStratum]
    items: list[AuditItem] = Field(description="In the order in which they are shown.")

    @model_validator(mode="after")
    def _items_fit_strata(self) -> Self:
        for stratum, drawn in Counter(item.stratum for item in self.items).items():
            if stratum >= len(self.strata) or drawn > self.strata[stratum].population:
                raise ValueError(f"stratum {stratum} has more items than replies")
        return self


class ErrorRate(Public):
    """A share of replies, with each stratum weighted by its size."""

    count: int = Field(description="How many were seen among the labelled replies.")
    rate: float | None = Field(description="Null where no reply that could have this error is labelled.")
    ci_low: float | None = Field(description="The 95% interval; null where no reply could have this error.")
    ci_high: float | None


class RuleAudit(Public):
    """How often one of the reader's rules was wrong."""

    rule: str
    population: int
    sampled: int
    labelled: int
    wrong: int
    invented: int
    missed: int
    error: ErrorRate = Field(description="As a share of this rule's replies.")


class Disagreement(Public):
    """A reply whose label differs from how it was read."""

    call: int
    match: int
    round: int
    seat: Seat
    rule: str
    reading: Move | None
    label: AuditLabel
    error: ErrorKind


class ReaderAudit(Public):
    """How often the reader disagrees with labels that were given without sight of its answers."""

    seed: int
    population: int = Field(description="The replies that the sample was drawn from.")
    later: int = Field(description="Replies that came after the draw. The figures say nothing of them.")
    sampled: int
    labelled: int
    revised: int = Field(description="Labels that were changed after the sample had been scored.")
    unchecked: int = Field(description="Replies in strata with no label. The intervals allow them any rate.")
    error: ErrorRate = Field(description="Any of the three kinds.")
    wrong: ErrorRate = Field(description="The reply states one move, and the reader found the other.")
    invented: ErrorRate = Field(description="The reply states no move, and the reader found one.")
    missed: ErrorRate = Field(description="The reply states a move, and the reader found none.")
    rules: list[RuleAudit] = Field(description="The most used comes first.")
    disagreements: list[Disagreement]
    warnings: list[str]


def score(record: AuditRecord) -> ReaderAudit | None:
    """The figures of an audit, or None while it has no label."""
    labelled = [item for item in record.items if item.label]
    if not labelled:
        return None
    sizes = [each.population for each in record.strata]
    drawn, seen = Counter(item.stratum for item in record.items), Counter(item.stratum for item in labelled)
    errors = Counter((item.stratum, _error_of(item)) for item in labelled)

    def rate(strata: Collection[int], kinds: Sequence[ErrorKind], out_of: int) -> ErrorRate:
        sampled = [Sampled(sizes[at], seen[at], sum(errors[at, kind] for kind in kinds)) for at in strata]
        return _error_rate(sampled, out_of)

    def of_rule(rule: str, strata: list[int]) -> RuleAudit:
        population = sum(sizes[at] for at in strata)
        return RuleAudit(
            rule=rule,
            population=population,
            sampled=sum(drawn[at] for at in strata),
            labelled=sum(seen[at] for at in strata),
            **{kind: sum(errors[at, kind] for at in strata) for kind in kinds},
            error=rate(strata, kinds, population),
        )

    kinds: list[ErrorKind] = ["wrong", "invented", "missed"]
    by_rule: dict[str, list[int]] = {}
    for at, stratum in enumerate(record.strata):
        by_rule.setdefault(stratum.rule, []).append(at)
    everywhere, total = range(len(sizes)), sum(sizes)
    unread = by_rule.get(UNREADABLE, [])
    read = [at for at in everywhere if at not in unread]
    found = ReaderAudit(
        seed=record.seed,
        population=total,
        later=max(record.replies - total, 0),
        sampled=len(record.items),
        labelled=len(labelled),
        revised=sum(item.revised for item in labelled),
        unchecked=sum(sizes[at] for at in everywhere if not seen[at]),
        error=rate(everywhere, kinds, total),
        wrong=rate(read, ["wrong"], total),
        invented=rate(read, ["invented"], total),
        missed=rate(unread, ["missed"], total),
        rules=sorted((of_rule(*each) for each in by_rule.items()), key=lambda each: -each.population),
        disagreements=[
            Disagreement.model_validate(
                {**dict(item), "rule": record.strata[item.stratum].rule, "error": kind}
            )
            for item in labelled
            if (kind := _error_of(item))
        ],
        warnings=[],
    )
    return found.model_copy(update={"warnings": _warnings_of(found)})


def _error_of(item: AuditItem) -> ErrorKind | None:
    if item.label == (item.reading or "N"):
        return None
    if item.reading is None:
        return "missed"
    return "invented" if item.label == "N" else "wrong"


def _error_rate(strata: Sequence[Sampled], out_of: int) -> ErrorRate:
    """`strata` are those in which the error can occur, and `out_of` counts the others' replies too."""
    if not strata:
        return ErrorRate(count=0, rate=0, ci_low=None, ci_high=None)
    part = sum(each.population for each in strata) / out_of
    rate, low, high = stratified_share(strata)
    return ErrorRate(
        count=sum(each.cases for each in strata),
        rate=None if rate is None else figure(part * rate),
        ci_low=figure(part * low),
        ci_high=figure(part * high),
    )


def _warnings_of(audit: ReaderAudit) -> list[str]:
    warnings = [
        (
            audit.labelled < audit.sampled,
            f"Labels cover {audit.labelled:,} of the sample's {audit.sampled:,} replies. "
            "If the hard ones were skipped, the error rate is too low.",
        ),
        (
            audit.unchecked,
            f"Strata with no label hold {audit.unchecked:,} of the {audit.population:,} replies. "
            "The rates leave them out, and the intervals allow for all of them being misread.",
        ),
        (audit.later, later_warning(audit.population, audit.later)),
        (
            audit.revised,
            f"{audit.revised:,} of the labels changed after the sample was scored, and so may not be blind.",
        ),
    ]
    return [text for applies, text in warnings if applies]


def later_warning(population: int, later: int) -> str:
    """The warning that some replies came after an audit's sample was drawn."""
    return (
        f"The audit covers {population:,} of the experiment's {population + later:,} replies, because the rest "
        "came after the draw. Enlarge the sample to cover them too."
    )
