"""What verifying a saved run found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import Field

from pd_arena.schema import Public, storable

LISTED_OF_A_FILE = 12

Cause = Literal["changed", "reader", "version"]

_CAUSES: dict[Cause, str] = {
    "changed": "",
    "reader": " [another reader]",
    "version": " [another version]",
}


class Place(NamedTuple):
    """Where in a saved run a difference lies."""

    file: str
    match: int | None = None
    round: int | None = None
    seat: str | None = None
    call: int | None = None
    probe: int | None = None


class Discrepancy(Public):
    """One place where a saved run is not what its design and its replies lead to."""

    file: str
    match: int | None
    probe: int | None
    round: int | None = Field(description="In a probe, the question's number.")
    seat: str | None
    call: int | None
    cause: Cause = Field(
        description="`changed`: a file is not as it was saved. `reader`: another version of the reader read "
        "this reply. `version`: another version of PD Arena worked out this figure."
    )
    message: str

    def __str__(self) -> str:
        parts = {
            "match": self.match,
            "probe": self.probe,
            "round" if self.probe is None else "question": self.round,
            "seat": self.seat and self.seat.upper(),
            "call": self.call,
        }
        where = "".join(f", {name} {value}" for name, value in parts.items() if value is not None)
        return f"{self.file}{where}: {self.message}{_CAUSES[self.cause]}"


class Checked(Public):
    """How much of a saved run was checked."""

    files: int = Field(0, description="Those whose hash was checked.")
    matches: int = 0
    rounds: int = 0
    prompts: int = Field(0, description="Requests that were rebuilt and compared.")
    replies: int = Field(0, description="Replies that were read again.")


class Verification(Public):
    """What `verify` found. It is true if nothing differs."""

    ok: bool
    intact: bool = Field(description="Nothing differs, or only through another reader or version.")
    summary: str
    name: str | None = Field(description="The experiment's; null if its file cannot be read.")
    version: str = Field(description="Of the PD Arena that saved it.")
    checked: Checked
    total: int = Field(description="How many differences there are.")
    differences: list[Discrepancy] = Field(description=f"The first {LISTED_OF_A_FILE} of each file.")
    unchecked: list[str] = Field(description="What could not be checked, as sentences.")

    def lines(self) -> list[str]:
        """The report as lines of text."""
        lines = [self.summary, *(f"  {each}" for each in self.differences)]
        if more := self.total - len(self.differences):
            lines.append(f"  and {more:,} more.")
        return [*lines, "Not checked:", *(f"  {each}" for each in self.unchecked)]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    __str__ = __repr__


class Broken(Exception):
    """A file cannot be read, so the checks that need it cannot go on."""

    def __init__(self, file: str, message: str) -> None:
        self.place, self.message = Place(file), message


@dataclass
class Notes:
    """What the checks have found so far."""

    checked: Checked = field(default_factory=Checked)
    listed: list[Discrepancy] = field(default_factory=list)
    causes: Counter[Cause] = field(default_factory=Counter)
    unchecked: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    _counts: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def differs(self, place: Place, message: str, cause: Cause = "changed") -> None:
        self.causes[cause] += 1
        # Counted apart, so that another reader's differences never crowd out a change.
        self._counts[kind := (place.file, cause == "changed")] += 1
        if self._counts[kind] <= LISTED_OF_A_FILE:
            self.listed.append(Discrepancy(**place._asdict(), cause=cause, message=storable(message)))

    def cannot_check(self, sentence: str) -> None:
        self.unchecked[storable(sentence)] = None


def shown(value: Any) -> str:
    """A value in a message, kept short."""
    if value is None or value == "":
        return "empty"
    text = " ".join(str(value).split())
    text = text if len(text) <= 80 else f"{text[:80]}…"
    return f'"{text}"' if isinstance(value, str) else text
