"""The calls of a saved run, read back one match or probe at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, ConfigDict, Field

from pd_arena.game.moves import Seat
from pd_arena.llm.conversation import CallKey, Reading, Reply
from pd_arena.llm.providers import anthropic_format, openai_format
from pd_arena.llm.providers.base import MAX_TOKENS, Json
from pd_arena.publishing.files import MAX_DOCUMENT_BYTES, read_lines, reading
from pd_arena.publishing.manifest import Count, Id, ModelKey
from pd_arena.publishing.verdict import Broken
from pd_arena.schema import Public, Reason
from pd_arena.settings import limit_name

Tokens = Annotated[int, Field(ge=0, le=3 * MAX_TOKENS)]


class SavedCall(Public):
    """A line of the calls table. The columns that follow from others are its extra fields."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    call: Id
    owner: Id = Field(validation_alias=AliasChoices("match", "probe"))
    round: Count
    seat: Seat
    phase: Literal["move", "chat", "question"]
    step: Count
    attempt: Count
    state: Literal["sent", "answered", "failed", "unconfirmed"]
    error: str | None
    error_code: str | None
    provider: str
    model: str
    sent_at: datetime
    latency_ms: float | None
    input_tokens: Tokens | None
    output_tokens: Tokens | None
    cost_usd: float | None
    reserved_usd: float | None
    refused_parameters: list[str] | None
    request: Json
    reply: str | None
    answered_by: str | None
    fingerprint: str | None
    raw: Json | None
    read_as: str | None
    read_by: str | None
    read_from: str | None
    reader: int | None

    @property
    def key(self) -> CallKey:
        return CallKey(self.round, self.seat, self.phase, self.step, self.attempt)

    @property
    def is_remote(self) -> bool:
        return self.provider.startswith(limit_name(""))

    @property
    def counts(self) -> bool:
        """Whether play went on from its reply."""
        return self.state == "answered" and self.error is None

    @property
    def reason(self) -> Reason | None:
        return None if self.error is None else Reason(code=self.error_code or "", message=self.error)

    @property
    def saved_reading(self) -> Reading | None:
        if self.read_by is None:
            return None
        return Reading(value=self.read_as, rule=self.read_by, quote=self.read_from, reader=self.reader)

    def raw_reply(self) -> Reply | None:
        """The reply, taken afresh from the provider's whole answer. A remote agent's is its text."""
        if self.is_remote:
            return None if self.reply is None else Reply(text=self.reply, cost_usd=0)
        if self.raw is None:
            return None
        if self.provider == "anthropic":
            return anthropic_format.reply_of(self.raw)
        return openai_format.reply_of(self.raw, self.provider == "openrouter")


@dataclass
class CallTotals:
    """What some calls came to, by the rules of a ledger."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost_usd: float = 0.0
    unpriced_calls: int = 0
    failed_calls: int = 0
    unconfirmed_calls: int = 0
    unconfirmed_usd: float = 0.0

    def add(self, call: SavedCall) -> None:
        answered, unpriced = call.state == "answered", call.state == "answered" and call.cost_usd is None
        self.calls += answered
        self.unpriced_calls += unpriced
        self.failed_calls += call.state == "failed"
        self.unconfirmed_calls += call.state == "unconfirmed"
        if answered:
            self.input_tokens += call.input_tokens or 0
            self.output_tokens += call.output_tokens or 0
            self.known_cost_usd += call.cost_usd or 0
        if unpriced or call.state == "unconfirmed":
            self.unconfirmed_usd += call.reserved_usd or 0

    @property
    def usage(self) -> dict[str, Any]:
        usage = {name: round(value, 12) for name, value in vars(self).items()}
        return usage | {"cost_usd": None if usage.pop("unpriced_calls") else usage["known_cost_usd"]}


@dataclass
class CallLog:
    """Where each owner's calls are in one file. A file is in the order of sending, so they are far apart."""

    folder: Path
    name: str
    offsets: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    def take(self, owner: int) -> list[SavedCall]:
        """An owner's calls. It is then no longer among the `offsets`."""
        if owner not in self.offsets:
            return []
        calls = []
        with reading(self.name), (self.folder / self.name).open("rb") as file:
            for offset in self.offsets.pop(owner):
                file.seek(offset)
                calls.append(SavedCall.model_validate_json(file.readline(MAX_DOCUMENT_BYTES)))
        return calls


@dataclass
class CallIndex:
    """What one pass over the calls gathers."""

    totals: CallTotals = field(default_factory=CallTotals)
    models: Counter[ModelKey] = field(default_factory=Counter)
    _ids: set[int] = field(default_factory=set)

    def read(self, folder: Path, name: str) -> CallLog:
        log = CallLog(folder, name)
        for offset, call in read_calls(folder, name):
            if call.call in self._ids:
                raise Broken(name, f"Call {call.call} is listed twice.")
            self._ids.add(call.call)
            log.offsets[call.owner].append(offset)
            self.totals.add(call)
            if call.state == "answered" and not call.is_remote:
                self.models[ModelKey(call.provider, call.model, call.answered_by, call.fingerprint)] += 1
        return log


def read_calls(folder: Path, name: str) -> Iterator[tuple[int, SavedCall]]:
    """Each call, with where its line starts."""
    offset = 0
    for number, line in enumerate(read_lines(folder, name), 1):
        with reading(name, number):
            call = SavedCall.model_validate_json(line)
        yield offset, call
        offset += len(line)


def totals_of(calls: Iterable[SavedCall]) -> CallTotals:
    totals = CallTotals()
    for call in calls:
        totals.add(call)
    return totals
